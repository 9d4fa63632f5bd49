// The functions behind the built-in set indices. They lie here so that a TagArray can run them without a
// call.
#pragma once

#include <array>

#include "sim/support/units.h"

namespace fermisim::sim {

inline constexpr uint32_t kMostSetsOnTheChip = 64;

// The L1's hash as measured on a GTX 470 (Nugteren et al., HPCA 2014): bits 0 to 4 of the line's address,
// exclusive-or its bits 6, 7, 8, 10 and 12, and for 64 sets bit 5. The set is this modulo the number of sets.
inline uint32_t fermi_hash(Line line) {
  static constexpr auto kUpper = [] {
    std::array<uint8_t, 128> by_bits_6_to_12{};
    for (unsigned bits = 0; bits < by_bits_6_to_12.size(); ++bits)
      by_bits_6_to_12[bits] =
          static_cast<uint8_t>((bits & 0b111) | (bits >> 1 & 0b1000) | (bits >> 2 & 0b10000));
    return by_bits_6_to_12;
  }();
  return line ^ kUpper[line >> 6 & 127];
}

// Neighbouring lines go to neighbouring sets, starting from one that all the upper bits choose. No stride
// favours a set, and a contiguous range fills the cache evenly.
inline uint32_t hashed_set(Line line, const Divisor& sets) { return (line + scramble(line / sets)) % sets; }

}  // namespace fermisim::sim
