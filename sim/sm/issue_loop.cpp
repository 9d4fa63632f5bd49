// The issue stage's loop over ticks: who is ready, whom each scheduler chooses, and why a slot stays empty.
#include "sim/sm/issue_stage.h"
#include "sim/support/blame.h"

namespace fermisim::sim {

using enum Counter;

namespace {

constexpr std::array<Counter, kPipeCount> kBusySlots{SlotsCoresBusy,  SlotsCoresBusy,   SlotsSfuBusy,
                                                     SlotsDoubleBusy, SlotsTextureBusy, SlotsLoadStoreBusy};
constexpr std::array<Counter, kWaitCount> kWaitSlots{
    SlotsDependency, SlotsOnChipLoad, SlotsBarrier, SlotsFetch, SlotsReplayWait, SlotsTexture, SlotsMemory};

// The last of the sets that has any of these warps; there is one.
template <size_t kSets>
unsigned last_with_any(const std::array<WarpMask, kSets>& sets, WarpMask warps) {
  unsigned index = kSets - 1;
  while (index != 0 && (sets[index] & warps) == 0) --index;
  return index;
}

}  // namespace

// Those whose next instruction needs a pipe that has no room in this tick.
inline WarpMask IssueStage::blocked_by(const PipeState& pipe, Cycle now) const {
  return *pipe.wanted_by & pipe.users & -static_cast<WarpMask>(pipe.free_at >= now + kTick);
}

// The scheduler has just taken the pipe. Returns the warps that this holds up for the rest of the tick.
inline WarpMask IssueStage::note_use(const Scheduler& scheduler, Pipe kind, Cycle now) {
  const PipeState& pipe = *scheduler.pipes[static_cast<size_t>(kind)];
  first_scheduler_ = kind != Pipe::Cores ? scheduler.first_after_win : first_scheduler_;
  pipes_free_at_ = std::max(pipes_free_at_, pipe.free_at);
  return blocked_by(pipe, now);
}

// Adds to `blocked` the warps that this holds up for the rest of the tick.
template <IssueStage::Loop kLoop>
[[gnu::always_inline]] inline void IssueStage::issue(Scheduler& scheduler, WarpMask bit, WarpMask& blocked,
                                                     Cycle now) {
  constexpr bool kHooked = kLoop == Loop::Hooked;
  const size_t warp = lowest(bit);
  WarpSlot& slot = warps_[warp];
  const TimedOp& op = *slot.next;
  const auto kind = static_cast<size_t>(op.pipe);
  scheduler.free_at = now + kTick;
  ++slot.on_sm->counters[SlotsIssued];
  // A reconvergence policy's copies of the ops are never plain.
  if (&op != slot.exception && (!kHooked || op.plain)) [[likely]] {
    if (op.for_one_tick) {
      pipes_[kind].free_at = now + kTick;
      first_scheduler_ = scheduler.first_after_win;
      blocked |= warps_.view().by_pipe[kind];
    } else if (op.contended) [[unlikely]] {
      scheduler.pipes[kind]->occupy(op.interval, now);
      blocked |= note_use(scheduler, op.pipe, now);
    }
    return warps_.pass_plain_op(warp, bit, op, now);
  }
  warps_.take(warp);
  if (kHooked && paths_) {
    issue_path(scheduler, *scheduler.pipes[kind], warp, now);
  } else {
    issue_other<kHooked>(scheduler, warp, now);
  }
  if (op.contended) blocked |= note_use(scheduler, op.pipe, now);
}

// The chosen warp's bit, or none if the policy leaves the slot empty.
template <IssueStage::Loop kLoop>
[[gnu::always_inline]] inline WarpMask IssueStage::choose(Scheduler& scheduler, WarpMask candidates,
                                                          Cycle now) {
  if (kLoop == Loop::Asking || (kLoop == Loop::Hooked && !in_turn_))
    return ask_policy(scheduler, candidates, now);
  const WarpMask later = candidates & scheduler.later;
  const WarpMask first = later != 0 ? later : candidates;
  const WarpMask bit = first & -first;
  scheduler.later = -(bit + bit);
  if (bit == 0) __builtin_unreachable();
  return bit;
}

WarpMask IssueStage::ask_policy(const Scheduler& scheduler, WarpMask candidates, Cycle now) {
  const unsigned warp =
      blaming(policy_name_, [&] { return policy_->pick(scheduler.index, candidates, now); });
  if (warp < kNoWarp && (candidates >> warp & 1) != 0) [[likely]] {
    return warp_bit(warp);
  }
  if (warp != kNoWarp) policy_name_.refuse("chose a warp that was not a candidate");
  throttled_at_ = now;
  refusals_[scheduler.index] = {candidates, now};
  return 0;
}

// The counter of the kernel that the first of these warps belongs to.
[[gnu::always_inline]] inline uint64_t& IssueStage::counter_of(WarpMask warps, Counter counter) {
  return warps_[lowest(warps)].on_sm->counters[counter];
}

// For a scheduler that is free and has the warps `own`. In the order of counters.def.
template <bool kMayBeThrottled>
[[gnu::always_inline]] inline uint64_t& IssueStage::blame_warps(WarpMask own, WarpMask blocked) {
  const WarpView& view = warps_.view();
  const WarpMask ready = view.ready & own;
  if (ready == 0) {
    const unsigned wait = last_with_any(view.by_wait, own);
    return counter_of(own & view.by_wait[wait], kWaitSlots[wait]);
  }
  if (kMayBeThrottled && (ready & ~blocked) != 0) return counter_of(ready & ~blocked, SlotsThrottled);
  if (const WarpMask without_room = ready & load_store_.waiting_for_room(); without_room != 0)
    return counter_of(without_room, SlotsMemoryFull);
  const unsigned pipe = last_with_any(view.by_pipe, ready);
  return counter_of(ready & view.by_pipe[pipe], kBusySlots[pipe]);
}

template <IssueStage::Loop kLoop>
[[gnu::always_inline]] inline uint64_t& IssueStage::blame_empty_slot(const Scheduler& scheduler,
                                                                     WarpMask blocked, Cycle now) {
  const WarpMask own = warps_.view().live & scheduler.warps;
  if (own == 0) return unowned_slots_;
  if (scheduler.free_at > now) return counter_of(own, scheduler.busy_with);
  return blame_warps<(kLoop != Loop::InTurn)>(own, blocked);
}

// After a tick in which a warp was ready and nothing issued: the first at which anything may be different.
[[gnu::always_inline]] inline Cycle IssueStage::next_change(unsigned schedulers, Cycle now) const {
  Cycle next = std::min(warps_.next_alarm(now), next_arrival_);
  const auto consider = [&](Cycle time) { next = std::min(next, time > now ? time : kNever); };
  for (unsigned index = 0; index < schedulers; ++index) consider(schedulers_[index].free_at);
  if (throttled_at_ == now) [[unlikely]]
    consider(next_tick(std::max(blaming(policy_name_, [&] { return policy_->ask_again(now); }), now + 1)));
  for (const PipeState* pipe : slow_pipes_) consider(tick_of(pipe->free_at));
  return load_store_.next_retry(now, next);
}

// While no warp may issue, as in most ticks of a kernel that waits for memory. Returns the tick at which one
// may, and counts the empty slots up to that or to `end`.
[[gnu::always_inline]] inline Cycle IssueStage::wait_for_warps(unsigned schedulers, Cycle now, Cycle end) {
  Cycle next = load_store_.next_retry(now, std::min(warps_.next_alarm(now), next_arrival_));
  const Cycle until = std::min(next, end);
  for (unsigned index = 0; index < schedulers; ++index) {
    Scheduler& scheduler = schedulers_[index];
    const WarpMask own = warps_.view().live & scheduler.warps;
    Cycle from = now;
    if (scheduler.free_at > now) {
      scheduler.empty_slots = own != 0 ? &counter_of(own, scheduler.busy_with) : &unowned_slots_;
      from = std::min(scheduler.free_at, until);
      *scheduler.empty_slots += (from - now) / kTick;
      if (from == until) {
        next = std::min(next, scheduler.free_at);
        continue;
      }
    }
    scheduler.empty_slots = own != 0 ? &blame_warps<false>(own, 0) : &unowned_slots_;
    *scheduler.empty_slots += (until - from) / kTick;
  }
  return next;
}

Cycle IssueStage::run(Window piece, Cycle first_arrival, Cycle window_end) {
  next_arrival_ = first_arrival;
  window_end_ = window_end;
  if (scheduler_count_ != 2 || paths_ || executor_.watcher() != nullptr)
    return run_ticks<Loop::Hooked>(piece);
  return in_turn_ ? run_ticks<Loop::InTurn>(piece) : run_ticks<Loop::Asking>(piece);
}

template <IssueStage::Loop kLoop>
[[gnu::noinline]] Cycle IssueStage::run_ticks(Window window) {
  constexpr bool kHooked = kLoop == Loop::Hooked;
  const unsigned schedulers = kHooked ? scheduler_count_ : 2;
  // Nothing has changed since the last tick that it ran, so neither have the reasons for its empty slots.
  const auto sleep = [&](Cycle cycles) {
    for (unsigned index = 0; index < schedulers; ++index) *schedulers_[index].empty_slots += cycles / kTick;
  };
  if (window.start != now_) sleep(window.start - now_);
  Cycle now = window.start;
  while (now < window.end) {
    site_.set_now(now);
    if (now >= next_arrival_) next_arrival_ = arrivals_(now);
    warps_.wake(now);
    load_store_.retry(now);
    WarpMask blocked = load_store_.waiting_for_room();
    if ((warps_.view().ready & ~blocked) == 0) {
      now = wait_for_warps(schedulers, now, window.end);
      continue;
    }
    if (pipes_free_at_ >= now + kTick) {
      for (const PipeState* pipe : slow_pipes_) blocked |= blocked_by(*pipe, now);
    }

    WarpMask ready = warps_.view().ready & (kLoop == Loop::InTurn ? ~WarpMask{0} : within_limit_);
    const auto take_turn = [&](Scheduler& scheduler) __attribute__((always_inline)) {
      if (const WarpMask candidates = ready & scheduler.warps & ~blocked;
          candidates != 0 && scheduler.free_at <= now) {
        if (const WarpMask bit = choose<kLoop>(scheduler, candidates, now); bit != 0) {
          issue<kLoop>(scheduler, bit, blocked, now);
          // A reconvergence policy may just have taken back another warp's paths.
          if (kHooked) ready &= warps_.view().ready;
          return true;
        }
      }
      ++*(scheduler.empty_slots = &blame_empty_slot<kLoop>(scheduler, blocked, now));
      return false;
    };
    Scheduler* scheduler = first_scheduler_;
    bool issued = take_turn(*scheduler);
    for (unsigned turn = 1; turn < schedulers; ++turn)
      issued |= take_turn(*(scheduler = scheduler->following));
    if (issued) {
      now += kTick;
      continue;
    }
    const Cycle next = next_change(schedulers, now);
    sleep(std::min(next, window.end) - now - kTick);
    now = next;
  }
  now_ = window.end;
  return now;
}

}  // namespace fermisim::sim
