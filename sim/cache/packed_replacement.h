// The policies `lru` and `bit_plru` for sets of at most 16 ways, with all that a set remembers in one word. A
// TagArray runs these in place of the plain ones in sim/policies/cache/, and a test checks that they agree.
#pragma once

#include "sim/support/units.h"

namespace fermisim::sim {

// Bit w stands for way w of a set.
using WayMask = uint32_t;
inline constexpr uint32_t kMostPackedWays = 16;

// The word lists the ways in four bits each, from the least recently used upwards.
struct PackedLru {
  static uint64_t initial(uint32_t ways) { return 0xfedc'ba98'7654'3210 & ~uint64_t{0} >> (64 - 4 * ways); }

  static void use(uint64_t& order, uint32_t way, uint32_t ways) {
    constexpr uint64_t kOnes = 0x1111'1111'1111'1111;
    const uint64_t differences = order ^ way * kOnes;
    // Its lowest bit is the top bit of the first entry that equals `way`.
    const uint64_t equal = (differences - kOnes) & ~differences & kOnes << 3;
    const uint64_t older = (equal ^ (equal - 1)) >> 4;
    order = (order & older) | (order >> 4 & ~older) | uint64_t{way} << 4 * (ways - 1);
  }

  static uint32_t victim(uint64_t order) { return order & 15; }
  static uint32_t victim_among(uint64_t order, WayMask candidates) {
    while ((candidates >> victim(order) & 1) == 0) order >>= 4;
    return victim(order);
  }
};

// The word is the mask of the ways that have been used since it was last cleared.
struct PackedBitPlru {
  static void use(uint64_t& used, uint32_t way, WayMask all) {
    const uint64_t bit = uint64_t{1} << way;
    const uint64_t kept = -uint64_t{(used | bit) != all};  // a mask, as a branch would be a guess
    used = (used & kept) | bit;
  }

  // A way that is `empty` goes before any other.
  static uint32_t victim_among(uint64_t used, WayMask candidates, WayMask empty) {
    const uint64_t ranked =
        empty | (candidates & ~used) << kMostPackedWays | uint64_t{candidates} << 2 * kMostPackedWays;
    return lowest(ranked) % kMostPackedWays;
  }
};

}  // namespace fermisim::sim
