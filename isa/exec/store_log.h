// One SM's global stores and atomics of the current window, in program order. While SMs run, device memory
// does not change, so they may run in any order or at once. A load sees memory overlaid with its own SM's
// log.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "isa/exec/sm_context.h"

namespace fermisim::isa {

class DeviceMemory;
class UndoLog;

class StoreLog {
 public:
  struct Entry {
    Access access;
    uint64_t clock = 0;
    const Op* atomic = nullptr;  // null for a store
    Warp* warp = nullptr;        // takes the atomic's result
    LaneData data;
  };

  bool empty() const { return size_ == 0; }

  // A new store. The caller fills in its rows, in its own vector code: `access.address` and `data`.
  Entry& append(const DeviceMemory& memory, const Access& access, uint64_t clock) {
    if (size_ == entries_.size()) [[unlikely]]
      grow();
    memory_ = &memory;
    low_ = std::min(low_, access.low);
    end_ = std::max(end_, access.high + access.bytes);
    Entry& entry = entries_[size_++];
    entry.access.lanes = access.lanes;
    entry.access.low = access.low;
    entry.access.high = access.high;
    entry.access.bytes = access.bytes;
    entry.access.contiguous = access.contiguous;
    entry.clock = clock;
    entry.atomic = nullptr;
    return entry;
  }

  // Lays the logged stores over what a load read from memory. False if it overlaps a logged atomic.
  [[nodiscard]] bool overlay(const Access& load, LaneData& data) const {
    return !may_overlap(load) || overlay_entries(load, data);
  }
  bool may_overlap(const Access& load) const { return load.low < end_ && load.high + load.bytes > low_; }

  // Before they are applied.
  void keep_overwritten(UndoLog& undo) const;

  // Forgets the entries without applying them.
  void clear() {
    size_ = 0;
    low_ = ~0u;
    end_ = 0;
  }

 private:
  friend void commit(std::span<StoreLog* const> logs);

  void grow();
  bool overlay_entries(const Access& load, LaneData& data) const;

  uint32_t low_ = ~0u;  // bounds on all logged addresses
  uint32_t end_ = 0;
  size_t size_ = 0;  // entries beyond it wait to be reused
  std::vector<Entry> entries_;
  const DeviceMemory* memory_ = nullptr;
};

// Applies the logs in order of (clock, position in `logs`), gives atomics their results, and empties the
// logs. A warp must outlive its logged atomics, and leave their destination registers alone until then.
void commit(std::span<StoreLog* const> logs);

}  // namespace fermisim::isa
