#include "sim/engine/workers.h"

#include <sched.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "isa/exec/float_environment.h"

namespace fermisim::sim {
namespace {

using namespace std::chrono_literals;

// A window takes some tens of microseconds, far less than waking a sleeping thread is worth.
constexpr auto kLongestSpin = 200us;
// A worker that keeps a job this long has lost its core to another program.
constexpr auto kDescheduled = 2ms;
constexpr auto kLongestBackOff = 200ms;
constexpr unsigned kMostThreadsByDefault = 8;

void pause() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#endif
}

// Whether done() came true within the limit.
template <typename Done>
bool spin(Done done) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestSpin;
  for (unsigned turn = 1; !done(); ++turn) {
    pause();
    if (turn % 64 == 0 && std::chrono::steady_clock::now() > deadline) return false;
  }
  return true;
}

}  // namespace

unsigned Workers::host_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
  return static_cast<unsigned>(std::max(CPU_COUNT(&allowed), 1));
}

unsigned Workers::most_by_default() { return std::min(host_cores(), kMostThreadsByDefault); }

Workers::Workers(unsigned threads, unsigned most_jobs) : thread_count_(threads), claims_(most_jobs) {
  try {
    for (unsigned thread = 1; thread < threads; ++thread)
      threads_.emplace_back([this, thread] { serve(thread); });
  } catch (const std::system_error&) {
    // The host allows no more. Those that there are take the others' jobs.
  }
}

Workers::~Workers() {
  stopping_ = true;
  ++round_;
  round_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Workers::run(unsigned count, const std::function<void(unsigned)>& job) {
  if (back_off_ != Clock::duration{} && Clock::now() < alone_until_) {
    for (unsigned index = 0; index < count; ++index) job(index);
    return;
  }
  job_ = &job;
  count_.store(count, std::memory_order_relaxed);
  unfinished_.store(count, std::memory_order_relaxed);
  for (unsigned index = 0; index < count; ++index) claims_[index].open.store(true, std::memory_order_release);
  ++round_;
  round_.notify_all();
  take_jobs(0);
  wait_for_others();
  if (!error_) return;
  failed_ = false;
  std::rethrow_exception(std::exchange(error_, nullptr));
}

// On a busy machine, waiting for a worker that has no core costs more than it gives. So after each such wait
// the caller works alone for a while, and for longer if it happens again soon.
void Workers::wait_for_others() {
  const auto finished = [this] { return unfinished_.load(std::memory_order_acquire) == 0; };
  if (finished() || spin(finished)) return;
  const Clock::time_point start = Clock::now();
  while (!finished()) std::this_thread::sleep_for(50us);
  const Clock::time_point end = Clock::now();
  if (end - start < kDescheduled) return;
  const bool again = start - alone_until_ < 10 * (end - start);
  back_off_ =
      std::min<Clock::duration>(again ? 2 * std::max(back_off_, end - start) : end - start, kLongestBackOff);
  alone_until_ = end + back_off_;
}

void Workers::serve(unsigned thread) {
  const isa::FloatEnvironment environment;
  for (unsigned seen = 0;; take_jobs(thread)) {
    if (!spin([&] { return round_.load() != seen; })) round_.wait(seen);
    seen = round_.load();
    if (stopping_) return;
  }
}

// A thread takes the same jobs each time, so that their state stays in its cache. Then it helps the thread
// before it, from the far end. So nobody waits for a job that has not begun.
void Workers::take_jobs(unsigned thread) {
  const unsigned count = count_.load(std::memory_order_relaxed);
  const unsigned first = (thread * count + thread_count_ - 1) / thread_count_;
  const unsigned own = ((thread + 1) * count + thread_count_ - 1) / thread_count_ - first;
  unsigned done = 0;
  for (unsigned step = 0; step < count; ++step) {
    const unsigned index = (step < own ? first + step : first + count + own - 1 - step) % count;
    std::atomic<bool>& open = claims_[index].open;
    if (!open.load(std::memory_order_relaxed) || !open.exchange(false, std::memory_order_acquire)) continue;
    try {
      (*job_)(index);
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
    }
    ++done;
  }
  if (done != 0) unfinished_.fetch_sub(done, std::memory_order_release);
}

}  // namespace fermisim::sim
