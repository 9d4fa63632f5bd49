// The issue of an op that is not plain: a planned access, a texture fetch, a branch or barrier, or an op that
// must execute as it issues. `kHooked` is false while nothing follows single instructions.
#include "sim/sm/issue_stage.h"

namespace fermisim::sim {

using enum Counter;

namespace {

void count_as_replay(KernelOnSm& on_sm) {
  --on_sm.counters[SlotsIssued];
  ++on_sm.counters[SlotsReplay];
}

}  // namespace

template <bool kHooked>
[[gnu::always_inline]] inline void IssueStage::time_as_decoded(PipeState& pipe, unsigned warp,
                                                               const TimedOp& op, Cycle now) {
  if (op.contended) pipe.occupy(op.interval, now);
  if (kHooked && operands_) return operands_->set_result(warp, op, ready_at(now) + op.result);
  warps_.write(warp, op, ready_at(now) + op.result);
}

[[gnu::always_inline]] inline void IssueStage::fetch_and_sleep(unsigned warp, const TimedOp& next,
                                                               ReadyTime turn, Cycle now) {
  WarpSlot& slot = warps_[warp];
  const auto* planned = static_cast<const TimedOp*>(executor_.plans(warp).next_op());
  const TimedOp* const unplanned_end = planned != nullptr ? planned : slot.computed_end;
  slot.exception = std::min(&next + next.plain_run, unplanned_end, std::less<>());
  const uint32_t line = next.pc / kOpsPerLine;
  if (line != slot.code_line) {
    slot.code_line = line;
    if (!code_.fetch(next.pc, warps_.requester(warp), now)) [[unlikely]] {
      turn_after_fetch_[warp] = turn;
      return warps_.park(warp, next, Wait::Fetch);
    }
  }
  warps_.sleep(warp, next, turn, now);
}

[[gnu::always_inline]] inline void IssueStage::start_run(unsigned warp, const TimedOp& first, ReadyTime turn,
                                                         Cycle now) {
  warps_[warp].computed_end = &first;
  if (first.run != 0) executor_.compute(warp, &first, first.run, now);
  fetch_and_sleep(warp, first, turn, now);
}

// To the op at the warp's pc, wherever that now is.
void IssueStage::go_on(unsigned warp, ReadyTime turn, Cycle now) {
  const WarpSlot& slot = warps_[warp];
  start_run(warp, LoadedKernel::of(*slot.on_sm).code.ops[slot.warp->pc], turn, now);
}

[[gnu::noinline]] void IssueStage::go_past_access(unsigned warp, ReadyTime turn, Cycle now) {
  __builtin_prefetch(warps_[warp].warp);  // for the branch or exit that ends the run
  fetch_and_sleep(warp, warps_[warp].next[1], turn, now);
}

// The op has a plan, which is the warp's first.
template <bool kHooked>
[[gnu::always_inline]] inline void IssueStage::issue_planned(Scheduler& scheduler, unsigned warp, Cycle now) {
  WarpSlot& slot = warps_[warp];
  const TimedOp& op = *slot.next;
  PlanQueue& plans = executor_.plans(warp);
  IssueWatcher* const watcher = executor_.watcher();
  if (plans.plans[plans.front].begun) {
    count_as_replay(*slot.on_sm);
    ++slot.on_sm->counters_of(op.pc)[Replays];
  } else if (translation_.holds(warp, plans, now)) [[unlikely]] {
    count_as_replay(*slot.on_sm);
    return warps_.park(warp, op, Wait::Memory);
  } else if (kHooked && watcher != nullptr) {
    watcher->issued(slot, op, now);
  }

  const LoadStoreUnit::Outcome outcome = load_store_.issue(warp, plans, now);
  const ReadyTime turn = std::max(ready_at(now) + op.turn, outcome.busy_until);
  take_slots(scheduler, outcome.extra_slots, SlotsReplay, now);
  if (kHooked && watcher != nullptr) {
    // Those of shared memory are not simulated one by one.
    const bool conflicts = !outcome.replays && cycle_of(outcome.busy_until) > now + warp_interval_;
    watcher->replayed(slot, op, conflicts ? cycle_of(outcome.busy_until) - warp_interval_ : now);
  }
  if (outcome.replays) return warps_.sleep_until(warp, turn, now);
  go_past_access(warp, turn, now);
}

template <bool kHooked>
[[gnu::noinline]] void IssueStage::issue_decoded(Scheduler& scheduler, unsigned warp, Cycle now) {
  const WarpSlot& slot = warps_[warp];
  const TimedOp& op = *slot.next;
  if (kHooked && executor_.watcher() != nullptr) executor_.watcher()->issued(slot, op, now);
  time_as_decoded<kHooked>(*scheduler.pipes[static_cast<size_t>(op.pipe)], warp, op, now);
  if (op.pipe == Pipe::Double) [[unlikely]] {
    // It issues alone, as it needs the register ports of both halves of the SM.
    for (Scheduler* other = scheduler.following; other != &scheduler; other = other->following) {
      take_slots(*other, 1, SlotsDoubleBusy, now);
    }
    if (Cycle& passes_end = free_at(Pipe::LoadStore);
        double_delays_passes_ && passes_end > now && passes_end < kNever)
      pipes_free_at_ = std::max(pipes_free_at_, passes_end += kTick);
  }
  fetch_and_sleep(warp, (&op)[1], ready_at(now) + op.turn, now);
}

template <bool kHooked>
[[gnu::noinline]] void IssueStage::execute_and_issue(Scheduler& scheduler, unsigned warp, Cycle now) {
  WarpSlot& slot = warps_[warp];
  const TimedOp& op = *slot.next;
  const bool has_texels = op.kind == OpKind::Texture && slot.warp->guarded_lanes(*op.op) != 0;
  if (&op == slot.computed_end) executor_.compute(warp, &op, 1 + (&op)[1].run, now);
  if (&op == slot.computed_end) [[unlikely]] {
    count_as_replay(*slot.on_sm);
    return warps_.sleep(warp, op, ready_at(window_end_, Wait::Memory), now);
  }
  if (op.kind == OpKind::Access) return issue_access<kHooked>(scheduler, warp, now);
  if (!has_texels) return issue_decoded<kHooked>(scheduler, warp, now);
  if (kHooked && executor_.watcher() != nullptr) executor_.watcher()->issued(slot, op, now);
  texture_.issue(warp, op, executor_.context().texture, now);
  fetch_and_sleep(warp, (&op)[1], ready_at(now) + op.turn, now);
}

template <bool kHooked>
[[gnu::noinline]] void IssueStage::issue_control(Scheduler& scheduler, unsigned warp, Cycle now) {
  WarpSlot& slot = warps_[warp];
  const TimedOp& op = *slot.next;
  const isa::Outcome outcome = executor_.execute_control<kHooked>(slot, op, now);
  time_as_decoded<kHooked>(*scheduler.pipes[static_cast<size_t>(op.pipe)], warp, op, now);
  if (outcome == isa::Outcome::Done) {
    const Cycle delay = op.op->opcode == isa::Opcode::Membar ? barrier_latency_
                        : slot.warp->pc != op.pc + 1         ? branch_latency_
                        : is_branch(*op.op)                  ? untaken_latency_
                                                             : warp_interval_;
    start_run(warp, (&op - op.pc)[slot.warp->pc], ready_at(now + delay), now);
    if (op.op->opcode == isa::Opcode::Bra) return;
  } else if (outcome == isa::Outcome::Waiting) {
    warps_.park(warp, op, Wait::Barrier);
  } else {
    slot.exited = true;
    if (slot.holds == 0) {
      retire(warp, now);
    } else {
      warps_.park(warp, op, Wait::Memory);
    }
  }
  blocks_.for_each_released(warp, [&](unsigned released) {
    warps_.unpark(released);
    go_on(released, ready_at(now + barrier_latency_, Wait::Barrier), now);
  });
  if (warp_limit_ != 0) apply_warp_limit();
}

template <bool kHooked>
[[gnu::noinline]] void IssueStage::issue_access(Scheduler& scheduler, unsigned warp, Cycle now) {
  const WarpSlot& slot = warps_[warp];
  const PlanQueue& plans = executor_.plans(warp);
  __builtin_prefetch(plans.transactions.data());  // so that the host waits for it together with the plan
  if (plans.next_op() == slot.next) return issue_planned<kHooked>(scheduler, warp, now);
  if (slot.next == slot.computed_end) return execute_and_issue<kHooked>(scheduler, warp, now);
  issue_decoded<kHooked>(scheduler, warp, now);
}

template <bool kHooked>
void IssueStage::issue_other(Scheduler& scheduler, unsigned warp, Cycle now) {
  const WarpSlot& slot = warps_[warp];
  const TimedOp& op = *slot.next;
  if (op.kind == OpKind::Access) return issue_access<kHooked>(scheduler, warp, now);
  if (op.kind == OpKind::Control) return issue_control<kHooked>(scheduler, warp, now);
  // Under a reconvergence policy a texture fetch has executed already.
  if (&op == slot.computed_end || op.kind == OpKind::Texture)
    return execute_and_issue<kHooked>(scheduler, warp, now);
  issue_decoded<kHooked>(scheduler, warp, now);
}

template void IssueStage::issue_other<false>(Scheduler&, unsigned, Cycle);
template void IssueStage::issue_other<true>(Scheduler&, unsigned, Cycle);

void IssueStage::issue_path_control(PipeState& pipe, unsigned warp, const TimedOp& op, Cycle now) {
  time_as_decoded<true>(pipe, warp, op, now);
}

}  // namespace fermisim::sim
