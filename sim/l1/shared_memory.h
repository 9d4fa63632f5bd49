// The banks of shared memory, and the locks that its atomics take.
#pragma once

#include <vector>

#include "sim/l1/coalescer.h"

namespace fermisim::sim {

// Of an access without conflicts.
constexpr unsigned least_shared_passes(unsigned bytes, unsigned quad_passes) {
  return bytes == 16 && quad_passes != 0 ? quad_passes : lane_groups(bytes);
}

class SharedMemory {
 public:
  struct Passes {
    unsigned least = 0;  // that an access of this width takes
    unsigned conflicts = 0;
  };

  explicit SharedMemory(const config::Config& config);

  Passes passes(const isa::Access& access, bool is_load = true) {
    // Words that lie closer together than there are banks cannot conflict.
    if (access.bytes <= kWordBytes && access.high / kWordBytes - access.low / kWordBytes < banks_)
      return {1, 0};
    const unsigned least = least_shared_passes(access.bytes, quad_passes_);
    const bool close = (access.high + access.bytes - 1) / kWordBytes - access.low / kWordBytes < banks_;
    if (!close && access.bytes == 16 && is_load && quad_passes_ == 0) [[unlikely]] {
      return {least, count_split_conflicts(access)};
    }
    return {least, close || (access.contiguous && banks_ >= kLanes) ? 0 : count_conflicts(access)};
  }

  // An atomic is a loop in which each lane tries to take the lock of its word. Returns how many rounds it
  // takes until all have had theirs, behind the lanes of this warp and of others that asked first.
  unsigned lock_rounds(const isa::Access& access, Cycle now);
  Cycle round_latency() const { return round_latency_; }

 private:
  static constexpr size_t kMostRows = 32;

  unsigned count_conflicts(const isa::Access& access);
  unsigned count_split_conflicts(const isa::Access& access);
  unsigned deepest_bank(const isa::Access& access, isa::LaneMask lanes);

  unsigned banks_;
  unsigned quad_passes_;
  Cycle round_latency_;
  Divisor lock_count_;
  std::vector<Cycle> lock_free_;
  DistinctKeys words_;
  std::array<uint8_t, kMostRows * kLanes> wanted_{};  // by word, and all zero between calls
};

}  // namespace fermisim::sim
