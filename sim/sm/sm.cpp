#include "sim/sm/sm.h"

namespace fermisim::sim {

Sm::Sm(const PolicySetup& setup, const AddressMapping& mapping)
    : site_(*setup.site),
      issue_(setup, {blocks_, executor_, load_store_, texture_, code_, translation_},
             [this](Cycle now) { return receive(now); }),
      executor_(setup, issue_.warps()),
      port_(setup.config, mapping, site_.index()),
      load_store_(setup, issue_.results(), port_, issue_.free_at(Pipe::LoadStore)),
      texture_(setup, issue_.results(), port_, issue_.free_at(Pipe::Texture)),
      code_(setup.config, port_),
      translation_(setup, issue_.warps(), port_,
                   [this](unsigned warp, Cycle now) { issue_.translated(warp, now); }),
      blocks_(setup, issue_.warps(), executor_.context()) {}

void Sm::begin_run(std::span<Observer* const> observers, bool watched) {
  issue_.begin_run();
  connect(observers, watched);
}

void Sm::connect(std::span<Observer* const> observers, bool watched) {
  executor_.begin_run(observers, watched);
  if (site_.has_listeners(Topic::Requests)) port_.tell_listeners_at(site_);
  watch(load_store_.l1(), CacheLevel::L1, !observers.empty());
  watch(load_store_.constant_cache(), CacheLevel::Constant, !observers.empty());
  watch(texture_.cache(), CacheLevel::Texture, !observers.empty());
}

template <typename Cache>
void Sm::watch(Cache& cache, CacheLevel level, bool observed) {
  const bool for_scheduler = level == CacheLevel::L1 && issue_.policy().watches_l1();
  if (!for_scheduler && !observed && !site_.has_listeners(Topic::Caches)) return cache.watch({});
  cache.watch([this, level, for_scheduler, observed](CacheEvent event) {
    event.level = level;
    event.unit = site_.index();
    if (for_scheduler) issue_.l1_event(event);
    site_.tell(Topic::Caches, &Listener::cache_event, event);
    if (observed) executor_.watcher()->tell_observers(event);
  });
}

void Sm::rebuild_l1(const PolicySetup& setup, bool observed) {
  load_store_.rebuild_l1(setup);
  watch(load_store_.l1(), CacheLevel::L1, observed);
}

void Sm::run_until(Cycle pause, Window window) {
  try {
    if (window_end_ != window.end) {
      window_end_ = window.end;
      port_.open(window);
      // The other SMs have pushed these records out of the host's cache, and it fetches many at once
      // quickest.
      port_.for_each_arrival([&](const Ticket& ticket) {
        if (ticket.client == Client::L1) load_store_.l1().expect(ticket);
      });
      next_event_ = window.start;
    }
    if (next_event_ < pause && !failure_.error)
      next_event_ = issue_.run({next_event_, pause}, next_arrival(), window.end);
  } catch (...) {
    const KernelOnSm* const on_sm = executor_.executing();
    failure_ = {executor_.context().clock, on_sm != nullptr ? &LoadedKernel::of(*on_sm) : nullptr,
                std::current_exception()};
  }
}

void Sm::add_counts(const KernelOnSm& on_sm, Cycle tick, Counters& counters, std::span<OpCount> ops) {
  issue_.count_slots_until(tick);
  on_sm.add_to(counters, ops);
  blocks_.count_time_so_far(on_sm, tick, counters);
  executor_.watcher()->unissued().take_out(on_sm, counters, ops);
}

// What arrives at this tick: replies, then policies' alarms, and then blocks.
Cycle Sm::receive(Cycle now) {
  while (port_.next_arrival() <= now) {
    const Ticket ticket = port_.receive();
    if (ticket.client == Client::Texture) {
      texture_.receive(ticket, now);
    } else if (ticket.client == Client::Code) {
      issue_.code_arrived(code_.fill(ticket.id), now);
    } else if (ticket.client < Client::PageWalk) {
      if (const WarpMask warp = load_store_.receive(ticket, now); warp != 0)
        issue_.replay_miss(lowest(warp), now);
    } else if (ticket.client == Client::PageWalk) {
      translation_.receive(ticket, now);
    }
  }
  if (site_.next_alarm() <= now) site_.ring_alarms(now);
  load_store_.resume(now);
  if (texture_.is_blocked()) {
    texture_.resume(now);
    issue_.note_busy_pipes();
  }
  if (issue_.warps().has_drained()) issue_.retire_drained_warps(now);
  while (blocks_.next_start() <= now) start_block(now);
  return next_arrival();
}

void Sm::start_block(Cycle now) {
  LoadedKernel& kernel = blocks_.next_kernel();
  KernelOnSm& on_sm = kernel.sms[site_.index()];
  executor_.set_executing(on_sm);
  if (on_sm.ops.empty()) {
    issue_.load_kernel(kernel);
    // These caches are not coherent, so a launch starts without them, unless another kernel is using them.
    if (issue_.warps().view().live == 0) {
      load_store_.clear_caches();
      texture_.cache().clear();
    }
  }
  const IssueWatcher* const watcher = executor_.watcher();
  issue_.start_warps(blocks_.start_next(now, watcher != nullptr && watcher->holds_events()), now);
}

}  // namespace fermisim::sim
