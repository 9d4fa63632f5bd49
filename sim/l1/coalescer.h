// Turns a warp's addresses into the transactions that the load/store units pass to a cache, one a pass.
#pragma once

#include <array>
#include <span>

#include "isa/exec/sm_context.h"
#include "sim/l1/distinct_keys.h"
#include "sim/network/crossbar_port.h"

namespace fermisim::sim {

// 64-bit accesses go by half warp, and 128-bit accesses by quarter warp.
constexpr unsigned lane_groups(unsigned bytes) { return std::max(bytes / kWordBytes, 1U); }

// Calls visit(lanes) for each group that has any.
template <typename Visit>
void for_each_lane_group(const isa::Access& access, Visit visit) {
  const unsigned size = kLanes / lane_groups(access.bytes);
  for (unsigned first = 0; first < kLanes; first += size) {
    const isa::LaneMask lanes = access.lanes & (isa::kAllLanes >> (kLanes - size) << first);
    if (lanes != 0) visit(lanes);
  }
}

class Coalescer {
 public:
  // One for each line that a group of lanes touches.
  void coalesce_global(const isa::Access& access);
  // Likewise, and counts the lanes that share a word.
  void coalesce_atomic(const isa::Access& access);
  // Private memory is interleaved: the same word of all 32 lanes makes one line, counted from `first_line`.
  void coalesce_private(const isa::Access& access, Line first_line);
  // The constant cache serves one address at a time, and at most eight bytes.
  void serialise_constant(const isa::Access& access);

  unsigned count() const { return count_; }
  std::span<const Transaction> transactions() const { return {transactions_.data(), count_}; }
  unsigned sectors() const;

 private:
  void add_range(uint32_t first, uint32_t bytes);
  void add_halves(const isa::Access& access);
  void add_groups(const isa::Access& access);
  void add_lanes(const isa::Access& access, isa::LaneMask lanes);

  unsigned count_ = 0;
  std::array<Transaction, 4 * kLanes> transactions_{};
  DistinctKeys keys_;
};

}  // namespace fermisim::sim
