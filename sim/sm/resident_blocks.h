// The thread blocks of an SM: those that it has been given, those that it holds, and the warp slots of each.
#pragma once

#include <deque>
#include <vector>

#include "sim/sm/block_end.h"
#include "sim/sm/loaded_kernel.h"
#include "sim/sm/warp_pool.h"
#include "sim/support/policy.h"
#include "sim/support/sm_resources.h"

namespace fermisim::sim {

struct BlockStart {
  Cycle time = 0;
  LoadedKernel* kernel = nullptr;
  uint64_t index = 0;
  WarpsBySide registers{};  // the dispatcher's record, which goes back to it
};

struct EndedBlock {
  LoadedKernel* kernel = nullptr;
  BlockEnd end;  // in cycles since the kernel's start, like the span
  BlockSpan span;
  Cycle time = 0;
  WarpsBySide registers{};

  unsigned source() const { return end.sm; }
};

class ResidentBlocks {
 public:
  ResidentBlocks(const PolicySetup& setup, WarpPool& warps, isa::SmContext& context);

  // In order of time. The dispatcher has made sure that it fits.
  void post(const BlockStart& block) {
    starts_.push_back(block);
    next_start_ = starts_.front().time;
  }
  Cycle next_start() const { return next_start_; }
  LoadedKernel& next_kernel() const { return *starts_.front().kernel; }
  // Gives the next block its slots, and returns them. With `keep_ended` it takes no place that was freed in
  // this window, since somebody still refers to the block that was there.
  WarpMask start_next(Cycle now, bool keep_ended);
  // The warp has exited, and nothing of its own is still in flight but stores. Its block may end with it.
  void retire(unsigned warp, Cycle now);

  // Calls visit(slot) for the warps of this warp's block that a barrier has let go since the last call.
  template <typename Visit>
  void for_each_released(unsigned warp, Visit visit) {
    Place& place = places_[warps_[warp].block];
    for_each_bit(place.block.take_released(), [&](unsigned index) { visit(place.slot_of[index]); });
  }

  std::vector<EndedBlock>& ended() { return ended_; }  // in this window
  void list(std::vector<const isa::Block*>& blocks) const;
  // For blocks whose warps do not always show where their threads are.
  void before_listing(std::function<void()> update) { update_ = std::move(update); }
  // A warp's and a block's time is counted as it ends. This adds that of those which have not.
  void count_time_so_far(const KernelOnSm& on_sm, Cycle now, Counters& counters) const;
  // When a run is cut short: counts the time of the warps that are still here.
  void abandon(Cycle now);

 private:
  struct Place {
    isa::Block block;
    KernelOnSm* on_sm = nullptr;  // null while this place is free
    WarpMask slots = 0;
    Cycle started = 0;
    WarpsBySide registers{};
    std::array<uint8_t, kMaxWarpSlots> slot_of{};  // by index in the block
  };

  unsigned free_place(bool keep_ended) const;

  Cycle next_start_ = kNever;
  Site& site_;
  WarpPool& warps_;
  isa::SmContext& context_;
  std::vector<Place> places_;
  std::deque<BlockStart> starts_;
  std::vector<EndedBlock> ended_;
  std::function<void()> update_;
};

}  // namespace fermisim::sim
