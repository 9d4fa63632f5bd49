#include "isa/exec/grid_splitter.h"

#include <algorithm>
#include <atomic>
#include <system_error>
#include <thread>

#include "isa/exec/float_environment.h"
#include "isa/exec/grid_part.h"

namespace fermisim::isa {
namespace {

// A kernel that writes a line in fewer warp instructions than this, over the threads, gains less from them
// than it loses by claiming and copying the line.
constexpr uint64_t kInstructionsForCopy = 48;
// More parts than threads even out the work, and show sooner whether neighbours conflict.
constexpr uint64_t kPartsForEachThread = 8;
// So that guessing what a part inherits costs little.
constexpr uint64_t kBlocksForEachGuess = 128, kFewestBlocksForGuess = 8;
// Of a block. Each part has two copies.
constexpr uint64_t kMostPrivateBytes = 1 << 20;
constexpr unsigned kMostFailuresCounted = 5;

// Whether it needs to know when or where it runs, or reaches memory without a claim.
bool needs_one_thread(const Op& op) {
  using enum SpecialRegister;
  const auto read = op.mode_as<SpecialRegister>();
  return (op.opcode == Opcode::S2r && (read == Clock || read == SmId || read == WarpId)) ||
         (op.opcode >= Opcode::Printf && op.opcode <= Opcode::Sulea);
}

struct Plan {
  Proof proof = Proof::ShortTurns;
  RegisterSet inherited;
  bool inherits = false;  // those, or any memory
  unsigned threads = 0;
  size_t most_lines = 0;         // that one thread may write
  std::vector<uint64_t> bounds;  // each part's first block, and then the end
};

// Parts end where their writes most likely end with a line: after a round number of rows, or of blocks.
std::vector<uint64_t> cut(uint64_t first, uint64_t end, uint64_t row, uint64_t parts) {
  const uint64_t length = (end - first) / parts;
  const uint64_t unit = row <= length ? row : 1;
  const uint64_t step = unit * std::min<uint64_t>(std::bit_floor(length / unit), 32);
  std::vector<uint64_t> bounds{first};
  for (uint64_t part = 1; part < parts; ++part) {
    const uint64_t bound = (first + length * part + step / 2) / step * step;
    if (bound > bounds.back() && bound < end) bounds.push_back(bound);
  }
  bounds.push_back(end);
  return bounds;
}

std::optional<Plan> make_plan(const RestOfLaunch& rest, unsigned most_threads, uint64_t least_for_thread) {
  const Launch& launch = rest.block.launch();
  const std::vector<Op>& code = launch.kernel->code;
  const uint64_t first = rest.block.index() + 1, end = launch.first_block + launch.block_count();
  const uint64_t blocks = end - first;
  const double expected = static_cast<double>(rest.executed) * static_cast<double>(blocks) /
                          static_cast<double>(first - launch.first_block);
  Plan plan;
  plan.threads =
      static_cast<unsigned>(std::min<double>(expected / static_cast<double>(least_for_thread),
                                             static_cast<double>(std::min<uint64_t>(most_threads, blocks))));
  if (plan.threads < 2 ||
      uint64_t{launch.kernel->local_bytes} * launch.threads_per_block() > kMostPrivateBytes ||
      std::ranges::any_of(code, needs_one_thread))
    return std::nullopt;

  plan.inherited = read_before_written(code);
  plan.inherits =
      plan.inherited != RegisterSet() || launch.shared_bytes() != 0 || launch.kernel->local_bytes != 0;
  if (!plan.inherits && std::ranges::count(code, Opcode::Bar, &Op::opcode) == 0) {
    plan.proof = Proof::IndependentWarps;
  } else if (!rest.block.finished()) {
    return std::nullopt;
  }
  uint64_t parts = std::min(plan.threads * kPartsForEachThread, blocks);
  if (plan.inherits) {
    plan.threads = std::min<uint64_t>(plan.threads, blocks / kFewestBlocksForGuess);
    // A guess writes without claims, and the host program may be using its own memory meanwhile.
    if (plan.threads < 2 || rest.block.memory().maps_host()) return std::nullopt;
    parts = plan.threads *
            std::clamp<uint64_t>(blocks / kBlocksForEachGuess / plan.threads, 1, kPartsForEachThread);
  }
  // Whole rows matter more than many parts.
  if (const uint64_t rows = blocks / launch.grid[0]; rows >= plan.threads) parts = std::min(parts, rows);
  plan.bounds = cut(first, end, launch.grid[0], parts);
  return plan;
}

// One try at running the parts. It undoes their writes unless run() succeeds.
class Attempt {
 public:
  Attempt(const RestOfLaunch& rest, const Plan& plan, LineClaims& claims, std::deque<UndoLog>& undo)
      : rest_(rest), plan_(plan), claims_(claims), undo_(undo) {
    for (uint32_t part = 0; part + 1 < plan.bounds.size(); ++part) {
      parts_.emplace_back(rest.interpreter, plan.proof, rest.block, rest.sm, claims, part, plan.bounds[part],
                          plan.bounds[part + 1]);
    }
  }
  ~Attempt() {
    for (UndoLog& log : undo_) {
      if (!succeeded_) log.restore();
      log.clear();
    }
  }
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;

  // Throws Dependence, or what a part threw.
  InstructionCounts run() {
    for (size_t part = 1; part < parts_.size() && plan_.inherits; ++part) {
      parts_[part].guess_inheritance(undo_[0]);
      for (const uint32_t line : undo_[0].kept_lines())
        claims_.watch(rest_.block.memory(), line << kLineShift);
      undo_[0].restore();
      undo_[0].clear();
    }
    work(0);
    others_.clear();
    if (error_) std::rethrow_exception(error_);
    InstructionCounts sum;
    for (size_t part = 0; part < parts_.size(); ++part) {
      if (part != 0 && plan_.inherits && !parts_[part].guessed_right(parts_[part - 1], plan_.inherited))
        throw Dependence();
      sum.warp_instructions += parts_[part].counts().warp_instructions;
      sum.thread_instructions += parts_[part].counts().thread_instructions;
    }
    if (sum.warp_instructions >= rest_.allowed) throw Dependence();
    succeeded_ = true;
    return sum;
  }

 private:
  void start_other_threads(uint64_t executed) {
    if (undo_[0].size() * kInstructionsForCopy > executed * plan_.threads) throw Dependence();
    try {
      while (threads_started_ < plan_.threads)
        others_.emplace_back([this, thread = threads_started_++] { work(thread); });
    } catch (const std::system_error&) {
      threads_started_ = plan_.threads;  // the host allows no more, so those that there are take all parts
    }
  }

  void work(unsigned thread) {
    const FloatEnvironment environment;
    try {
      for (size_t index = next_part_++; index < parts_.size() && !failed_; index = next_part_++) {
        GridPart& part = parts_[index];
        uint64_t told = 0;
        part.run(undo_[thread], [&](uint64_t blocks) {
          const uint64_t executed = part.counts().warp_instructions;
          go_on(thread, blocks, executed - std::exchange(told, executed));
        });
      }
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
    }
  }

  void go_on(unsigned thread, uint64_t blocks, uint64_t instructions) {
    const FunctionalOptions& options = rest_.options;
    const uint64_t done = blocks_done_ += blocks, executed = executed_ += instructions;
    if (failed_ || executed >= rest_.allowed || (options.interrupt != nullptr && options.interrupt->load()))
      throw Dependence();
    if (undo_[thread].size() > plan_.most_lines) throw Dependence();
    if (thread != 0) return;
    // Not sooner, as most attempts that fail do so in their first block.
    if (threads_started_ == 1) start_other_threads(executed);
    if (!options.progress || executed < next_progress_) return;
    const Launch& launch = rest_.block.launch();
    options.progress(plan_.bounds.front() - launch.first_block + done, launch.block_count());
    next_progress_ = executed + kProgressInterval;
  }

  const RestOfLaunch& rest_;
  const Plan& plan_;
  LineClaims& claims_;
  std::deque<UndoLog>& undo_;
  std::deque<GridPart> parts_;
  std::atomic<size_t> next_part_ = 0;
  std::atomic<uint64_t> blocks_done_ = 0, executed_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr error_;  // of the thread that set `failed_`
  uint64_t next_progress_ = kProgressInterval;
  bool succeeded_ = false;
  unsigned threads_started_ = 1;
  std::vector<std::jthread> others_;
};

InstructionCounts run_parts(const RestOfLaunch& rest, const Plan& plan, LineClaims& claims,
                            std::deque<UndoLog>& undo) {
  claims.watch_nothing();
  for (;;) {
    try {
      return Attempt(rest, plan, claims, undo).run();
    } catch (const Dependence& dependence) {
      // The first write to each buffer ends an attempt, which mostly happens at once.
      if (!dependence.unwatched_address) throw;
      claims.watch(rest.block.memory(), *dependence.unwatched_address);
    }
  }
}

}  // namespace

std::optional<InstructionCounts> GridSplitter::finish(const RestOfLaunch& rest) {
  const Launch& launch = rest.block.launch();
  Record& record = records_[launch.kernel->name];
  if (record.launches_to_skip != 0) {
    --record.launches_to_skip;
    return std::nullopt;
  }
  std::optional<Plan> plan = make_plan(rest, threads_, least_for_thread_);
  if (!plan) return std::nullopt;
  plan->most_lines = most_lines_ / plan->threads;

  const auto start = std::chrono::steady_clock::now();
  std::optional<InstructionCounts> counts;
  try {
    while (undo_.size() < plan->threads) undo_.emplace_back(plan->most_lines + plan->most_lines / 8);
    counts = run_parts(rest, *plan, claims_, undo_);
    ++launches_finished_;
  } catch (const Dependence&) {
    counts.reset();
  } catch (const std::exception&) {
    counts.reset();  // one thread finds the first fault, if this is one, and needs less of the host's memory
  }
  if (!counts) {
    undo_.clear();
    claims_ = {};
  }
  // Claims and copies may cost more than the threads give, above all on a busy host.
  const bool gained =
      counts && (std::chrono::steady_clock::now() - start) / static_cast<double>(counts->warp_instructions) <
                    (start - rest.began) / static_cast<double>(rest.executed);
  record.failures = gained ? 0 : std::min(record.failures + 1, kMostFailuresCounted);
  record.launches_to_skip = (uint64_t{1} << 2 * record.failures) - 1;
  return counts;
}

}  // namespace fermisim::isa
