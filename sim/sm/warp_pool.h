// An SM's warp slots: who is ready, and when each of the others wakes. A sleeping warp is never visited.
#pragma once

#include <array>
#include <functional>
#include <utility>

#include "isa/exec/warp.h"
#include "sim/sm/timed_op.h"

namespace fermisim::sim {

struct alignas(64) WarpSlot {
  const TimedOp* next = nullptr;          // to issue
  const TimedOp* computed_end = nullptr;  // the first that has not executed
  const TimedOp* exception = nullptr;     // the first that is not plain, has a plan or has not executed
  KernelOnSm* on_sm = nullptr;
  isa::Warp* warp = nullptr;
  ReadyTime turn = 0;  // the earliest for its next issue, operands aside
  uint8_t reason = 0;
  uint8_t block = 0;  // its block's place in the SM
  bool exited = false;
  uint16_t holds = 0;      // unfinished accesses that keep the slot from being freed
  uint32_t code_line = 0;  // that it fetched last
};

class WarpPool final : public WarpPort {
 public:
  WarpPool() { view_.slots = slots_.data(); }

  WarpSlot& operator[](unsigned warp) { return slots_[warp]; }
  const WarpSlot& operator[](unsigned warp) const { return slots_[warp]; }
  WarpView& view() { return view_; }
  const WarpView& view() const { return view_; }

  // A warp of a new block takes the slot `state.slot`.
  void assign(isa::Warp& state, unsigned block, const Requester& requester) {
    WarpSlot& slot = slots_[state.slot];
    slot.on_sm = requester.on_sm;
    slot.warp = &state;
    slot.block = static_cast<uint8_t>(block);
    slot.exited = false;
    slot.code_line = ~0U;
    requesters_[state.slot] = requester;
  }

  // Makes ready those whose time has come. No tick with an alarm may be skipped.
  void wake(Cycle now) {
    if (now >= next_distant_) [[unlikely]] {
      wake_distant(now);
    }
    const size_t spoke = spoke_of(now);
    view_.ready |= std::exchange(wheel_[spoke], 0);
    used_spokes_ &= ~(uint64_t{1} << spoke);
  }

  // After wake(now).
  Cycle next_alarm(Cycle now) const {
    if (used_spokes_ == 0) return next_distant_;
    return std::min(next_distant_,
                    now + kTick * lowest(std::rotr(used_spokes_, static_cast<int>(spoke_of(now)))));
  }

  // All that the issue of a plain op does to its warp: take(), write() and sleep(). `bit` is the warp's.
  [[gnu::always_inline]] void pass_plain_op(size_t warp, WarpMask bit, const TimedOp& op, Cycle now) {
    WarpSlot& slot = slots_[warp];
    const TimedOp& next = (&op)[1];
    view_.ready ^= bit;
    view_.by_pipe[static_cast<unsigned>(op.pipe)] ^= bit;
    view_.by_wait[slot.reason] ^= bit;
    ReadyTime* const board = &scoreboards_[warp];
    board[op.plain_write] = ready_at(now) + op.result;
    ReadyTime until = slot.turn = ready_at(now) + op.turn;
    for (const ScoreboardRow row : op.plain_needs) until = std::max(until, board[row]);
    slot.next = &next;
    set_alarm(warp, bit, next, until, now);
  }

  // The warp issues. It is then in no set but `live`, until sleep() or park().
  void take(unsigned warp) {
    const WarpSlot& slot = slots_[warp];
    const WarpMask others = ~warp_bit(warp);
    view_.ready &= others;
    view_.by_pipe[static_cast<unsigned>(slot.next->pipe)] &= others;
    view_.by_wait[slot.reason] &= others;
  }

  // Until its turn has come and the operands of `next` are ready.
  template <bool kMayNeedMore = true>
  [[gnu::always_inline]] void sleep(unsigned warp, const TimedOp& next, ReadyTime turn, Cycle now) {
    ReadyTime until = turn;
    for (const Entry entry : next.needs) until = std::max(until, ready_time(warp, entry));
    if (kMayNeedMore && next.needs_more) [[unlikely]]
      until = std::max(until, all_operands_ready(warp, next));
    slots_[warp].next = &next;
    slots_[warp].turn = turn;
    set_alarm(warp, warp_bit(warp), next, until, now);
  }

  // For a replay of the same op, whose operands were ready the first time.
  void sleep_until(unsigned warp, ReadyTime turn, Cycle now) {
    slots_[warp].turn = turn;
    set_alarm(warp, warp_bit(warp), *slots_[warp].next, turn, now);
  }

  // Until unpark().
  void park(unsigned warp, const TimedOp& next, Wait reason) {
    WarpSlot& slot = slots_[warp];
    slot.next = &next;
    slot.turn = pending(reason);
    slot.reason = static_cast<uint8_t>(reason);
    view_.by_wait[slot.reason] |= warp_bit(warp);
  }
  void unpark(unsigned warp) { take(warp); }
  // Undoes sleep() or park(), whether or not the warp has woken.
  void recall(unsigned warp) {
    take(warp);
    const WarpMask others = ~warp_bit(warp);
    parked_ &= others;
    distant_ &= others;
    for_each_bit(used_spokes_, [&](unsigned spoke) {
      if ((wheel_[spoke] &= others) == 0) used_spokes_ &= ~(uint64_t{1} << spoke);
    });
  }

  ReadyTime ready_time(unsigned warp, Entry entry) const {
    return (&scoreboards_[warp])[size_t{entry} * kMaxWarpSlots];
  }
  // It is called when an op's pending result has been given its time, and with no op after leave_limit().
  using ReplyHandler = std::function<void(unsigned warp, const TimedOp* op)>;
  void tell_of_replies(ReplyHandler handler) { on_reply_ = std::move(handler); }

  template <bool kMayWriteMore = true>
  void write(unsigned warp, const TimedOp& op, ReadyTime ready) {
    scoreboard(warp, op.writes[0]) = scoreboard(warp, op.writes[1]) = ready;
    if (kMayWriteMore && op.writes_more) [[unlikely]]
      write_all(warp, op, ready);
  }

  // These two are for the OperandStage. The first gives a pending result its time, before wake(now).
  void write_back(unsigned warp, const TimedOp& op, ReadyTime ready, Cycle now) {
    write(warp, op, ready);
    reconsider(warp, &op, now);
  }
  void hold_next_op(unsigned warp, ReadyTime until) { scoreboard(warp, kPreviousOp) = until; }

  void set_result(unsigned warp, const DecodedOp& op, ReadyTime ready) override {
    write(warp, static_cast<const TimedOp&>(op), ready);
  }
  void await_result(unsigned warp, const DecodedOp& op, Wait reason) override {
    ++slots_[warp].holds;
    set_result(warp, op, pending(reason));
  }
  void deliver_result(unsigned warp, const DecodedOp& op, ReadyTime ready, Cycle now) override {
    set_result(warp, op, ready);
    if (WarpSlot& slot = slots_[warp]; --slot.holds == 0 && slot.exited) drained_ |= warp_bit(warp);
    reconsider(warp, static_cast<const TimedOp*>(&op), now);
  }
  void reach_limit(unsigned warp, Limit limit) override {
    scoreboard(warp, entry_of(limit)) = pending(Wait::Memory);
  }
  void leave_limit(unsigned warp, Limit limit, Cycle now) override {
    scoreboard(warp, entry_of(limit)) = ready_at(now, Wait::Memory);
    reconsider(warp, nullptr, now);
  }
  void hold_next_store(unsigned warp, Cycle until) override {
    scoreboard(warp, kStoreTurn) = ready_at(until, Wait::Replay);
  }

  // Warps that had exited, and whose last access has now finished.
  bool has_drained() const { return drained_ != 0; }
  WarpMask take_drained() { return std::exchange(drained_, 0); }

 private:
  // Warps that wake soon are kept on a timing wheel, which has a spoke for each of the next ticks.
  static constexpr unsigned kSpokes = 64;
  static size_t spoke_of(Cycle tick) { return tick / kTick % kSpokes; }

  static Entry entry_of(Limit limit) { return limit == Limit::LoadQueue ? kLoadQueue : kOwnStores; }
  ReadyTime& scoreboard(unsigned warp, Entry entry) {
    return (&scoreboards_[warp])[size_t{entry} * kMaxWarpSlots];
  }
  [[gnu::noinline]] ReadyTime all_operands_ready(unsigned warp, const TimedOp& op) const {
    ReadyTime ready = 0;
    for_each_needed(*op.op, [&](Entry entry) { ready = std::max(ready, ready_time(warp, entry)); });
    return ready;
  }
  [[gnu::noinline]] void write_all(unsigned warp, const TimedOp& op, ReadyTime ready) {
    for_each_written(*op.op, [&](Entry entry) { scoreboard(warp, entry) = ready; });
  }

  // After a reply has changed the warp's scoreboard, and before wake(now).
  [[gnu::always_inline]] void reconsider(unsigned warp, const TimedOp* op, Cycle now) {
    if (on_reply_) [[unlikely]] {
      on_reply_(warp, op);
    }
    if ((parked_ & warp_bit(warp)) == 0) return;
    const WarpSlot& slot = slots_[warp];
    parked_ &= ~warp_bit(warp);
    take(warp);
    sleep(warp, *slot.next, std::max(slot.turn, ready_at(now)), now);
  }

  [[gnu::always_inline]] void set_alarm(size_t warp, WarpMask bit, const TimedOp& next, ReadyTime until,
                                        Cycle now) {
    slots_[warp].reason = static_cast<uint8_t>(reason_of(until));
    view_.by_wait[reason_of(until)] |= bit;
    view_.by_pipe[static_cast<unsigned>(next.pipe)] |= bit;

    const Cycle alarm = cycle_of(until);
    if (until < ready_at(now + kSpokes * kTick)) [[likely]] {
      put_on_wheel(bit, alarm);
    } else if (alarm >= kNever) {
      parked_ |= bit;
    } else {
      distant_ |= bit;
      alarms_[warp] = alarm;
      next_distant_ = std::min(next_distant_, alarm);
    }
  }

  // All whose alarm has come within the wheel's reach move there, so that few calls serve many warps.
  [[gnu::noinline]] void wake_distant(Cycle now) {
    next_distant_ = kNever;
    for_each_bit(distant_, [&](unsigned warp) {
      if (const Cycle alarm = alarms_[warp]; alarm < now + kSpokes * kTick) {
        distant_ &= ~warp_bit(warp);
        put_on_wheel(warp_bit(warp), std::max(alarm, now));
      } else {
        next_distant_ = std::min(next_distant_, alarm);
      }
    });
  }

  void put_on_wheel(WarpMask bit, Cycle alarm) {
    wheel_[spoke_of(alarm)] |= bit;
    used_spokes_ |= uint64_t{1} << spoke_of(alarm);
  }

  uint64_t used_spokes_ = 0;
  Cycle next_distant_ = kNever;
  WarpMask distant_ = 0;
  WarpMask parked_ = 0;  // on a pending scoreboard entry
  WarpMask drained_ = 0;
  WarpView view_;
  std::array<WarpMask, kSpokes> wheel_{};  // who wakes at each of the next ticks
  std::array<WarpSlot, kMaxWarpSlots> slots_;
  std::array<ReadyTime, sizeof(Scoreboards) / sizeof(ReadyTime)> scoreboards_{};  // their rows, end to end
  std::array<Cycle, kMaxWarpSlots> alarms_{};                                     // of the distant
  ReplyHandler on_reply_;
};

}  // namespace fermisim::sim
