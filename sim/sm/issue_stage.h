// An SM's warp schedulers and the pipes that they dispatch to: the loop in which the simulator spends much of
// its time.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "sim/l1/load_store_unit.h"
#include "sim/l1/translation_stage.h"
#include "sim/sm/executor.h"
#include "sim/sm/instruction_cache.h"
#include "sim/sm/operand_stage.h"
#include "sim/sm/resident_blocks.h"
#include "sim/sm/warp_scheduler.h"
#include "sim/texture/texture_unit.h"

namespace fermisim::sim {

class PathUnit;

class IssueStage {
 public:
  // The parts of the SM that it hands work to. It only keeps the references until it first runs.
  struct Neighbours {
    ResidentBlocks& blocks;
    Executor& executor;
    LoadStoreUnit& load_store;
    TextureUnit& texture;
    InstructionCache& code;
    TranslationStage& translation;
  };
  // Takes in what reaches the SM at a tick, before anything issues in it, and returns when more will.
  using Arrivals = std::function<Cycle(Cycle now)>;

  IssueStage(const PolicySetup& setup, const Neighbours& neighbours, Arrivals arrivals);
  void begin_run();
  // Returns the first tick after the window at which anything may happen.
  Cycle run(Window window, Cycle first_arrival) { return run(window, first_arrival, window.end); }
  // The same for a piece of a window, whose stores are applied only at `window_end`.
  Cycle run(Window piece, Cycle first_arrival, Cycle window_end);
  // run() would otherwise count the empty slots of a sleep only when the sleep is over.
  void count_slots_until(Cycle tick) {
    if (tick <= now_) return;
    for (unsigned i = 0; i < scheduler_count_; ++i) *schedulers_[i].empty_slots += (tick - now_) / kTick;
    now_ = tick;
  }

  // For the Arrivals.
  void load_kernel(const LoadedKernel& kernel);  // before its first block here
  void start_warps(WarpMask warps, Cycle now);
  void code_arrived(WarpMask warps, Cycle now);
  void translated(unsigned warp, Cycle now);
  void replay_miss(unsigned warp, Cycle now) {
    take_slots(schedulers_[scheduler_of_[warp]], 1, Counter::SlotsReplay, now);
    pipes_free_at_ = std::max(pipes_free_at_, free_at(Pipe::LoadStore));
    // The warp will soon go on, and has slept for long enough to have left the host's cache.
    const PlanQueue& queue = executor_.plans(warp);
    __builtin_prefetch(queue.plans.data() + queue.front);
    __builtin_prefetch(queue.transactions.data());
  }
  void note_busy_pipes();  // after a unit has changed free_at() by itself
  void retire_drained_warps(Cycle now);

  WarpPool& warps() { return warps_; }
  // Where the memory units send their results.
  WarpPort& results() { return operands_ ? static_cast<WarpPort&>(*operands_) : warps_; }
  WarpScheduler& policy() { return *policy_; }
  void l1_event(const CacheEvent& event);  // for a policy that watches the L1
  // The cycle from which the pipe can take an instruction. The memory units keep their own up to date.
  Cycle& free_at(Pipe pipe) { return pipes_[static_cast<unsigned>(pipe)].free_at; }
  void list_held_warps(std::vector<const isa::Warp*>& held) const;  // by the warp limit

 private:
  // The loop is compiled three times, and all give the same results.
  enum class Loop : uint8_t {
    InTurn,  // the chip's two schedulers take their warps in turn, and nothing follows single instructions
    Asking,  // the same, but they ask the policy
    Hooked,  // any number of schedulers, a reconvergence policy, or something that watches each issue
  };

  struct PipeState {
    void occupy(Cycle cycles, Cycle now) { free_at = std::max(free_at, now) + cycles; }

    Cycle free_at = 0;
    WarpMask users = 0;  // the warps whose scheduler dispatches to it
    const WarpMask* wanted_by = nullptr;
    Pipe kind = Pipe::Cores;
  };

  struct alignas(64) Scheduler {
    WarpMask warps = 0;
    Cycle free_at = 0;
    std::array<PipeState*, kPipeCount> pipes{};
    uint8_t index = 0;
    WarpMask later = ~WarpMask{1};   // the slots after the one that it chose last, if they go `in_turn_`
    Scheduler* following = nullptr;  // the next in turn
    Scheduler* first_after_win = nullptr;      // once this one has won a pipe that they share
    Counter busy_with = Counter::SlotsReplay;  // until free_at
    uint64_t* empty_slots = nullptr;           // the counter that its latest empty slot went to
  };

  // The latest slot that the policy left empty for one scheduler.
  struct Refusal {
    WarpMask candidates = 0;
    Cycle cycle = 0;
  };
  // A warp that has been refused `since` then, for as long as its turn is still this one.
  struct RefusedWarp {
    ReadyTime turn = pending(Wait::Dependency);
    Cycle since = 0;
  };

  static void take_slots(Scheduler& scheduler, unsigned slots, Counter reason, Cycle now) {
    if (slots == 0) return;
    scheduler.free_at = std::max(scheduler.free_at, now) + slots * kTick;
    scheduler.busy_with = reason;
  }

  void connect_pipes(unsigned core_groups);
  std::optional<HeldWork> refused_warps();
  void retire(unsigned warp, Cycle now);
  void apply_warp_limit();

  // In issue_loop.cpp.
  template <Loop kLoop>
  Cycle run_ticks(Window window);
  WarpMask blocked_by(const PipeState& pipe, Cycle now) const;
  WarpMask note_use(const Scheduler& scheduler, Pipe kind, Cycle now);
  template <Loop kLoop>
  WarpMask choose(Scheduler& scheduler, WarpMask candidates, Cycle now);
  WarpMask ask_policy(const Scheduler& scheduler, WarpMask candidates, Cycle now);
  template <Loop kLoop>
  uint64_t& blame_empty_slot(const Scheduler& scheduler, WarpMask blocked, Cycle now);
  template <bool kMayBeThrottled>
  uint64_t& blame_warps(WarpMask own, WarpMask blocked);
  uint64_t& counter_of(WarpMask warps, Counter counter);
  Cycle next_change(unsigned schedulers, Cycle now) const;
  Cycle wait_for_warps(unsigned schedulers, Cycle now, Cycle end);
  template <Loop kLoop>
  void issue(Scheduler& scheduler, WarpMask bit, WarpMask& blocked, Cycle now);

  // In issue_ops.cpp.
  template <bool kHooked>
  void issue_other(Scheduler& scheduler, unsigned warp, Cycle now);
  template <bool kHooked>
  void issue_control(Scheduler& scheduler, unsigned warp, Cycle now);
  template <bool kHooked>
  void issue_access(Scheduler& scheduler, unsigned warp, Cycle now);
  template <bool kHooked>
  void issue_planned(Scheduler& scheduler, unsigned warp, Cycle now);
  template <bool kHooked>
  void execute_and_issue(Scheduler& scheduler, unsigned warp, Cycle now);
  template <bool kHooked>
  void issue_decoded(Scheduler& scheduler, unsigned warp, Cycle now);
  template <bool kHooked>
  void time_as_decoded(PipeState& pipe, unsigned warp, const TimedOp& op, Cycle now);
  void issue_path_control(PipeState& pipe, unsigned warp, const TimedOp& op, Cycle now);
  void go_on(unsigned warp, ReadyTime turn, Cycle now);
  void go_past_access(unsigned warp, ReadyTime turn, Cycle now);
  void start_run(unsigned warp, const TimedOp& first, ReadyTime turn, Cycle now);
  void fetch_and_sleep(unsigned warp, const TimedOp& next, ReadyTime turn, Cycle now);

  // In issue_paths.cpp.
  void connect_paths(const PolicySetup& setup);
  bool start_paths(WarpMask warps);                            // false if the block is left to its stacks
  WarpMask code_arrived_for_paths(WarpMask warps, Cycle now);  // returns the other warps
  void issue_path(Scheduler& scheduler, PipeState& pipe, unsigned warp, Cycle now);

  std::array<Scheduler, kMaxSchedulers> schedulers_{};
  unsigned scheduler_count_;
  std::array<uint8_t, kMaxWarpSlots> scheduler_of_{};
  Scheduler* first_scheduler_ = schedulers_.data();  // whoever last won a pipe that they share goes last
  // By Pipe, and then the further groups of cores.
  std::array<PipeState, kPipeCount + kMaxSchedulers> pipes_{};
  std::vector<const PipeState*> slow_pipes_;  // those that can be busy at the start of a tick
  Cycle pipes_free_at_ = 0;                   // all of them, at the latest
  uint32_t slow_kinds_ = 0;
  Cycle throttled_at_ = kNever;  // the policy's latest refusal
  WarpMask within_limit_ = ~WarpMask{0};
  unsigned warp_limit_;
  bool split_warp_limit_;
  bool in_turn_ = false;  // the policy is lrr with no limit, which is worked out here without a call
  bool double_delays_passes_;
  Cycle warp_interval_;
  Cycle branch_latency_;
  Cycle untaken_latency_;
  Cycle start_interval_;
  Cycle next_start_ = 0;  // the earliest for another new warp
  Cycle barrier_latency_;
  Cycle next_arrival_ = kNever;  // of a reply, a block or an alarm
  Cycle now_ = 0;                // the first tick that it has not accounted for
  Cycle window_end_ = 0;
  uint64_t unowned_slots_ = 0;  // of a scheduler without warps; they become slots.idle at a kernel's end

  Site& site_;
  ResidentBlocks& blocks_;
  Executor& executor_;
  LoadStoreUnit& load_store_;
  TextureUnit& texture_;
  InstructionCache& code_;
  TranslationStage& translation_;
  Arrivals arrivals_;
  WarpPool warps_;
  std::unique_ptr<OperandStage> operands_;  // null while latencies are fixed
  std::unique_ptr<WarpScheduler> policy_;
  PolicyName policy_name_;
  std::array<ReadyTime, kMaxWarpSlots> turn_after_fetch_{};
  std::shared_ptr<PathUnit> paths_;  // null unless a reconvergence policy takes the place of the stack
  std::array<Refusal, kMaxSchedulers> refusals_{};
  std::array<RefusedWarp, kMaxWarpSlots> refused_{};  // as refused_warps() last found them
};

}  // namespace fermisim::sim
