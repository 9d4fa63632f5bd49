// The load/store units of an SM, with the memories behind them: shared memory, the L1 and the constant cache.
// One issue of an instruction passes one transaction, or one for each half or quarter warp of a wide access.
// For the rest the instruction goes round the replay loop, with the loads that follow it closely, and
// meanwhile other warps use the units. A MemoryStage may take the place of replays, and a cache controller
// may stand before the L1.
#pragma once

#include <memory>

#include "sim/l1/deferred_warps.h"
#include "sim/l1/line_cache.h"
#include "sim/l1/load_policies.h"
#include "sim/l1/reservation_check.h"

namespace fermisim::sim {

class ControlledL1;
class MemoryStage;

class LoadStoreUnit final : PassHandler {
 public:
  // What becomes of the warp after an issue.
  struct Outcome {
    ReadyTime busy_until = 0;
    unsigned extra_slots = 0;  // that its scheduler loses at once
    bool replays = false;      // it must issue the same op again
  };

  // `free_at` is the issue logic's record of this pipe.
  LoadStoreUnit(const PolicySetup& setup, WarpPort& warps, CrossbarPort& port, Cycle& free_at);
  ~LoadStoreUnit() override;

  // Works on the warp's first plan, and pops it once it is done.
  Outcome issue(unsigned warp, PlanQueue& queue, Cycle now) {
    Plan& plan = queue.plans[queue.front];
    if (plan.task == Task::CachedLoad && has_plain_loads_)
      return issue_by<Route::PlainLoad>(warp, plan, queue, now);
    if (plan.task == Task::Shared) return issue_shared(warp, plan, queue, now);
    return checked_ ? issue_by<Route::Checked>(warp, plan, queue, now)
                    : issue_by<Route::Direct>(warp, plan, queue, now);
  }
  // Returns the warp whose load is replayed to collect the reply, as a mask, which is empty if there is none.
  WarpMask receive(const Ticket& ticket, Cycle now);
  // Once a tick's replies and alarms are in, as they may have made room for a pass that waits.
  void resume(Cycle now) {
    if (checked_) [[unlikely]] {
      resume_passes(now);
    }
  }
  void clear_caches();
  // An empty L1 of the size that `setup` gives, with new policies. No request may be in flight.
  void rebuild_l1(const PolicySetup& setup);

  // Those that are deferred, and may not issue.
  WarpMask waiting_for_room() const { return deferred_.all(); }
  // The next tick at which retry() will find a warp if nothing else happens, or `latest` if that comes
  // sooner.
  Cycle next_retry(Cycle now, Cycle latest = kNever) const {
    const WarpMask warps = able_to_retry();
    return warps != 0 ? deferred_.next_try(warps, now, latest) : latest;
  }
  void retry(Cycle now) {
    if (const WarpMask warps = able_to_retry(); warps != 0) deferred_.retry(warps, now);
  }

  LineCache& l1() { return l1_; }
  LineCache& constant_cache() { return constant_; }

 private:
  using Need = DeferredWarps::Need;
  using enum DeferredWarps::Need;

  // The way of a pass is compiled three times, and all give the same results.
  enum class Route : uint8_t {
    PlainLoad,  // a cached load, where no policy has a say in it
    Direct,     // any access to the chip's own L1
    Checked,    // through try_pass()
  };

  // An instruction whose result may have to wait for replies.
  struct Load {
    const DecodedOp* op = nullptr;
    ReadyTime ready = 0;
    uint32_t latency = 0;  // from a pass or a reply to the result
    uint16_t unanswered = 0;
    uint8_t warp = 0;
    bool in_unit = true;
    WordMask served = 0;  // of a transaction that was blocked after some of its small lines
  };

  struct WarpTraffic {
    unsigned loads = 0;
    unsigned stores = 0;  // unacknowledged
    WordMask served = 0;  // as in a Load, for an access without one
  };

  [[gnu::always_inline]] WarpMask able_to_retry() const {
    if (deferred_.all() == 0) return 0;
    WarpMask able = deferred_.needing(kOnlyItsTurn) | deferred_.needing(kWayIsFree);
    if (deferred_.lack_resources()) [[unlikely]] {
      const auto given = [this](bool available, Need need) {
        return available ? deferred_.needing(need) : 0;
      };
      able |= given(l1_.can_miss(), kL1Mshr) | given(constant_.can_miss(), kConstantMshr) |
              given(port_.has_credit(), kCredit) | given(port_.has_write_credit(), kWriteCredit);
    }
    return deferred_.all() & able;
  }

  void make_l1_policies(const PolicySetup& setup);
  // Returns the tick of the last pass.
  Cycle occupy(unsigned passes, Counters& counters, Cycle now) {
    const Cycle each = pass_cycles_;
    const Cycle end = free_at_ = std::max(free_at_, now) + passes * each;
    counters[Counter::LoadStoreCycles] += passes * each;
    return tick_of(end - each);
  }

  Outcome issue_shared(unsigned warp, const Plan& plan, PlanQueue& queue, Cycle now);
  template <Route kRoute>
  Outcome issue_by(unsigned warp, Plan& plan, PlanQueue& queue, Cycle now);
  template <Route kRoute>
  Requester begin(unsigned warp, Plan& plan, const PlanQueue& queue, Cycle now);
  template <Route kRoute>
  unsigned replay_followers(unsigned warp, PlanQueue& queue, Cycle now);
  template <Route kRoute>
  bool follow(unsigned warp, Plan& plan, const PlanQueue& queue, Cycle now);
  void ask_bypass(Plan& plan, const PlanQueue& queue, const Requester& reader, Cycle now);
  void ask_prefetcher(const Requester& reader, Line line, bool hit, Cycle now);
  template <Route kRoute>
  AccessResult make_pass(const Plan& plan, const Requester& reader, Counters& counters,
                         const Transaction& transaction, Cycle now);
  void enter_stage(Plan& plan, PlanQueue& queue, const Requester& reader, Cycle now);
  Need need_of(Task task, AccessResult result) const;
  void defer(const Plan& plan, unsigned warp, Transaction transaction, AccessResult result, Cycle now);
  AccessResult pass(const Plan& plan, const Requester& reader, Transaction transaction, Allocation allocation,
                    Cycle now);
  AccessResult read_l1(const Plan& plan, const Requester& reader, Line line, Allocation allocation,
                       Cycle now);
  void count_read(const Plan& plan, const Requester& reader, Counters& counters, AccessResult lookup,
                  uint32_t set);
  AccessResult read_constant(const Plan& plan, const Requester& reader, Line line, Cycle now);
  AccessResult write_through(const Plan& plan, const Requester& reader, Transaction transaction, Cycle now);
  void finish(const Plan& plan, unsigned warp, Cycle now);
  void await_acknowledgement(unsigned warp) {
    if (traffic_[warp].stores++ == 0) warps_.reach_limit(warp, WarpPort::Limit::OwnStores);
  }
  WordMask& served_words(const Plan& plan, unsigned warp) {
    return plan.load != kNoId ? loads_[plan.load].served : traffic_[warp].served;
  }
  AccessResult make_checked_pass(const Pass& checked, Transaction transaction, Allocation allocation,
                                 Cycle now);

  // In load_store_replies.cpp.
  WarpMask receive_other(const Ticket& ticket, Cycle now);
  Origin fill_l1(const Ticket& ticket, Cycle now);
  WarpMask replay_miss(unsigned warp, Counters& counters, Cycle now);
  void answer(uint32_t load, Cycle now);
  void complete(uint32_t load, Cycle now);
  void acknowledge(unsigned warp, Cycle now);
  void acknowledge_write(unsigned warp, Cycle now);

  // In load_store_checked.cpp.
  void resume_passes(Cycle now);
  AccessResult try_pass(const Pass& pass, Cycle now) override;
  AccessResult serve(const Pass& pass, Allocation allocation, Cycle now) override;
  AccessResult serve_line(const Pass& pass, Transaction transaction, Allocation allocation, Cycle now);
  AccessResult serve_small_lines(const Pass& pass, Cycle now);
  void answer_as_hit(const Pass& pass, Cycle extra_latency, Cycle now) override;
  void hold(const Pass& pass) override;
  void release(const Pass& pass, Cycle now) override;
  void resume_at(Cycle tick) override;
  void offer_again(bool all) override;

  WarpPort& warps_;
  CrossbarPort& port_;
  Cycle& free_at_;
  Pool<Load> loads_;
  Cycle pass_cycles_;
  uint32_t shared_latency_;
  uint32_t l1_latency_;
  uint32_t constant_latency_;
  uint32_t replay_latency_;
  uint32_t store_interval_;
  DeferredWarps deferred_;
  unsigned loads_per_warp_;
  bool perfect_l1_;
  bool replays_misses_;
  bool checked_ = false;  // passes go through try_pass(), which the chip's own L1 can do without
  bool has_plain_loads_ = false;
  LineCache l1_;
  LineCache constant_;
  std::array<WarpTraffic, kMaxWarpSlots> traffic_{};

  Site& site_;
  std::unique_ptr<WriteBacklog> backlog_;  // null unless the L1 buffers writes
  ReservationCheck check_;
  // Each of these is null unless it is chosen.
  std::unique_ptr<Bypass> bypass_;
  std::unique_ptr<Prefetcher> prefetcher_;
  std::unique_ptr<MemoryStage> stage_;
  std::unique_ptr<ControlledL1> controlled_;
  PolicyName bypass_name_;
  PolicyName prefetcher_name_;
  Cycle resumes_at_ = kNever;  // the latest that was asked for
};

}  // namespace fermisim::sim
