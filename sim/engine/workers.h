// Host threads that share the jobs of one window. The jobs are independent, so who runs which changes
// nothing.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace fermisim::sim {

class Workers {
 public:
  // `threads` includes the caller.
  Workers(unsigned threads, unsigned most_jobs);
  ~Workers();

  // Calls job(0) to job(count - 1), and returns when all are done. What a job throws, on any thread, is
  // thrown here once none is running.
  void run(unsigned count, const std::function<void(unsigned)>& job);

  // The cores that this process may use.
  static unsigned host_cores();
  // The most threads that a run takes if it is not told how many.
  static unsigned most_by_default();

 private:
  using Clock = std::chrono::steady_clock;

  struct alignas(64) Claim {
    std::atomic<bool> open{false};
  };

  void serve(unsigned thread);
  void take_jobs(unsigned thread);
  void wait_for_others();

  unsigned thread_count_;
  const std::function<void(unsigned)>* job_ = nullptr;
  std::vector<Claim> claims_;
  Clock::time_point alone_until_;
  Clock::duration back_off_{};
  std::atomic<bool> failed_{false};
  std::exception_ptr error_;  // of the job that set `failed_`
  alignas(64) std::atomic<unsigned> round_{0};
  std::atomic<unsigned> count_{0};
  std::atomic<bool> stopping_{false};
  alignas(64) std::atomic<unsigned> unfinished_{0};
  std::vector<std::thread> threads_;
};

}  // namespace fermisim::sim
