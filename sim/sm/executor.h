// Gives an SM's ops their values: ahead of their issue where it can (see TimedOp::run), and otherwise at it.
#pragma once

#include "isa/exec/store_log.h"
#include "sim/l1/access_planner.h"
#include "sim/sm/issue_watcher.h"

namespace fermisim::sim {

class Executor {
 public:
  Executor(const PolicySetup& setup, WarpPool& warps);
  // `watched` if anything watches single instructions: a policy, an observer, a profile or a race detector.
  void begin_run(std::span<Observer* const> observers, bool watched);

  // Runs so many ops of straight code, and plans their accesses. It stops short at a load that must wait for
  // a logged atomic.
  void compute(unsigned warp, const TimedOp* op, uint32_t length, Cycle now) {
    watcher_ != nullptr ? compute_ops<true>(warp, op, length, now)
                        : compute_ops<false>(warp, op, length, now);
  }
  // A branch, barrier or exit, as it issues.
  template <bool kMayBeWatched = true>
  isa::Outcome execute_control(WarpSlot& slot, const TimedOp& op, Cycle now);

  isa::SmContext& context() { return context_; }
  isa::StoreLog& store_log() { return log_; }
  PlanQueue& plans(unsigned warp) { return planner_.queue(warp); }
  AccessPlanner& planner() { return planner_; }
  IssueWatcher* watcher() const { return watcher_; }  // null unless the run is watched
  // Whose op ran last, and so is to blame for a fault.
  KernelOnSm* executing() const { return executing_; }
  void set_executing(KernelOnSm& on_sm) { executing_ = &on_sm; }

 private:
  static void count(OpCount& op, isa::LaneMask lanes) {
    ++op.executed;
    if (lanes != isa::kAllLanes) op.idle_lanes += lanes == 0 ? kLanes : isa::lane_count(~lanes);
  }
  // For instructions that ran with these lanes active, whatever their guards.
  static void count_inactive(KernelOnSm& on_sm, isa::LaneMask active, uint64_t instructions) {
    if (active != isa::kAllLanes) on_sm.count_inactive_lanes(isa::lane_count(~active), instructions);
  }

  template <bool kWatched>
  void compute_ops(unsigned warp, const TimedOp* op, uint32_t length, Cycle now);

  WarpPool& warps_;
  KernelOnSm* executing_ = nullptr;
  IssueWatcher* watcher_ = nullptr;
  isa::SmContext context_;
  isa::StoreLog log_;
  AccessPlanner planner_;
  IssueWatcher own_watcher_;
};

template <bool kMayBeWatched>
[[gnu::always_inline]] inline isa::Outcome Executor::execute_control(WarpSlot& slot, const TimedOp& op,
                                                                     Cycle now) {
  isa::Warp& state = *slot.warp;
  const isa::LaneMask lanes = state.active & (state.predicates[op.guard] ^ op.guard_inversion);
  if (lanes != 0 && lanes != state.active && op.op->opcode == isa::Opcode::Bra) {
    ++slot.on_sm->counters_of(op.pc)[Counter::DivergentBranches];
  }
  executing_ = slot.on_sm;
  context_.clock = now;
  const isa::LaneMask active = state.active;
  if (kMayBeWatched && watcher_) {
    watcher_->executing(slot, op);
  }
  const isa::Outcome outcome = isa::execute(*op.op, state, lanes);
  count_inactive(*slot.on_sm, active, 1);
  count(slot.on_sm->ops[op.pc], lanes);
  if (kMayBeWatched && watcher_) {
    watcher_->executed(slot, op, lanes);
    watcher_->issued(slot, op, now);
  }
  return outcome;
}

}  // namespace fermisim::sim
