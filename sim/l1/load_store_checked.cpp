// The load/store unit's checked route, for passes that may have to wait: with a memory stage, a cache
// controller, a miss queue or lines of another size.
#include "sim/l1/controlled_l1.h"
#include "sim/l1/load_store_unit.h"
#include "sim/l1/memory_stage.h"

namespace fermisim::sim {

using enum AccessResult;
using enum Counter;

AccessResult LoadStoreUnit::try_pass(const Pass& pass, Cycle now) {
  const bool is_offered =
      controlled_ && pass.plan.task != Task::ConstantLoad && pass.plan.task != Task::Prefetch;
  return is_offered ? controlled_->offer(pass, now) : serve(pass, Allocation::Default, now);
}

AccessResult LoadStoreUnit::serve(const Pass& pass, Allocation allocation, Cycle now) {
  const Task task = pass.plan.task;
  const bool looks_up = task == Task::CachedLoad || task == Task::PrivateLoad || task == Task::PrivateStore ||
                        task == Task::Prefetch;
  return looks_up && l1_.line_size().bytes() < kLineBytes
             ? serve_small_lines(pass, now)
             : serve_line(pass, pass.transaction, allocation, now);
}

// One pass looks up all the lines of its 128 bytes, and each that misses takes an MSHR. If one is blocked,
// the next try starts from there.
AccessResult LoadStoreUnit::serve_small_lines(const Pass& pass, Cycle now) {
  const unsigned warp = pass.requester.origin.warp;
  AccessResult result = Hit;
  const Transaction rest{pass.transaction.line, pass.transaction.words & ~served_words(pass.plan, warp)};
  l1_.line_size().for_each_piece(rest, [&](Transaction piece) {
    if (is_blocked(result)) return;
    result = serve_line(pass, piece, Allocation::Default, now);
    if (!is_blocked(result)) served_words(pass.plan, warp) |= piece.words;
  });
  if (!is_blocked(result)) served_words(pass.plan, warp) = 0;
  return result;
}

AccessResult LoadStoreUnit::serve_line(const Pass& pass, Transaction transaction, Allocation allocation,
                                       Cycle now) {
  const Task task = pass.plan.task;
  const Line line = task == Task::ConstantLoad ? transaction.line : l1_.line_size().line_of(transaction);
  const AccessResult result = check_.probe(task, line, pass.requester.origin.warp, allocation, now);
  if (is_blocked(result)) {
    count_failures(result, 1, pass.requester.counters());
    if (check_.queue_has_room_at() > now) resume_at(next_tick(check_.queue_has_room_at()));
  } else {
    check_.queue([&] { make_checked_pass(pass, transaction, allocation, now); });
  }
  return result;
}

void LoadStoreUnit::answer_as_hit(const Pass& pass, Cycle extra_latency, Cycle now) {
  const Task task = pass.plan.task;
  const Cycle done = next_tick(now + l1_latency_ + extra_latency);
  Counters& counters = pass.requester.counters();
  if (pass.plan.load != kNoId) {
    Load& load = loads_[pass.plan.load];
    load.ready = std::max(load.ready, ready_at(done, Wait::OnChipLoad));
    for (const Counter counter : {L1Loads, L1LoadHits}) ++counters[counter];
    for (const Counter counter : {L1LocalLoads, L1LocalLoadHits})
      counters[counter] += task == Task::PrivateLoad ? 1 : 0;
  } else {
    for (const Counter counter : {L1LocalStores, L1LocalStoreHits})
      counters[counter] += task == Task::PrivateStore ? 1 : 0;
    hold(pass);
    site_.set_alarm(done, [this, pass](Cycle then) { release(pass, then); });
  }
}

void LoadStoreUnit::hold(const Pass& pass) {
  ++pass.requester.on_sm->unanswered;
  if (pass.plan.load != kNoId) ++loads_[pass.plan.load].unanswered;
  if (is_global_write(pass.plan.task)) await_acknowledgement(pass.requester.origin.warp);
}

void LoadStoreUnit::release(const Pass& pass, Cycle now) {
  KernelOnSm& on_sm = *pass.requester.on_sm;
  --on_sm.unanswered;
  on_sm.last_event = std::max(on_sm.last_event, now);
  if (is_global_write(pass.plan.task)) acknowledge(pass.requester.origin.warp, now);
  const uint32_t id = pass.plan.load;
  if (id == kNoId) return;
  Load& load = loads_[id];
  load.ready = std::max(load.ready, ready_at(now + load.latency, Wait::OnChipLoad));
  // Warps are woken at the start of a tick, which may be past. The result is not due before the next.
  if (--load.unanswered == 0 && !load.in_unit)
    site_.set_alarm(site_.now() + kTick, [this, id](Cycle then) { complete(id, then); });
}

// Any alarm will do, as the SM calls resume() after it.
void LoadStoreUnit::resume_at(Cycle tick) {
  if (std::exchange(resumes_at_, tick) != tick) site_.set_alarm(tick, [](Cycle) {});
}

void LoadStoreUnit::offer_again(bool all) {
  deferred_.let_retry(all ? deferred_.all() : deferred_.needing(kController));
  if (stage_ && stage_->is_stalled()) resume_at(site_.now() + kTick);
}

void LoadStoreUnit::resume_passes(Cycle now) {
  deferred_.let_retry(deferred_.needing(kChange) | deferred_.needing(kController));
  if (controlled_) controlled_->resume(now);
  if (stage_) stage_->resume(now);
}

}  // namespace fermisim::sim
