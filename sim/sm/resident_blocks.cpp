#include "sim/sm/resident_blocks.h"

#include "config/parameters/card.h"
#include "isa/exec/sm_context.h"

namespace fermisim::sim {

using enum Counter;

ResidentBlocks::ResidentBlocks(const PolicySetup& setup, WarpPool& warps, isa::SmContext& context)
    : site_(*setup.site),
      warps_(warps),
      context_(context),
      places_(static_cast<size_t>(setup.config[config::kMaxBlocks])) {}

// There is one even with `keep_ended`, as the dispatcher has not yet heard of this window's ends.
unsigned ResidentBlocks::free_place(bool keep_ended) const {
  const auto just_freed = [&](unsigned place) {
    return std::ranges::any_of(ended_, [&](const EndedBlock& block) { return block.span.slot == place; });
  };
  unsigned place = 0;
  while (places_[place].on_sm != nullptr || (keep_ended && just_freed(place))) ++place;
  return place;
}

WarpMask ResidentBlocks::start_next(Cycle now, bool keep_ended) {
  const BlockStart start = starts_.front();
  starts_.pop_front();
  next_start_ = starts_.empty() ? kNever : starts_.front().time;
  LoadedKernel& kernel = *start.kernel;
  KernelOnSm& on_sm = kernel.sms[context_.id];
  if (on_sm.ops.empty()) {
    on_sm.ops.resize(kernel.code.ops.size());
    if (kernel.profiled) on_sm.profile.resize(kernel.code.ops.size());
  }
  if (on_sm.resident_blocks++ == 0) on_sm.active_since = now;
  ++on_sm.counters[Blocks];

  // A block keeps its slots until it ends, even those of warps that have left.
  WarpMask free = ~WarpMask{0};
  for (const Place& other : places_) free &= other.on_sm != nullptr ? ~other.slots : ~WarpMask{0};
  const unsigned number = free_place(keep_ended);
  Place& place = places_[number];
  place.block.start(kernel.grid, start.index, context_);
  place.on_sm = &on_sm;
  place.started = now;
  place.registers = start.registers;
  place.slots = 0;
  for (isa::Warp& state : place.block.warps()) {
    const auto warp = static_cast<uint8_t>(lowest(free & ~place.slots));
    place.slots |= warp_bit(warp);
    place.slot_of[state.index] = warp;
    state.slot = warp;
    const Origin origin{.kernel = kernel.id,
                        .block = static_cast<uint32_t>(start.index),
                        .sm = static_cast<uint8_t>(context_.id),
                        .warp = warp};
    warps_.assign(state, number, {&on_sm, origin});
    ++on_sm.counters[Warps];
  }
  warps_.view().live |= place.slots;
  warps_.view().ages.add_block(place.slots);
  site_.tell(Topic::Blocks, &Listener::block_started, {now, kernel.id, start.index, place.slots});
  return place.slots;
}

void ResidentBlocks::retire(unsigned warp, Cycle now) {
  const WarpSlot& slot = warps_[warp];
  Place& place = places_[slot.block];
  KernelOnSm& on_sm = *slot.on_sm;
  WarpView& view = warps_.view();
  const Cycle end = now + kTick;
  on_sm.counters[WarpCycles] += end - place.started;
  on_sm.last_event = std::max(on_sm.last_event, end);
  if ((place.slots & view.live) != 0) return;

  view.ages.remove_block(place.slots);
  place.on_sm = nullptr;
  if (--on_sm.resident_blocks == 0) on_sm.counters[ActiveCycles] += end - on_sm.active_since;
  LoadedKernel& kernel = LoadedKernel::of(on_sm);
  ended_.push_back(
      {&kernel,
       {end - kernel.start, context_.id, on_sm.counters[SlotsIssued], on_sm.counters[SlotsMemoryFull]},
       {place.block.index(), context_.id, slot.block, place.started - kernel.start, end - kernel.start},
       now,
       place.registers});
  site_.tell(Topic::Blocks, &Listener::block_ended, {now, kernel.id, place.block.index(), place.slots});
}

void ResidentBlocks::list(std::vector<const isa::Block*>& blocks) const {
  if (update_) update_();
  for (const Place& place : places_) {
    if (place.on_sm != nullptr) blocks.push_back(&place.block);
  }
}

void ResidentBlocks::count_time_so_far(const KernelOnSm& on_sm, Cycle now, Counters& counters) const {
  if (on_sm.resident_blocks != 0) counters[ActiveCycles] += now - on_sm.active_since;
  for (const Place& place : places_) {
    if (place.on_sm == &on_sm)
      counters[WarpCycles] += std::popcount(place.slots & warps_.view().live) * (now - place.started);
  }
}

void ResidentBlocks::abandon(Cycle now) {
  for_each_bit(warps_.view().live, [&](unsigned warp) {
    KernelOnSm& on_sm = *warps_[warp].on_sm;
    on_sm.counters[WarpCycles] += now - places_[warps_[warp].block].started;
    if (std::exchange(on_sm.resident_blocks, 0) != 0)
      on_sm.counters[ActiveCycles] += now - on_sm.active_since;
  });
}

}  // namespace fermisim::sim
