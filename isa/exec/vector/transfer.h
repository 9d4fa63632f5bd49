// Moves a warp's data between rows and host memory, at addresses that have been checked. `bytes` repeats
// Access::bytes, so that handlers for one width can pass a constant.
#pragma once

#include <algorithm>

#include "isa/exec/device_memory.h"
#include "isa/exec/sm_context.h"
#include "isa/exec/vector/rows.h"

namespace fermisim::isa::FERMISIM_VECTOR_LEVEL {

constexpr unsigned words_in(unsigned bytes) { return (bytes + 3) / 4; }

// Completes an access from its lanes' addresses. False if any is misaligned.
FERMISIM_INLINE bool summarize(Access& access, const Row& given, LaneMask lanes, unsigned bytes) {
  Row address;
  assign(address, given);
  uint32_t first = part(address, 0)[0];
  uint32_t last = part(address, kParts - 1)[kPartLanes - 1];
  if (lanes != kAllLanes) {
    assign(access.address, address);
    first = access.address.lane[__builtin_ctz(lanes)];
    last = access.address.lane[kWarpSize - 1 - __builtin_clz(lanes)];
    for (unsigned i = 0; i < kParts; ++i)
      part(address, i) = blend(lanes, i, part(address, i), Part{} + first);
  }
  assign(access.address, address);
  access.lanes = lanes;
  access.bytes = static_cast<uint8_t>(bytes);
  access.low = first;
  access.high = last;
  if (uint64_t{first} + (kWarpSize - 1) * bytes == last) {
    Part off_sequence{};
    for (unsigned i = 0; i < kParts; ++i)
      off_sequence |= part(address, i) ^ (part(kLaneNumbers, i) * bytes + first);
    access.contiguous = !any(off_sequence);
    if (access.contiguous) return (first & (bytes - 1)) == 0;
  }
  access.contiguous = false;

  // In regular patterns the first and last lanes are the extremes, which saves searching for them.
  const Part span = Part{} + (last - first);
  Part farthest = span;
  Part misaligned{};
  for (unsigned i = 0; i < kParts; ++i) {
    farthest = larger(farthest, part(address, i) - first);
    misaligned |= part(address, i) & (bytes - 1);
  }
  if (first <= last && !any((farthest ^ span) | misaligned)) [[likely]]
    return true;
  uint32_t low = ~0u;
  uint32_t high = 0;
  for (const uint32_t value : access.address.lane) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  access.low = low;
  access.high = high;
  return !any(misaligned);
}

// The same for addresses `offset` beyond `base`, but only in the usual case: all are aligned, and lie from
// that of the first lane to that of the last. Otherwise it gives false, and leaves the access alone.
template <unsigned kBytes>
FERMISIM_INLINE bool summarize_ordered(Access& access, const Row& base, uint32_t offset, LaneMask lanes) {
  const uint32_t origin = base.lane[std::countr_zero(lanes)];
  const uint32_t span = base.lane[kWarpSize - 1 - std::countl_zero(lanes)] - origin;
  const uint32_t low = origin + offset, high = low + span;
  // A rotation makes a misaligned distance larger than any other.
  constexpr unsigned kShift = std::countr_zero(kBytes);
  Row distance;
  Part farthest{};
  for (unsigned i = 0; i < kParts; ++i) {
    const Part bytes = part(distance, i) = blend(lanes, i, part(base, i) - origin, Part{});
    const Part rotated = bytes >> kShift | bytes << (32 - kShift) % 32;
    farthest = i == 0 ? rotated : larger(farthest, rotated);
  }
  if (high < low || low % kBytes != 0 || greater_lanes<false>(farthest, Part{} + (span >> kShift)) != 0)
    return false;
  Part off_sequence{};
  for (unsigned i = 0; i < kParts; ++i) {
    part(access.address, i) = part(distance, i) + low;
    off_sequence |= part(distance, i) ^ part(kLaneNumbers, i) * kBytes;
  }
  access.lanes = lanes;
  access.low = low;
  access.high = high;
  access.bytes = kBytes;
  access.contiguous = span == (kWarpSize - 1) * kBytes && !any(off_sequence);
  return true;
}

// The lanes' data at byte `offsets` from `base`, with each further word `word_stride` bytes on.
FERMISIM_INLINE void read_scattered(const std::byte* base, const Row& offsets, unsigned bytes,
                                    size_t word_stride, LaneData& data) {
  for (unsigned i = 0; i < kParts; ++i) {
    if (bytes < 4) {
      const Part word = gather(base, part(offsets, i) & ~3u);
      part(data[0], i) = word >> (part(offsets, i) & 3) * 8 & ((1u << 8 * bytes) - 1);
    } else {
      for (unsigned w = 0; w < bytes / 4; ++w)
        part(data[w], i) = gather(base + w * word_stride, part(offsets, i));
    }
  }
}

FERMISIM_INLINE void write_scattered(std::byte* base, const Row& offsets, LaneMask lanes, unsigned bytes,
                                     size_t word_stride, const LaneData& data) {
  if (bytes == 1) {
    for_each_lane(lanes, [&](unsigned i) { store_to<uint8_t>(base + offsets.lane[i], data[0].lane[i]); });
  } else if (bytes == 2) {
    for_each_lane(lanes, [&](unsigned i) { store_to<uint16_t>(base + offsets.lane[i], data[0].lane[i]); });
  } else {
    for (unsigned w = 0; w < bytes / 4; ++w) scatter(base + w * word_stride, offsets, data[w], lanes);
  }
}

// Calls body(Element{}, count), for lanes that each move `count` elements.
template <typename Body>
FERMISIM_INLINE void with_layout(unsigned bytes, Body body) {
  if (bytes == 1) return body(uint8_t{}, std::integral_constant<size_t, 1>{});
  if (bytes == 2) return body(uint16_t{}, std::integral_constant<size_t, 1>{});
  if (bytes == 8) return body(uint32_t{}, std::integral_constant<size_t, 2>{});
  body(uint32_t{}, std::integral_constant<size_t, 4>{});
}

// From memory in which the address `origin` lies at `base`. Both are multiples of 4.
FERMISIM_INLINE void read_linear(const std::byte* base, uint32_t origin, const Access& access, unsigned bytes,
                                 LaneData& data) {
  const std::byte* start = base + (access.low - origin);
  if (!access.contiguous) {
    if (bytes >= 4 && access.high - access.low + bytes <= 4 * kNearWords) {
      for (unsigned i = 0; i < kParts; ++i) {
        const Part index = (part(access.address, i) - access.low) >> 2;
        for (unsigned w = 0; w < bytes / 4; ++w) part(data[w], i) = pick(start, index + w);
      }
      return;
    }
    Row offsets;
    for (unsigned i = 0; i < kParts; ++i) part(offsets, i) = part(access.address, i) - origin;
    return read_scattered(base, offsets, bytes, 4, data);
  }
  if (bytes == 4) {
    for (unsigned i = 0; i < kParts; ++i) part(data[0], i) = load_from<Part>(start + i * sizeof(Part));
    return;
  }
  with_layout(bytes, [&]<typename Element>(Element, auto count) {
    Element elements[kWarpSize * count];
    std::memcpy(elements, start, sizeof elements);
    for (size_t i = 0; i < kWarpSize; ++i) {
      for (size_t w = 0; w < count; ++w) data[w].lane[i] = elements[i * count + w];
    }
  });
}

FERMISIM_INLINE void write_linear(std::byte* base, uint32_t origin, const Access& access, unsigned bytes,
                                  const LaneData& data) {
  if (!access.contiguous) {
    Row offsets;
    for (unsigned i = 0; i < kParts; ++i) part(offsets, i) = part(access.address, i) - origin;
    return write_scattered(base, offsets, access.lanes, bytes, 4, data);
  }
  std::byte* start = base + (access.low - origin);
  if (bytes == 4) {
    for (unsigned i = 0; i < kParts; ++i) store_to(start + i * sizeof(Part), part(data[0], i));
    return;
  }
  with_layout(bytes, [&]<typename Element>(Element, auto count) {
    Element elements[kWarpSize * count];
    for (size_t i = 0; i < kWarpSize; ++i) {
      for (size_t w = 0; w < count; ++w) elements[i * count + w] = static_cast<Element>(data[w].lane[i]);
    }
    std::memcpy(start, elements, sizeof elements);
  });
}

// Whether all lanes lie between their lowest address and `end`, near enough to each other for a gather.
FERMISIM_INLINE bool ends_by(const Access& access, unsigned bytes, uint32_t end) {
  return uint64_t{access.high} + bytes <= end && access.high - access.low < 0x7fff'fff0;
}

// Device memory, for any width and for lanes in any number of buffers.
void read_device(const DeviceMemory& memory, const Access& access, LaneData& data);
void write_device(const DeviceMemory& memory, const Access& access, const LaneData& data);

}  // namespace fermisim::isa::FERMISIM_VECTOR_LEVEL
