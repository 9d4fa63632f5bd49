// What a functional run can say of a launch's work at little cost: how much there is, and where in the grid.
#pragma once

#include <span>
#include <vector>

#include "isa/exec/lines.h"

namespace fermisim::isa {

// Of some blocks.
struct Work {
  Work& operator+=(const Work& other);

  uint64_t blocks = 0;
  uint64_t warp_instructions = 0;
  uint64_t lines = 0;      // that its accesses to global memory and its textures touched, each time anew
  uint64_t new_lines = 0;  // those that RecentLines did not have
  // Roughly, the issue slots that slow units, conflicts and contention cost beyond one each.
  uint64_t extra_slots = 0;
  uint64_t longest_block = 0;  // in warp instructions
};

// A rough stand-in for a cache of so many lines. It knows reads and writes of a line apart.
class RecentLines {
 public:
  struct Touch {
    uint32_t line : 31;
    uint32_t writes : 1;
  };

  explicit RecentLines(uint32_t lines);
  static uint32_t key_of(uint32_t line, bool writes) { return 2 * line + (writes ? 1 : 0); }
  // How many of these touches are new, taken in turn.
  unsigned touch(std::span<const uint32_t> keys);
  void forget(uint32_t first_line, uint32_t last_line);
  // The new ones in order, since it was last cleared. Only enough to fill the cache are sure to be there.
  std::vector<Touch>& latest() { return latest_; }
  // To another such list.
  void append(Touch touch, std::vector<Touch>& list) const {
    if (list.size() >= 4 * size_t{reach_}) [[unlikely]]
      shorten(list);
    list.push_back(touch);
  }

 private:
  struct Entry {
    uint32_t key = 0;
    uint32_t clock = 0;
  };

  void shorten(std::vector<Touch>& list) const;
  static uint32_t index_of(uint32_t key, unsigned bits) {
    return (key + (key >> bits) * 0x9e37'79b9u) & ((1U << bits) - 1);
  }

  uint32_t reach_;
  uint32_t clock_ = 0;  // counts new lines
  std::vector<Entry> table_;
  unsigned bits_;  // of an index into that. Neighbours lie side by side, for the host's cache
  std::vector<Touch> latest_;
};

// Roughly, how often the access is repeated for its conflicts: in the banks of shared memory, among the
// addresses of constants, or among atomics on one word.
unsigned repeats_of(const Access& access, bool atomic);

struct Survey {
  struct OpCount {
    uint64_t executed = 0;
    uint64_t idle_lanes = 0;
  };

  Work total() const;

  RecentLines& recent;
  uint64_t group_blocks;       // so many consecutive blocks are counted together
  std::vector<Work> groups{};  // the run fills these two
  std::vector<OpCount> ops{};  // by pc
};

}  // namespace fermisim::isa
