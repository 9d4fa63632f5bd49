#include "sim/sm/executor.h"

namespace fermisim::sim {

Executor::Executor(const PolicySetup& setup, WarpPool& warps)
    : warps_(warps), planner_(setup, setup.site->index()), own_watcher_(setup, warps) {
  context_.id = setup.site->index();
  context_.log = &log_;
}

void Executor::begin_run(std::span<Observer* const> observers, bool watched) {
  own_watcher_.begin_run(observers);
  watcher_ = watched ? &own_watcher_ : nullptr;
}

template <bool kWatched>
void Executor::compute_ops(unsigned warp, const TimedOp* op, uint32_t length, Cycle now) {
  WarpSlot& slot = warps_[warp];
  isa::Warp& state = *slot.warp;
  KernelOnSm& on_sm = *(executing_ = slot.on_sm);
  context_.clock = now;
  const isa::LaneMask active = state.active;
  const TimedOp* const first = op;
  OpCount* counts = &on_sm.ops[op->pc];
  for (const TimedOp* const end = op + length; op != end; ++op, ++counts) {
    const isa::Op& machine_op = *op->op;
    const isa::LaneMask lanes = active & (state.predicates[op->guard] ^ op->guard_inversion);
    if (kWatched) watcher_->executing(slot, *op);
    if (op->only_registers && lanes == isa::kAllLanes && !kWatched) [[likely]] {
      ++counts->executed;
      machine_op.handler(machine_op, state, lanes);
      continue;
    }
    state.pc = op->pc + 1;
    if (op->kind != OpKind::Access) {
      if (lanes != 0) machine_op.handler(machine_op, state, lanes);
    } else {
      context_.access.lanes = 0;
      if (lanes != 0 && machine_op.handler(machine_op, state, lanes) == isa::Outcome::Retry) [[unlikely]]
        break;
      if (kWatched) watcher_->unissued().planning(slot, *op);
      planner_.plan(warp, *op, context_.access, on_sm, now);
    }
    count(*counts, lanes);
    if (kWatched) watcher_->executed(slot, *op, lanes);
    if (kWatched) watcher_->unissued().add(slot, *op, lanes, active);
  }
  state.pc = first->pc + static_cast<uint32_t>(op - first);
  // Straight code never changes which lanes are active.
  count_inactive(on_sm, active, op - first);
  slot.computed_end = op;
}

template void Executor::compute_ops<false>(unsigned, const TimedOp*, uint32_t, Cycle);
template void Executor::compute_ops<true>(unsigned, const TimedOp*, uint32_t, Cycle);

}  // namespace fermisim::sim
