// What the load/store unit does with the replies to its requests.
#include "sim/l1/controlled_l1.h"
#include "sim/l1/load_store_unit.h"

namespace fermisim::sim {

using enum Counter;

WarpMask LoadStoreUnit::receive(const Ticket& ticket, Cycle now) {
  if (ticket.client != Client::L1) return receive_other(ticket, now);
  if (!l1_.completes_line(ticket)) return 0;
  const Origin origin = fill_l1(ticket, now);
  if (origin.cause == Cause::Prefetch) return 0;
  return replay_miss(origin.warp, ticket.on_sm->counters_of(ticket.pc), now);
}

[[gnu::noinline]] WarpMask LoadStoreUnit::receive_other(const Ticket& ticket, Cycle now) {
  if (ticket.client == Client::Constant) {
    constant_.fill(ticket, now, [&](uint32_t load) { answer(load, now); });
  } else if (ticket.client == Client::Store) {
    acknowledge_write(ticket.id, now);
  } else {
    const unsigned warp = loads_[ticket.id].warp;
    if (ticket.client == Client::Atomic) acknowledge_write(warp, now);
    answer(ticket.id, now);
    return replay_miss(warp, ticket.on_sm->counters_of(ticket.pc), now);
  }
  return 0;
}

// Returns the origin of the request.
inline Origin LoadStoreUnit::fill_l1(const Ticket& ticket, Cycle now) {
  const LineCache::Arrival arrival = l1_.arrival_of(ticket);
  l1_.fill(ticket, now, [&](uint32_t load) { answer(load, now); });
  deferred_.way_freed(arrival.set, arrival.line);
  if (controlled_) controlled_->filled(arrival.line, {ticket.on_sm, arrival.origin}, now);
  return arrival.origin;
}

// The replay's own time is part of l1.latency, so it only holds up others.
inline WarpMask LoadStoreUnit::replay_miss(unsigned warp, Counters& counters, Cycle now) {
  if (!replays_misses_) return 0;
  ++counters[Replays];
  occupy(1, counters, now);
  return warp_bit(warp);
}

void LoadStoreUnit::acknowledge_write(unsigned warp, Cycle now) {
  acknowledge(warp, now);
  if (!backlog_) return;
  backlog_->acknowledged(now);
  while (l1_.buffered_writes() > backlog_->size(now)) deferred_.way_freed(l1_.drain_write(), kNoLine);
}

void LoadStoreUnit::answer(uint32_t id, Cycle now) {
  Load& load = loads_[id];
  load.ready = std::max(load.ready, ready_at(now + load.latency, Wait::Memory));
  if (--load.unanswered == 0 && !load.in_unit) complete(id, now);
}

void LoadStoreUnit::complete(uint32_t id, Cycle now) {
  const Load load = loads_.take(id);
  warps_.deliver_result(load.warp, *load.op, load.ready, now);
  if (traffic_[load.warp].loads-- == loads_per_warp_)
    warps_.leave_limit(load.warp, WarpPort::Limit::LoadQueue, now);
}

void LoadStoreUnit::acknowledge(unsigned warp, Cycle now) {
  if (--traffic_[warp].stores == 0) warps_.leave_limit(warp, WarpPort::Limit::OwnStores, now);
}

}  // namespace fermisim::sim
