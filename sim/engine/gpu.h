// The modelled card: launches in, results out.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sim/stats/result.h"

namespace fermisim::isa {
class GridSplitter;
struct Launch;
struct Placement;
struct Survey;
class UndoLog;
}  // namespace fermisim::isa

namespace fermisim::sim {

class Chip;
class KernelBudget;
class Observer;
class Sampler;
class Stretches;

struct Submission {
  const isa::Launch* launch = nullptr;  // must fit: see occupancy()
  std::vector<size_t> after;            // earlier submissions of the same run that must finish first
};

// Submissions too many to hold at once. Each launch is asked for when it starts, and each result is handed
// over when it is complete, which need not be in order. Those that never start get no result.
class Batch {
 public:
  virtual ~Batch() = default;

  virtual size_t size() const = 0;
  // As Submission::after. It is asked for at most once for each, in order.
  virtual std::vector<size_t> after(size_t index) = 0;
  // It starts no sooner than this many cycles into a timed run.
  virtual uint64_t earliest_cycle(size_t /*index*/) { return 0; }
  // And no sooner than this many after the end of those that it follows.
  virtual uint64_t latency_cycles(size_t /*index*/) { return 0; }
  // Its isa::Launch::exchanges_split. A launch waits while kernels of the other split run.
  virtual bool exchanges_split(size_t /*index*/) { return false; }
  // The launch must last until its finish().
  virtual const isa::Launch& start(size_t index) = 0;
  virtual void finish(size_t index, KernelResult result) = 0;
};

struct RunOptions {
  bool functional = false;
  bool warm_l2 = false;             // in a functional run, leave in the L2 what a timed run would
  bool profile = false;             // fills KernelResult::ops, samples and blocks
  bool check_races = false;         // a race fails its kernel, once that has run to its end
  unsigned threads = 1;             // an upper bound; 0 picks what helps
  uint64_t max_cycles = 0;          // for each kernel; 0 is no limit
  uint64_t instruction_budget = 0;  // warp instructions for this run; 0 is no limit
  const std::atomic<bool>* interrupt = nullptr;
  std::vector<Observer*> observers;
  // Called now and then, on the calling thread.
  std::function<void(uint64_t blocks_done, uint64_t blocks)> progress;
  // Likewise, at most once, with a note on a kernel that has finished no block for some seconds.
  std::function<void(const std::string&)> on_stall{};
  uint64_t interval = 0;       // cycles; fills KernelResult::intervals, unless it is 0
  uint64_t kernel_budget = 0;  // about so many warp instructions of a lone launch are timed; 0 is all
  bool counts_by_op = false;   // with `profile`, fills OpProfile::counters
  // Times only a part of a lone launch, or none of it, and estimates the rest: see KernelResult::sampled. Not
  // with observers, intervals, a budget or a check for races.
  bool sample = false;

  // The Sampler's own.
  isa::Survey* survey = nullptr;
  isa::UndoLog* undo = nullptr;
  Stretches* stretches = nullptr;
};

// Caches and DRAM keep their state from one run to the next.
class Gpu {
 public:
  explicit Gpu(const config::Config& config);
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  // Submissions that do not wait for each other run concurrently. A failure stops them all.
  std::vector<KernelResult> run(std::span<const Submission> submissions, const RunOptions& options);
  KernelResult run(const isa::Launch& launch, const RunOptions& options = {});
  void run(Batch& batch, const RunOptions& options);

  // A transfer replaced these bytes in DRAM, so the L2 no longer holds them.
  void invalidate(uint32_t address, uint64_t bytes);

 private:
  Chip& chip();
  isa::Placement placement() const;
  isa::GridSplitter* splitter(unsigned threads);
  void run_functional(Batch& batch, const RunOptions& options);

  std::unique_ptr<const config::Config> config_;
  std::unique_ptr<Chip> chip_;                   // made when first needed
  std::unique_ptr<KernelBudget> budget_;         // likewise
  std::unique_ptr<Sampler> sampler_;             // likewise
  std::unique_ptr<isa::GridSplitter> splitter_;  // likewise
  uint32_t launches_ = 0;
};

}  // namespace fermisim::sim
