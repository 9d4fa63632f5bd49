#include "isa/exec/functional.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <optional>

#include "isa/checkers/livelock.h"
#include "isa/checkers/races.h"
#include "isa/exec/fault.h"
#include "isa/exec/float_environment.h"
#include "isa/exec/grid_splitter.h"
#include "isa/exec/interpreter.h"
#include "isa/exec/surveyor.h"

namespace fermisim::isa {
namespace {

// A race between blocks shows only if they overlap: the first must not empty a work queue by itself.
constexpr uint64_t kRacingTurn = 16;

class Runner {
 public:
  Runner(const Launch& launch, const FunctionalOptions& options)
      : launch_(launch),
        options_(options),
        grid_(launch, options.placement),
        interpreter_(launch.kernel->code),
        observed_(options.on_global_access || options.watcher != nullptr || options.check_races),
        splitter_(observed_ || options.survey != nullptr || options.undo != nullptr ? nullptr
                                                                                    : options.splitter) {
    sm_.undo = options.undo;
    if (options.survey != nullptr) surveyor_.emplace(*options.survey, launch.kernel->code.size());
    if (options.check_races) races_.emplace(launch);
    if (options.instruction_budget != 0) limit_ = options.instruction_budget;
    if (options.max_cycles != 0 && options.max_cycles < limit_ / options.placement.sm_count) {
      limit_ = options.max_cycles * options.placement.sm_count;
    }
  }

  FunctionalResult run() {
    try {
      run_blocks();
    } catch (const Fault& fault) {
      fail(fault.what());
    }
    if (const std::string races = races_ ? races_->report() : ""; !races.empty()) {
      fail(result_.diagnosis.empty() ? races : result_.diagnosis + "\n" + races);
    }
    if (surveyor_) surveyor_->end_launch();
    result_.warp_instructions = counts_.warp_instructions;
    result_.thread_instructions = counts_.thread_instructions;
    result_.messages = std::move(sm_.messages);
    return std::move(result_);
  }

 private:
  // A place for one resident block.
  struct Slot {
    Block block;
    uint32_t sm = 0;
    uint32_t first_warp_slot = 0;
    bool is_new = true;
    uint64_t executed = 0;  // by its block, in a survey
  };

  // One block at a time keeps the host's caches warm. More become resident only when those there are outlast
  // their turns, as they may be waiting for the others.
  void run_blocks() {
    const size_t capacity = std::max<size_t>(1, size_t{options_.placement.sm_count} * options_.blocks_per_sm);
    while (blocks_done_ < launch_.block_count()) {
      const size_t wanted = std::min(2 * slots_.size() + (races_ ? 2 : 1), capacity);
      while (slots_.size() < wanted) add_slot();
      for (Slot& slot : slots_) {
        do {
          if (slot.block.finished() && !start_next(slot)) break;
          take_turn(slot);
          if (!may_go_on() || finished_on_threads(slot.block)) return;
        } while (slot.block.finished());
      }
      const bool all_resident = slots_.size() == capacity || next_block_ == launch_.block_count();
      if (all_resident && livelock_.due(counts_.warp_instructions, blocks_done_)) {
        if (std::optional<std::string> diagnosis = livelock_.examine(resident())) {
          result_.livelock = true;
          throw Fault(*diagnosis);
        }
      }
      if (options_.on_stall && livelock_.has_stalled()) options_.on_stall(describe_stall(resident()));
    }
  }

  void add_slot() {
    const uint32_t number = slots_.size();
    Slot& slot = slots_.emplace_back();
    slot.sm = number % options_.placement.sm_count;
    slot.first_warp_slot = number / options_.placement.sm_count * launch_.warps_per_block();
  }

  // After each turn. The last chance is when a block is left unfinished, as others then become resident.
  bool finished_on_threads(const Block& latest) {
    const uint64_t executed = counts_.warp_instructions;
    if (splitter_ == nullptr || (latest.finished() && executed < GridSplitter::kInstructionsBefore))
      return false;
    const std::optional<InstructionCounts> rest =
        std::exchange(splitter_, nullptr)
            ->finish({interpreter_, options_, latest, sm_, executed, limit_ - executed, began_});
    if (!rest) return false;
    counts_.warp_instructions += rest->warp_instructions;
    counts_.thread_instructions += rest->thread_instructions;
    return true;
  }

  bool start_next(Slot& slot) {
    if (next_block_ == launch_.block_count()) return false;
    slot.block.start(grid_, launch_.first_block + next_block_++, sm_);
    // A block keeps its warps from one start to the next.
    if (std::exchange(slot.is_new, false)) {
      for (Warp& warp : slot.block.warps())
        warp.slot = (slot.first_warp_slot + warp.index) % options_.placement.warp_slots;
    }
    return true;
  }

  void take_turn(Slot& slot) {
    Block& block = slot.block;
    sm_.id = slot.sm;
    const uint64_t end = counts_.warp_instructions + (races_ ? kRacingTurn : kBlockTurn);
    const uint64_t start = counts_.warp_instructions;
    if (surveyor_) surveyor_->begin_turn(block.index() - launch_.first_block);
    while (!block.finished() && counts_.warp_instructions < std::min(end, limit_)) {
      if (observed_) {
        for (WarpMask rest = block.runnable(); rest != 0; rest &= rest - 1)
          run_observed(block.warps()[std::countr_zero(rest)]);
      } else {
        interpreter_.run_round(block, counts_, limit_, surveyor_ ? &*surveyor_ : nullptr);
      }
    }
    if (block.finished()) ++blocks_done_;
    if (!surveyor_) return;
    const uint64_t executed = counts_.warp_instructions - start;
    slot.executed += executed;
    surveyor_->end_turn(executed, block.finished() ? std::exchange(slot.executed, 0) : 0);
  }

  // An op at a time.
  void run_observed(Warp& warp) {
    const uint64_t end = std::min(counts_.end_of_next_turn(races_ ? kRacingTurn : kWarpTurn), limit_);
    for (Outcome outcome = Outcome::Done; outcome == Outcome::Done && counts_.warp_instructions < end;) {
      const Op& op = launch_.kernel->code[warp.pc];
      const LaneMask lanes = warp.guarded_lanes(op);
      sm_.clock = counts_.warp_instructions++;
      counts_.thread_instructions += lanes == kAllLanes ? kWarpSize : lane_count(lanes);
      if (options_.watcher != nullptr) prepare_to_watch(warp);
      if (lanes == 0) {  // no op has any effect then
        ++warp.pc;
        continue;
      }
      outcome = execute(op, warp, lanes);
      observe(op, warp);
    }
  }

  // Whatever is in these two after the op is then its own work.
  void prepare_to_watch(const Warp& warp) {
    sm_.access.lanes = 0;
    sm_.texture.sectors.clear();
    options_.watcher->reached(warp.pc);
  }

  void observe(const Op& op, const Warp& warp) {
    if (races_) races_->observe(op, warp);
    if (FunctionalWatcher* watcher = options_.watcher) {
      if (sm_.access.lanes != 0) watcher->accessed(op, sm_.access, warp.block->index(), warp.index);
      if (!sm_.texture.sectors.empty()) watcher->sampled(sm_.texture);
    }
    if (!options_.on_global_access) return;
    const bool accesses = op.opcode == Opcode::Ld || op.opcode == Opcode::St || op.opcode == Opcode::Atom;
    if (accesses && sm_.access.space == Space::Global) options_.on_global_access(op, sm_.access);
  }

  std::vector<const Block*> resident() const {
    std::vector<const Block*> blocks;
    for (const Slot& slot : slots_) {
      if (!slot.block.finished()) blocks.push_back(&slot.block);
    }
    return blocks;
  }

  bool may_go_on() {
    const uint64_t executed = counts_.warp_instructions;
    if (blocks_done_ == launch_.block_count()) return false;
    if (executed >= limit_ && limit_ != options_.instruction_budget) {
      throw Fault(fmt::format("kernel '{}' needs more than the {} cycles of --max-cycles\n{}",
                              launch_.kernel->name, options_.max_cycles, describe_warps(resident())));
    }
    if (executed >= limit_ || (options_.interrupt != nullptr && options_.interrupt->load())) {
      result_.ending = FunctionalResult::Ending::Stopped;
      return false;
    }
    if (options_.progress && executed >= next_progress_) {
      options_.progress(blocks_done_, launch_.block_count());
      next_progress_ = executed + kProgressInterval;
    }
    return true;
  }

  void fail(std::string diagnosis) {
    result_.ending = FunctionalResult::Ending::Failed;
    result_.diagnosis = std::move(diagnosis);
  }

  SmContext sm_;
  const Launch& launch_;
  const FunctionalOptions& options_;
  const Grid grid_;
  const Interpreter interpreter_;
  const bool observed_;
  GridSplitter* splitter_;  // until it has been tried
  const std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::deque<Slot> slots_;
  uint64_t limit_ = ~uint64_t{0};  // on warp instructions
  uint64_t next_block_ = 0;
  uint64_t blocks_done_ = 0;
  uint64_t next_progress_ = kProgressInterval;
  LivelockWatch livelock_;
  std::optional<RaceDetector> races_;
  FunctionalResult result_;
  InstructionCounts counts_;
  std::optional<Surveyor> surveyor_;
};

}  // namespace

FunctionalResult run_functional(const Launch& launch, const FunctionalOptions& options) {
  const FloatEnvironment environment;
  return Runner(launch, options).run();
}

}  // namespace fermisim::isa
