#include "sim/l1/load_store_unit.h"

#include "config/parameters/card.h"
#include "config/parameters/memory.h"
#include "sim/l1/controlled_l1.h"
#include "sim/l1/memory_stage.h"

namespace fermisim::sim {
namespace {

using enum AccessResult;
using enum Counter;
using Limit = WarpPort::Limit;

const config::Flag kMergesWarps{
    "l1.merges_warps",
    "An MSHR holds the reads of any warps. If not, another warp's read is deferred until the line arrives",
    true};

Cause cause_of(Task task) {
  // In the order of Task.
  static constexpr Cause kCauses[] = {Cause::Load,  Cause::Load,  Cause::Load,   Cause::Constant,
                                      Cause::Store, Cause::Store, Cause::Atomic, Cause::Prefetch};
  return kCauses[static_cast<size_t>(task)];
}

LoadEvent load_event(const Origin& origin, Cycle now) {
  return {origin.warp, origin.pc, origin.lines, origin, now};
}

CacheShape l1_shape(const config::Config& config) {
  const auto bytes = static_cast<uint64_t>(config[config::kL1Size]);
  const auto line_bytes = static_cast<uint32_t>(config[config::kL1LineSize]);
  auto ways = static_cast<uint64_t>(config[config::kL1Ways]);
  if (ways == 0) {
    const uint64_t lines = std::max<uint64_t>(bytes / line_bytes, 1);
    ways = lines / std::bit_floor(std::max<uint64_t>(lines / 4, 1));
  }
  return {bytes, static_cast<uint32_t>(ways), config[kL1SetIndex], config[kL1Replacement], "l1", line_bytes};
}

LineCache::Misses l1_misses(const config::Config& config) {
  return {static_cast<uint32_t>(config[config::kL1Mshrs]),
          static_cast<uint32_t>(config[config::kL1MergeLimit]),
          config[config::kL1AllocateOnMiss] ? Allocation::OnMiss : Allocation::OnFill, config[kMergesWarps]};
}

std::unique_ptr<WriteBacklog> make_backlog(const config::Config& config) {
  if (!config[config::kL1BuffersWrites] || config[config::kPerfectL1] || config[config::kL1Size] == 0)
    return nullptr;
  return std::make_unique<WriteBacklog>(whole_ticks(config[config::kL2Latency]));
}

CacheShape constant_shape(const config::Config& config) {
  return {static_cast<uint64_t>(config[config::kConstantSize]),
          static_cast<uint32_t>(config[config::kConstantWays])};
}

}  // namespace

LoadStoreUnit::LoadStoreUnit(const PolicySetup& setup, WarpPort& warps, CrossbarPort& port, Cycle& free_at)
    : warps_(warps),
      port_(port),
      free_at_(free_at),
      pass_cycles_(divide_up(kLanes, static_cast<uint64_t>(setup.config[config::kLoadStoreUnits]))),
      shared_latency_(whole_ticks(setup.config[config::kSharedLatency])),
      l1_latency_(whole_ticks(setup.config[config::kL1Latency])),
      constant_latency_(whole_ticks(setup.config[config::kConstantLatency])),
      replay_latency_(whole_ticks(setup.config[config::kReplayLatency])),
      store_interval_(whole_ticks(setup.config[config::kStoreInterval])),
      deferred_(replay_latency_),
      loads_per_warp_(static_cast<unsigned>(setup.config[config::kLoadsPerWarp])),
      perfect_l1_(setup.config[config::kPerfectL1]),
      replays_misses_(setup.config[config::kL1MissReplay] && setup.config[config::kMemoryStage] == 0),
      l1_(setup, l1_shape(setup.config), l1_misses(setup.config), port, Client::L1),
      constant_(setup, constant_shape(setup.config),
                static_cast<uint32_t>(setup.config[config::kConstantMshrs]), port, Client::Constant),
      site_(*setup.site),
      backlog_(make_backlog(setup.config)),
      check_(setup.config, l1_, constant_, port, backlog_.get()),
      bypass_name_(kL1Bypass.chosen(setup.config)),
      prefetcher_name_(kL1Prefetcher.chosen(setup.config)) {
  PassHandler& unit = *this;
  if (const auto depth = static_cast<size_t>(setup.config[config::kMemoryStage]); depth != 0)
    stage_ = std::make_unique<MemoryStage>(unit, depth, pass_cycles_, free_at);
  make_l1_policies(setup);
  checked_ = stage_ || controlled_ || check_.is_needed() || !l1_.line_size().is_default();
  has_plain_loads_ = !checked_ && !perfect_l1_ && !bypass_ && !prefetcher_;
}

LoadStoreUnit::~LoadStoreUnit() = default;

void LoadStoreUnit::make_l1_policies(const PolicySetup& setup) {
  deferred_.resize(l1_.positions());
  if (setup.config[kL1Bypass] != kNoBypass) bypass_ = kL1Bypass.make(setup);
  if (setup.config[kL1Prefetcher] != kNoPrefetcher) prefetcher_ = kL1Prefetcher.make(setup);
  if (setup.config[kL1Controller] == kNoController) return;
  PassHandler& unit = *this;
  controlled_ = std::make_unique<ControlledL1>(setup, ControlledL1::Neighbours{unit, l1_, check_, warps_},
                                               pass_cycles_);
}

void LoadStoreUnit::rebuild_l1(const PolicySetup& setup) {
  controlled_.reset();
  l1_.reshape(setup, l1_shape(setup.config));
  make_l1_policies(setup);
}

void LoadStoreUnit::clear_caches() {
  l1_.clear();
  constant_.clear();
  if (controlled_) controlled_->cleared();
}

// Before each of a plan's turns. The first makes the record of a load.
template <LoadStoreUnit::Route kRoute>
[[gnu::always_inline]] inline Requester LoadStoreUnit::begin(unsigned warp, Plan& plan,
                                                             const PlanQueue& queue, Cycle now) {
  const Task task = kRoute == Route::PlainLoad ? Task::CachedLoad : plan.task;
  Requester reader = warps_.requester(warp);
  reader.origin.pc = plan.op->pc;
  reader.origin.cause = cause_of(task);
  reader.origin.lines = static_cast<uint8_t>(plan.passes);
  if (plan.load == kNoId && (task <= Task::ConstantLoad || plan.op->op->dst_count != 0)) {
    plan.load = loads_.add({.op = plan.op,
                            .latency = task == Task::ConstantLoad ? constant_latency_ : l1_latency_,
                            .warp = static_cast<uint8_t>(warp)});
    if (kRoute != Route::PlainLoad && bypass_ && task == Task::CachedLoad)
      ask_bypass(plan, queue, reader, now);
  }
  return reader;
}

void LoadStoreUnit::ask_bypass(Plan& plan, const PlanQueue& queue, const Requester& reader, Cycle now) {
  if (!blaming(bypass_name_, [&] { return bypass_->bypasses(load_event(reader.origin, now)); })) return;
  plan.task = Task::DirectLoad;
  for (uint32_t index = plan.next; index < plan.end; ++index)
    uncount_unused_sectors(queue.transactions[index], l1_.line_size(), reader.counters());
}

template <LoadStoreUnit::Route kRoute>
[[gnu::always_inline]] inline AccessResult LoadStoreUnit::make_pass(const Plan& plan, const Requester& reader,
                                                                    Counters& counters,
                                                                    const Transaction& transaction,
                                                                    Cycle now) {
  if (kRoute == Route::Checked) return try_pass({plan, reader, transaction}, now);
  AccessResult result = Hit;
  if (kRoute == Route::PlainLoad) {
    const uint32_t set = l1_.first_way_for(transaction.line);
    result = l1_.read(transaction.line, set, reader, plan.load, now);
    if (!is_blocked(result)) count_read(plan, reader, counters, result, set);
  } else {
    result = pass(plan, reader, transaction, Allocation::Default, now);
  }
  if (is_blocked(result)) count_failures(result, 1, counters);
  return result;
}

LoadStoreUnit::Outcome LoadStoreUnit::issue_shared(unsigned warp, const Plan& plan, PlanQueue& queue,
                                                   Cycle now) {
  Counters& counters = warps_.requester(warp).on_sm->counters_of(plan.op->pc);
  const Cycle replayed = now + plan.replay_cycles;
  const Cycle last_pass = std::max(occupy(plan.passes, counters, now), replayed);
  warps_.set_result(warp, *plan.op, ready_at(last_pass + shared_latency_, Wait::OnChipLoad));
  const Outcome outcome{ready_at(replayed, Wait::Replay), plan.replay_slots};
  queue.pop();
  return outcome;
}

template <LoadStoreUnit::Route kRoute>
LoadStoreUnit::Outcome LoadStoreUnit::issue_by(unsigned warp, Plan& plan, PlanQueue& queue, Cycle now) {
  const Requester reader = begin<kRoute>(warp, plan, queue, now);
  plan.begun = true;
  if (kRoute == Route::Checked && stage_) {
    enter_stage(plan, queue, reader, now);
    return {};
  }
  const auto replayed = [&] { return ready_at(now + replay_latency_, Wait::Replay); };
  Counters& counters = reader.counters();
  unsigned left = plan.passes_per_issue;
  do {
    const Cycle time = occupy(1, counters, now);
    const Transaction& transaction = queue.transactions[plan.next];
    if (const AccessResult result = make_pass<kRoute>(plan, reader, counters, transaction, time);
        is_blocked(result)) {
      defer(plan, warp, transaction, result, now);
      return {.busy_until = replayed(), .replays = true};
    }
    if (++plan.next == plan.end) {
      if (plan.load != kNoId) finish(plan, warp, time);
      if (kRoute != Route::PlainLoad && plan.task == Task::Store)
        warps_.hold_next_store(warp, now + store_interval_);
      queue.pop();
      return {};
    }
  } while (--left != 0);
  const bool has_followers = plan.op->reach != 0 && &plan != &queue.plans.back();
  return {replayed(), has_followers ? replay_followers<kRoute>(warp, queue, now) : 0, true};
}

// Gives a turn to each load that is in the loop behind the warp's first, and returns how many there were. The
// simulator issues a warp's ops in order, so each keeps its last pass, and its translation, for its own
// issue.
template <LoadStoreUnit::Route kRoute>
unsigned LoadStoreUnit::replay_followers(unsigned warp, PlanQueue& queue, Cycle now) {
  unsigned turns = 0;
  const DecodedOp& first = *queue.next_op();
  for (Plan& plan : queue.in_loop(traffic_[warp].loads == 0 ? first.reach : first.sure_reach).subspan(1)) {
    if (traffic_[warp].loads + turns + 1 >= loads_per_warp_) break;
    if (plan.end - plan.next <= plan.passes_per_issue) continue;
    ++turns;
    const bool is_plain = kRoute == Route::PlainLoad && plan.task == Task::CachedLoad;
    if (!(is_plain ? follow<Route::PlainLoad>(warp, plan, queue, now)
                   : follow<std::max(kRoute, Route::Direct)>(warp, plan, queue, now)))
      break;
  }
  return turns;
}

// One turn of such a load. False if a pass is blocked.
template <LoadStoreUnit::Route kRoute>
bool LoadStoreUnit::follow(unsigned warp, Plan& plan, const PlanQueue& queue, Cycle now) {
  const Requester reader = begin<kRoute>(warp, plan, queue, now);
  Counters& counters = reader.counters();
  ++counters[Replays];
  for (unsigned left = plan.passes_per_issue; left != 0; --left, ++plan.next) {
    const Cycle time = occupy(1, counters, now);
    if (is_blocked(make_pass<kRoute>(plan, reader, counters, queue.transactions[plan.next], time)))
      return false;
  }
  return true;
}

void LoadStoreUnit::enter_stage(Plan& plan, PlanQueue& queue, const Requester& reader, Cycle now) {
  stage_->enter(plan, reader, std::span(queue.transactions).subspan(plan.next, plan.passes), now);
  if (plan.load != kNoId) finish(plan, reader.origin.warp, now);
  if (plan.task == Task::Store) warps_.hold_next_store(reader.origin.warp, now + store_interval_);
  queue.pop();
}

inline LoadStoreUnit::Need LoadStoreUnit::need_of(Task task, AccessResult result) const {
  if (result == Busy) return kController;
  if (result == NoWay) return kWay;
  if (result == MergeLimit) return kItsLine;
  if (task == Task::CachedLoad || task == Task::PrivateLoad) return l1_.can_miss() ? kChange : kL1Mshr;
  if (task == Task::ConstantLoad) return kConstantMshr;
  if (task == Task::DirectLoad || task == Task::Prefetch) return port_.has_credit() ? kChange : kCredit;
  return port_.has_write_credit() ? kChange : kWriteCredit;
}

void LoadStoreUnit::defer(const Plan& plan, unsigned warp, Transaction transaction, AccessResult result,
                          Cycle now) {
  const Need need = need_of(plan.task, result);
  deferred_.defer(warp, need, now);
  if (need != kWay && need != kItsLine) return;
  if (checked_) transaction.words &= ~served_words(plan, warp);
  const Line line = l1_.line_size().line_of(transaction);
  deferred_.wait_at(warp, l1_.first_way_for(line), line);
}

[[gnu::always_inline]] inline AccessResult LoadStoreUnit::pass(const Plan& plan, const Requester& reader,
                                                               Transaction transaction, Allocation allocation,
                                                               Cycle now) {
  if (plan.task == Task::CachedLoad || plan.task == Task::PrivateLoad)
    return read_l1(plan, reader, l1_.line_size().line_of(transaction), allocation, now);
  if (is_global_write(plan.task)) return write_through(plan, reader, transaction, now);
  if (plan.task == Task::ConstantLoad) return read_constant(plan, reader, transaction.line, now);
  if (plan.task == Task::PrivateStore) {
    if (!port_.has_write_credit()) return MissQueueFull;  // for the line that it may evict
    if (!perfect_l1_ && l1_.probe_write(l1_.line_size().line_of(transaction)) == NoWay) return NoWay;
    ++reader.counters()[L1LocalStores];
    if (!perfect_l1_ && !l1_.write(transaction, reader, now)) return Miss;
    ++reader.counters()[L1LocalStoreHits];
    return Hit;
  }
  if (!port_.has_credit()) return MissQueueFull;
  if (plan.task == Task::DirectLoad) {
    ++reader.counters()[L1Bypasses];
    ++loads_[plan.load].unanswered;
    port_.read(transaction, reader, Client::DirectLoad, plan.load, now);
  } else if (plan.op->op->cache == isa::CacheHint::Global || !l1_.exists()) {
    port_.read(transaction, reader, Client::Nobody, 0, now);
  } else if (l1_.prefetch(l1_.line_size().line_of(transaction), reader, now)) {
    ++reader.counters()[L1Prefetches];
  }
  return PassedOn;
}

// After a read of the L1 that was not blocked.
[[gnu::always_inline]] inline void LoadStoreUnit::count_read(const Plan& plan, const Requester& reader,
                                                             Counters& counters, AccessResult lookup,
                                                             uint32_t set) {
  ++counters[L1Loads];
  ++counters[lookup == Miss ? L1LoadMisses : L1LoadHits];
  if (lookup == Hit) return;
  ++loads_[plan.load].unanswered;
  if (lookup == InFlight) {
    ++counters[L1LoadsInFlight];
    return;
  }
  if (l1_.is_all_reserved(set)) deferred_.last_way_taken(set);
  if (!reader.on_sm->profile.empty()) ++reader.on_sm->profile[plan.op->pc].l1_misses;
}

[[gnu::always_inline]] inline AccessResult LoadStoreUnit::read_l1(const Plan& plan, const Requester& reader,
                                                                  Line line, Allocation allocation,
                                                                  Cycle now) {
  const uint32_t set = l1_.first_way_for(line);
  const AccessResult lookup = perfect_l1_ ? Hit : l1_.read(line, set, reader, plan.load, now, allocation);
  if (is_blocked(lookup)) return lookup;
  Counters& counters = reader.counters();
  count_read(plan, reader, counters, lookup, set);
  const bool hit = lookup != Miss;
  if (plan.task == Task::PrivateLoad) {
    ++counters[L1LocalLoads];
    counters[L1LocalLoadHits] += hit ? 1 : 0;
  } else if (prefetcher_) [[unlikely]] {
    ask_prefetcher(reader, line, hit, now);
  }
  return lookup;
}

void LoadStoreUnit::ask_prefetcher(const Requester& reader, Line line, bool hit, Cycle now) {
  const std::optional<Line> ahead = blaming(
      prefetcher_name_, [&] { return prefetcher_->looked_up(load_event(reader.origin, now), line, hit); });
  const Line global_lines = l1_.line_size().line_of({kPrivateLines, kAllWords});
  if (ahead && !perfect_l1_ && l1_.prefetch(*ahead % global_lines, reader, now))
    ++reader.counters()[L1Prefetches];
}

AccessResult LoadStoreUnit::read_constant(const Plan& plan, const Requester& reader, Line line, Cycle now) {
  const AccessResult lookup = constant_.read(line, constant_.first_way_for(line), reader, plan.load, now);
  if (is_blocked(lookup)) return lookup;
  ++reader.counters()[lookup == Miss ? ConstantMisses : ConstantHits];
  loads_[plan.load].unanswered += lookup != Hit ? 1 : 0;
  return lookup;
}

AccessResult LoadStoreUnit::write_through(const Plan& plan, const Requester& reader, Transaction transaction,
                                          Cycle now) {
  if (!port_.has_write_credit()) return MissQueueFull;
  const bool buffered = check_.buffers_write(now);
  const LineSize& size = l1_.line_size();
  const Line line = size.line_of(transaction);
  const uint32_t set = buffered ? l1_.first_way_for(line) : 0;
  if (buffered && l1_.is_all_reserved(set)) return NoWay;
  if (size.is_default()) [[likely]] {
    l1_.evict(line);
  } else {
    size.for_each_piece(transaction, [&](Transaction piece) { l1_.evict(size.line_of(piece)); });
  }
  if (buffered) {
    ++reader.counters()[L1BufferedWrites];
    l1_.buffer_write(line, set, reader, now);
    if (l1_.is_all_reserved(set)) deferred_.last_way_taken(set);
  }
  if (backlog_) backlog_->sent(now);
  await_acknowledgement(reader.origin.warp);
  if (plan.task == Task::Store) {
    port_.write(transaction, reader, Client::Store, reader.origin.warp, now);
    return PassedOn;
  }
  ++reader.counters()[GlobalAtomicTransactions];
  if (plan.load == kNoId) {
    port_.atomic(transaction, reader, Client::Store, reader.origin.warp, now);
  } else {
    ++loads_[plan.load].unanswered;
    port_.atomic(transaction, reader, Client::Atomic, plan.load, now);
  }
  return PassedOn;
}

// The last pass of an instruction that has a result.
inline void LoadStoreUnit::finish(const Plan& plan, unsigned warp, Cycle now) {
  Load& load = loads_[plan.load];
  load.in_unit = false;
  load.ready = std::max(load.ready, ready_at(now + load.latency, Wait::OnChipLoad));
  if (load.unanswered == 0) return warps_.set_result(warp, *plan.op, loads_.take(plan.load).ready);
  warps_.await_result(warp, *plan.op, Wait::Memory);
  if (++traffic_[warp].loads >= loads_per_warp_) warps_.reach_limit(warp, Limit::LoadQueue);
}

AccessResult LoadStoreUnit::make_checked_pass(const Pass& checked, Transaction transaction,
                                              Allocation allocation, Cycle now) {
  return pass(checked.plan, checked.requester, transaction, allocation, now);
}

template LoadStoreUnit::Outcome LoadStoreUnit::issue_by<LoadStoreUnit::Route::PlainLoad>(unsigned, Plan&,
                                                                                         PlanQueue&, Cycle);
template LoadStoreUnit::Outcome LoadStoreUnit::issue_by<LoadStoreUnit::Route::Direct>(unsigned, Plan&,
                                                                                      PlanQueue&, Cycle);
template LoadStoreUnit::Outcome LoadStoreUnit::issue_by<LoadStoreUnit::Route::Checked>(unsigned, Plan&,
                                                                                       PlanQueue&, Cycle);

}  // namespace fermisim::sim
