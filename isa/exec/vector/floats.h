// What float handlers share: source modifiers, flushing, saturation, NaNs and rounding modes.
#pragma once

#include <cfenv>
#include <cmath>
#include <limits>

#include "isa/exec/vector/lanewise.h"

namespace fermisim::isa::FERMISIM_VECTOR_LEVEL {

template <typename T>
inline constexpr Bits<T> kSignBit = Bits<T>{1} << (kBits<T> - 1);

// Hosts differ in which operand's NaN they pass on, so every NaN result becomes the one that the chip makes.
FERMISIM_INLINE float canonical(float x) { return x != x ? std::bit_cast<float>(0x7fff'ffffu) : x; }
FERMISIM_INLINE double canonical(double x) {
  return x != x ? std::bit_cast<double>(uint64_t{0xfff8} << 48) : x;
}

// Magnitudes below this become zero: none, unless the op flushes subnormals.
template <typename T>
FERMISIM_INLINE T flush_limit(const Op& op) {
  const bool applies = std::is_same_v<T, float> || op.opcode == Opcode::Mufu;
  return applies && op.has(kFlushToZero) ? std::numeric_limits<T>::min() : 0;
}

template <typename T>
FERMISIM_INLINE T flush(T x, T limit) {
  return std::abs(x) < limit ? std::copysign(T{0}, x) : x;
}

// NaN and -0 become +0.
template <typename T>
FERMISIM_INLINE T saturate(T x) {
  x = x > 0 ? x : 0;
  return x < 1 ? x : 1;
}

// The integer next to x, in the current rounding mode: a sum this large has no bits for a fraction.
template <typename T>
FERMISIM_INLINE T round_to_integer(T x) {
  constexpr T kLarge = 1 / std::numeric_limits<T>::epsilon();
  const T shift = std::copysign(kLarge, x);
  return std::abs(x) < kLarge ? std::copysign(x + shift - shift, x) : x;
}

// A float operand with its modifiers applied, which change only the sign.
template <typename T>
class SignedSource {
 public:
  FERMISIM_INLINE SignedSource(const Op& op, const Warp& warp, unsigned slot) : bits_(op, warp, slot) {
    const uint8_t modifiers = op.src[slot + kSlots<T> - 1].modifiers;
    keep_ = ~((modifiers & kAbsolute) != 0 ? kSignBit<T> : 0);
    flip_ = (modifiers & kNegate) != 0 ? kSignBit<T> : 0;
  }

  FERMISIM_INLINE T operator[](size_t i) const { return modify(bits_[i]); }
  FERMISIM_INLINE T in_pair(size_t pair, bool odd) const { return modify(bits_.in_pair(pair, odd)); }

 private:
  FERMISIM_INLINE T modify(Bits<T> bits) const { return std::bit_cast<T>((bits & keep_) ^ flip_); }

  Source<Bits<T>> bits_;
  Bits<T> keep_;
  Bits<T> flip_;
};

// The same, with the op's flushing applied too.
template <typename T>
class ModifiedSource {
 public:
  FERMISIM_INLINE ModifiedSource(const Op& op, const Warp& warp, unsigned slot)
      : signed_(op, warp, slot), limit_(flush_limit<T>(op)) {}

  FERMISIM_INLINE T operator[](size_t i) const { return flush(signed_[i], limit_); }

 private:
  SignedSource<T> signed_;
  T limit_;
};

// Sets the op's result to value(i), flushed and saturated as the op asks. When it flushes, the chip rounds as
// if the exponent had no floor, so some results that the host rounds up to the least normal are zero. An op
// that can give those passes quadruple(i), which is four times its result, and rounded that way.
template <typename Value, typename Quadruple = std::nullptr_t>
FERMISIM_INLINE Outcome write_float(const Op& op, Warp& warp, LaneMask lanes, Value value,
                                    Quadruple quadruple = nullptr) {
  using T = decltype(value(0));
  const T limit = flush_limit<T>(op);
  std::array<T, kWarpSize> results;
  for (size_t i = 0; i < kWarpSize; ++i) results[i] = canonical(flush(value(i), limit));
  if constexpr (std::is_same_v<T, float> && !std::is_null_pointer_v<Quadruple>) {
    if (limit != 0) {
      for_each_lane(lanes_where([&](size_t i) { return std::abs(results[i]) == limit; }), [&](unsigned i) {
        if (std::abs(quadruple(i)) < 4 * limit) results[i] = std::copysign(0.f, results[i]);
      });
    }
  }
  if (op.has(kSaturate)) [[unlikely]] {
    for (T& result : results) result = saturate(result);
  }
  return write_result(op, warp, lanes, [&](size_t i) { return results[i]; });
}

inline bool has_modifiers(const Op& op) {
  for (unsigned i = 0; i < op.src_count; ++i) {
    if (op.src[i].modifiers != 0) return true;
  }
  return op.has(kFlushToZero | kSaturate);
}

// Runs the handler with the host rounding as the op does. Compiled apart from the handlers, so that none of
// their arithmetic can be moved out of the mode.
Outcome run_rounded(const Op& op, Warp& warp, LaneMask lanes, Handler handler);

template <Handler handler>
Handler with_rounding(const Op& op) {
  if (op.rounding == Rounding::Nearest) return handler;
  return [](const Op& self, Warp& warp, LaneMask lanes) { return run_rounded(self, warp, lanes, handler); };
}

}  // namespace fermisim::isa::FERMISIM_VECTOR_LEVEL
