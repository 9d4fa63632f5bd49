// Whole-row primitives: the only code that knows the host's vector instructions. Everything else in this
// folder is a loop over 32 lanes, which the compiler vectorises for the level being built.
#pragma once

#include <cstddef>
#include <cstring>
#include <utility>

#ifdef __AVX2__
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

#include "isa/exec/warp.h"

// Rows stay in vector registers only if the functions that pass them are inlined.
#define FERMISIM_INLINE [[gnu::always_inline]] inline

namespace fermisim::isa::FERMISIM_VECTOR_LEVEL {

#if defined(__AVX512F__)
inline constexpr unsigned kPartLanes = 16;
#elif defined(__AVX2__)
inline constexpr unsigned kPartLanes = 8;
#else
inline constexpr unsigned kPartLanes = 4;
#endif
inline constexpr unsigned kParts = kWarpSize / kPartLanes;

// As much of a row as one host register holds.
using Part [[gnu::vector_size(4 * kPartLanes), gnu::may_alias]] = uint32_t;

FERMISIM_INLINE const Part& part(const Row& row, unsigned i) {
  return reinterpret_cast<const Part*>(&row)[i];
}
FERMISIM_INLINE Part& part(Row& row, unsigned i) { return reinterpret_cast<Part*>(&row)[i]; }

template <typename T>
FERMISIM_INLINE T load_from(const std::byte* host) {
  T value;
  std::memcpy(&value, host, sizeof value);
  return value;
}

template <typename T>
FERMISIM_INLINE void store_to(std::byte* host, T value) {
  std::memcpy(host, &value, sizeof value);
}

// The row whose lane i is value(i).
template <typename Value>
FERMISIM_INLINE Row tabulate(Value value) {
  Row row;
  for (size_t i = 0; i < kWarpSize; ++i) row.lane[i] = value(i);
  return row;
}

inline constexpr Row kLaneNumbers{{0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                   16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31}};

// A bit for each lane whose top bit is set.
FERMISIM_INLINE LaneMask signs(Part value) {
#if defined(__AVX512F__)
  return _mm512_movepi32_mask(__m512i(value));
#elif defined(__AVX2__)
  return _mm256_movemask_ps(__m256(value));
#elif defined(__SSE2__)
  return _mm_movemask_ps(__m128(value));
#else
  const Part bits = value >> 31 << Part{0, 1, 2, 3};
  return bits[0] | bits[1] | bits[2] | bits[3];
#endif
}

FERMISIM_INLINE bool any(Part value) {
#if defined(__AVX512F__)
  return _mm512_test_epi32_mask(__m512i(value), __m512i(value)) != 0;
#elif defined(__AVX2__)
  return _mm256_testz_si256(__m256i(value), __m256i(value)) == 0;
#else
  return (value[0] | value[1] | value[2] | value[3]) != 0;
#endif
}

// A bit for each lane of a part in which the comparison holds.
FERMISIM_INLINE LaneMask equal_lanes(Part a, Part b) {
#if defined(__AVX512F__)
  return _mm512_cmpeq_epu32_mask(__m512i(a), __m512i(b));
#else
  return signs(Part(a == b));
#endif
}

template <bool kSigned>
FERMISIM_INLINE LaneMask greater_lanes(Part a, Part b) {
#if defined(__AVX512F__)
  return kSigned ? _mm512_cmpgt_epi32_mask(__m512i(a), __m512i(b))
                 : _mm512_cmpgt_epu32_mask(__m512i(a), __m512i(b));
#else
  using Signed [[gnu::vector_size(sizeof(Part))]] = int32_t;
  return signs(kSigned ? Part(Signed(a) > Signed(b)) : Part(a > b));
#endif
}

// Each lane takes the word of the lane before it, and the first takes the last of `below`.
FERMISIM_INLINE Part shifted_up(Part words, Part below) {
  return [&]<size_t... n>(std::index_sequence<n...>) {
    return __builtin_shufflevector(below, words, (kPartLanes - 1 + n)...);
  }(std::make_index_sequence<kPartLanes>{});
}

FERMISIM_INLINE Part larger(Part a, Part b) { return a > b ? a : b; }

FERMISIM_INLINE Part smaller(Part a, Part b) { return a < b ? a : b; }

// The high words of the 64-bit products.
template <bool kSigned>
FERMISIM_INLINE Part high_products(Part a, Part b) {
  using Pairs [[gnu::vector_size(sizeof(Part))]] = uint64_t;
  const auto of_low_words = [](Pairs x, Pairs y) {
#if defined(__AVX512F__)
    return Pairs(kSigned ? _mm512_maskz_mul_epi32(0xff, __m512i(x), __m512i(y))
                         : _mm512_maskz_mul_epu32(0xff, __m512i(x), __m512i(y)));
#elif defined(__AVX2__)
    return Pairs(kSigned ? _mm256_mul_epi32(__m256i(x), __m256i(y))
                         : _mm256_mul_epu32(__m256i(x), __m256i(y)));
#else
    const auto extend = [](uint64_t word) -> uint64_t {
      return kSigned ? int64_t{static_cast<int32_t>(word)} : int64_t{static_cast<uint32_t>(word)};
    };
    return Pairs{extend(x[0]) * extend(y[0]), extend(x[1]) * extend(y[1])};
#endif
  };
  const Pairs even = of_low_words(Pairs(a), Pairs(b)), odd = of_low_words(Pairs(a) >> 32, Pairs(b) >> 32);
  return Part(even >> 32 | odd >> 32 << 32);
}

// Part i of a row that is `chosen` in the lanes of the mask, and `other` elsewhere.
FERMISIM_INLINE Part blend(LaneMask lanes, unsigned i, Part chosen, Part other) {
  lanes >>= i * kPartLanes;
#if defined(__AVX512F__)
  return Part(_mm512_mask_blend_epi32(static_cast<__mmask16>(lanes), __m512i(other), __m512i(chosen)));
#else
  return (((Part{} + 1) << part(kLaneNumbers, 0)) & lanes) != 0 ? chosen : other;
#endif
}

FERMISIM_INLINE LaneMask signs(const Row& row) {
  LaneMask lanes = 0;
  for (unsigned i = 0; i < kParts; ++i) lanes |= signs(part(row, i)) << (i * kPartLanes);
  return lanes;
}

template <typename Test>
FERMISIM_INLINE LaneMask lanes_where(Test test) {
  return signs(tabulate([&](size_t i) { return test(i) ? ~0u : 0u; }));
}

// For a row of floats.
FERMISIM_INLINE bool has_nan(const Row& row) {
#if defined(__AVX512F__)
  return _mm512_cmpunord_ps_mask(__m512(part(row, 0)), __m512(part(row, 1))) != 0;
#else
  using Floats [[gnu::vector_size(sizeof(Part))]] = float;
  Part nans{};
  for (unsigned i = 0; i < kParts; ++i) nans |= Part(Floats(part(row, i)) != Floats(part(row, i)));
  return signs(nans) != 0;
#endif
}

// 1 in the lanes of the mask, 0 in the others.
FERMISIM_INLINE Row ones_in(LaneMask lanes) {
  Row row;
  for (unsigned i = 0; i < kParts; ++i) part(row, i) = blend(lanes, i, Part{} + 1, Part{});
  return row;
}

FERMISIM_INLINE void assign(Row& row, const Row& value, LaneMask lanes = kAllLanes) {
  if (lanes == kAllLanes) [[likely]] {
    for (unsigned i = 0; i < kParts; ++i) part(row, i) = part(value, i);
  } else {
    for (unsigned i = 0; i < kParts; ++i) part(row, i) = blend(lanes, i, part(value, i), part(row, i));
  }
}

// How many adjacent words one permute chooses from. It is several times quicker than a gather.
#if defined(__AVX512F__)
inline constexpr uint32_t kNearWords = 32;
#elif defined(__AVX2__)
inline constexpr uint32_t kNearWords = 8;
#else
inline constexpr uint32_t kNearWords = 1;
#endif

FERMISIM_INLINE Part permute(Part words, Part index) {
#if defined(__AVX512F__)
  return Part(_mm512_maskz_permutexvar_epi32(0xffff, __m512i(index), __m512i(words)));
#elif defined(__AVX2__)
  return Part(_mm256_permutevar8x32_epi32(__m256i(words), __m256i(index)));
#else
  return Part{words[index[0]], words[index[1]], words[index[2]], words[index[3]]};
#endif
}

// The words with these numbers, which are below kNearWords, counted from `first`.
FERMISIM_INLINE Part pick(const std::byte* first, [[maybe_unused]] Part index) {
#if defined(__AVX512F__)
  return Part(_mm512_permutex2var_epi32(_mm512_loadu_si512(first), __m512i(index),
                                        _mm512_loadu_si512(first + sizeof(Part))));
#elif defined(__AVX2__)
  return permute(load_from<Part>(first), index);
#else
  return Part{} + load_from<uint32_t>(first);
#endif
}

// The words at these byte offsets, which are multiples of 4 below 2 GiB.
FERMISIM_INLINE Part gather(const std::byte* base, Part offsets) {
  // One vector's worth, so that a row of a tile touches no cache line beyond its own.
  const Part index = (offsets - offsets[0]) >> 2;
  if (kNearWords > 1 && !any(index & ~(kPartLanes - 1)))
    return permute(load_from<Part>(base + offsets[0]), index);
#if defined(__AVX512F__)
  return Part(_mm512_mask_i32gather_epi32(__m512i{}, 0xffff, __m512i(offsets), base, 1));
#elif defined(__AVX2__)
  return Part(_mm256_i32gather_epi32(reinterpret_cast<const int*>(base), __m256i(offsets), 1));
#else
  const auto word = [&](unsigned i) { return load_from<uint32_t>(base + offsets[i]); };
  return Part{word(0), word(1), word(2), word(3)};
#endif
}

// Stores the words of `lanes` at these byte offsets. Of lanes with the same offset, the highest wins.
FERMISIM_INLINE void scatter(std::byte* base, const Row& offsets, const Row& words, LaneMask lanes) {
  constexpr LaneMask kPartMask = (1u << kPartLanes) - 1;
  for (unsigned i = 0; i < kParts; ++i) {
    const LaneMask mine = lanes & (kPartMask << (i * kPartLanes));
    if (mine == 0) continue;
    const unsigned first = std::countr_zero(mine);
    const Part adjacent = (part(kLaneNumbers, i) - first) * 4 + offsets.lane[first];
    if (!any(blend(mine, i, part(offsets, i) ^ adjacent, Part{}))) {
      std::byte* start = base + offsets.lane[first] - 4 * (first % kPartLanes);
      if (mine >> (i * kPartLanes) == kPartMask) {
        store_to(start, part(words, i));
        continue;
      }
#if defined(__AVX512F__)
      _mm512_mask_storeu_epi32(start, static_cast<__mmask16>(mine >> (i * kPartLanes)),
                               __m512i(part(words, i)));
      continue;
#endif
    }
    for_each_lane(mine, [&](unsigned lane) { store_to(base + offsets.lane[lane], words.lane[lane]); });
  }
}

}  // namespace fermisim::isa::FERMISIM_VECTOR_LEVEL
