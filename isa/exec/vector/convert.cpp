// Conversions. A double holds every source but a 64-bit integer exactly, so most go through one, and round
// once.
#include <algorithm>

#include "isa/exec/vector/floats.h"

namespace fermisim::isa::FERMISIM_VECTOR_LEVEL {
namespace {

using Doubles = std::array<double, kWarpSize>;

constexpr unsigned bits_of(Type type) {
  if (type == Type::U8 || type == Type::S8) return 8;
  if (type == Type::U16 || type == Type::S16 || type == Type::F16) return 16;
  return is_wide(type) ? 64 : 32;
}

constexpr uint64_t greatest(Type type) { return ~uint64_t{0} >> (64 - bits_of(type) + is_signed(type)); }
constexpr int64_t least(Type type) { return is_signed(type) ? static_cast<int64_t>(~greatest(type)) : 0; }

// Extends the low bits of a word as its type asks.
class Extension {
 public:
  explicit Extension(Type type)
      : mask_(~0u >> (32 - std::min(bits_of(type), 32u))), sign_(is_signed(type) ? mask_ / 2 + 1 : 0) {}
  uint32_t operator()(uint32_t word) const { return ((word & mask_) ^ sign_) - sign_; }
  int64_t wide(uint32_t word) const { return int64_t{(word & mask_) ^ sign_} - sign_; }
  double real(uint32_t word) const { return static_cast<double>((word & mask_) ^ sign_) - sign_; }

 private:
  uint32_t mask_;
  uint32_t sign_;
};

Outcome word_to_word(const Op& op, Warp& warp, LaneMask lanes) {
  const Source<uint32_t> a(op, warp, 0);
  const Extension from(op.source_type);
  const Extension to(op.type);
  return write_result(op, warp, lanes, [&](size_t i) { return to(from(a[i])); });
}

Outcome integer_to_integer(const Op& op, Warp& warp, LaneMask lanes) {
  std::array<uint64_t, kWarpSize> values;
  if (is_wide(op.source_type)) {
    const Source<uint64_t> a(op, warp, 0);
    for (size_t i = 0; i < kWarpSize; ++i) values[i] = a[i];
  } else {
    const Source<uint32_t> a(op, warp, 0);
    const Extension from(op.source_type);
    for (size_t i = 0; i < kWarpSize; ++i) values[i] = from.wide(a[i]);
  }
  if (op.has(kSaturate)) {
    const uint64_t sign = is_signed(op.source_type) ? kSignBit<uint64_t> : 0;
    const int64_t low = least(op.type);
    const uint64_t high = greatest(op.type);
    for (uint64_t& value : values) {
      value = (value & sign) != 0 ? std::max(static_cast<int64_t>(value), low) : std::min(value, high);
    }
  }
  if (is_wide(op.type)) return write_result(op, warp, lanes, [&](size_t i) { return values[i]; });
  const Extension to(op.type);
  return write_result(op, warp, lanes, [&](size_t i) { return to(static_cast<uint32_t>(values[i])); });
}

FERMISIM_INLINE float from_half(uint32_t half) {
  const uint32_t magnitude = (half & 0x7fff) << 13;
  const float finite = std::bit_cast<float>(magnitude) * 0x1p112f;
  const uint32_t bits = magnitude >= 0x0f80'0000 ? magnitude | 0x7f80'0000 : std::bit_cast<uint32_t>(finite);
  return std::bit_cast<float>(bits | (half & 0x8000) << 16);
}

FERMISIM_INLINE uint32_t to_half(double x) {
  // 65535 rounds to infinity or to the greatest half, as the mode would round anything larger.
  const double magnitude = std::abs(x) < 65535 ? std::abs(x) : 65535;
  const int64_t exponent = std::max<int64_t>((std::bit_cast<int64_t>(magnitude) >> 52) - 1023, -14);
  const double in_last_places = magnitude * std::bit_cast<double>((1023 + 10 - exponent) << 52);
  const double rounded = std::abs(round_to_integer(std::copysign(in_last_places, x)));
  int64_t half = ((exponent + 14) << 10) + static_cast<int32_t>(rounded);
  half = std::abs(x) == std::numeric_limits<double>::infinity() ? 0x7c00 : half;
  half |= std::bit_cast<int64_t>(x) >> 48 & 0x8000;
  return static_cast<uint32_t>(x != x ? 0x7fff : half);
}

FERMISIM_INLINE void read_doubles(const Op& op, const Warp& warp, Doubles& values) {
  const auto fill = [&](auto value) {
    for (size_t i = 0; i < kWarpSize; ++i) values[i] = value(i);
  };
  const Source<uint32_t> word(op, warp, 0);
  if (op.source_type == Type::F64) {
    fill([a = ModifiedSource<double>(op, warp, 0)](size_t i) { return a[i]; });
  } else if (op.source_type == Type::F32) {
    fill([a = ModifiedSource<float>(op, warp, 0)](size_t i) { return a[i]; });
  } else if (op.source_type == Type::F16) {
    const uint32_t keep = (op.src[0].modifiers & kAbsolute) != 0 ? 0x7fff : 0xffff;
    const uint32_t flip = (op.src[0].modifiers & kNegate) != 0 ? 0x8000 : 0;
    fill([&](size_t i) { return from_half((word[i] & keep) ^ flip); });
  } else {
    fill([&, from = Extension(op.source_type)](size_t i) { return from.real(word[i]); });
  }
}

[[gnu::flatten]] Outcome to_float(const Op& op, Warp& warp, LaneMask lanes) {
  Doubles values;
  read_doubles(op, warp, values);
  if (op.has(kToInteger)) {
    for (double& value : values) value = round_to_integer(value);
  } else if (!is_float(op.source_type) && op.rounding == Rounding::Down) {
    for (double& value : values) value = value < 0 ? value : std::abs(value);  // x - x is -0 in this mode
  }
  if (op.type == Type::F64) return write_float(op, warp, lanes, [&](size_t i) { return values[i]; });
  if (op.type == Type::F32) {
    return write_float(
        op, warp, lanes, [&](size_t i) { return static_cast<float>(values[i]); },
        [&](size_t i) { return static_cast<float>(4 * values[i]); });
  }
  if (op.has(kSaturate)) {
    for (double& value : values) value = saturate(value);
  }
  return write_result(op, warp, lanes, [&](size_t i) { return to_half(values[i]); });
}

template <typename Integer, typename Float>
[[gnu::flatten]] Outcome long_to_float(const Op& op, Warp& warp, LaneMask lanes) {
  const Source<Integer> a(op, warp, 0);
  return write_float(op, warp, lanes, [&](size_t i) { return static_cast<Float>(a[i]); });
}

// Whatever a double would round is far beyond the greatest half.
template <typename Integer>
[[gnu::flatten]] Outcome long_to_half(const Op& op, Warp& warp, LaneMask lanes) {
  const Source<Integer> a(op, warp, 0);
  const bool saturates = op.has(kSaturate);
  return write_result(op, warp, lanes, [&](size_t i) {
    const auto x = static_cast<double>(a[i]);
    return to_half(saturates ? saturate(x) : x);
  });
}

// Always saturates. NaN gives 0, or the top bit if either side has 64 bits.
template <typename Integer>
[[gnu::flatten]] Outcome float_to_integer(const Op& op, Warp& warp, LaneMask lanes) {
  Doubles values;
  read_doubles(op, warp, values);
  const auto low = static_cast<double>(least(op.type));
  const double beyond = 2 * static_cast<double>((greatest(op.type) >> 1) + 1);
  const auto high = static_cast<Integer>(greatest(op.type));
  const uint64_t top_bit = is_signed(op.type) ? least(op.type) : greatest(op.type) / 2 + 1;
  const auto for_nan = static_cast<Integer>(is_wide(op.source_type) || is_wide(op.type) ? top_bit : 0);
  return write_result(op, warp, lanes, [&](size_t i) {
    const double x = round_to_integer(values[i]);
    const double bounded = x > low ? x : low;
    const auto converted = static_cast<Integer>(bounded < beyond ? bounded : 0);
    const Integer result = bounded < beyond ? converted : high;
    return x != x ? for_nan : result;
  });
}

// The casts of C are most of what kernels convert.
template <typename Integer>
float word_to_float(Integer a) {
  return static_cast<float>(a);
}

double widen(float a) { return canonical(static_cast<double>(a)); }
float narrow(double a) { return canonical(static_cast<float>(a)); }

int32_t truncate(float a) {
  const float bounded = a > -0x1p31f ? a : -0x1p31f;
  const auto converted = static_cast<int32_t>(bounded < 0x1p31f ? bounded : 0);
  const int32_t result = bounded < 0x1p31f ? converted : std::numeric_limits<int32_t>::max();
  return a != a ? 0 : result;
}

template <typename Integer>
Handler select_from_long(const Op& op) {
  if (op.type == Type::F16) return with_rounding<long_to_half<Integer>>(op);
  return op.type == Type::F32 ? with_rounding<long_to_float<Integer, float>>(op)
                              : with_rounding<long_to_float<Integer, double>>(op);
}

Handler select_to_float(const Op& op) {
  if (op.type == Type::F32 && op.rounding == Rounding::Nearest && !op.has(kSaturate)) {
    if (op.source_type == Type::S32) return lanewise<word_to_float<int32_t>>;
    if (op.source_type == Type::U32) return lanewise<word_to_float<uint32_t>>;
  }
  if (op.rounding == Rounding::Nearest && !has_modifiers(op) && !op.has(kToInteger)) {
    if (op.source_type == Type::F32 && op.type == Type::F64) return lanewise<widen>;
    if (op.source_type == Type::F64 && op.type == Type::F32) return lanewise<narrow>;
  }
  if (op.source_type == Type::S64) return select_from_long<int64_t>(op);
  if (op.source_type == Type::U64) return select_from_long<uint64_t>(op);
  return with_rounding<to_float>(op);
}

Handler select_from_float(const Op& op) {
  if (op.source_type == Type::F32 && op.type == Type::S32 && op.rounding == Rounding::Zero &&
      op.src[0].modifiers == 0) {
    return lanewise<truncate>;
  }
  if (op.type == Type::U64) return with_rounding<float_to_integer<uint64_t>>(op);
  if (op.type == Type::S64) return with_rounding<float_to_integer<int64_t>>(op);
  if (op.type == Type::U32) return with_rounding<float_to_integer<uint32_t>>(op);
  return with_rounding<float_to_integer<int32_t>>(op);
}

}  // namespace

Handler select_conversion(const Op& op) {
  if (is_float(op.type)) return select_to_float(op);
  if (is_float(op.source_type)) return select_from_float(op);
  const bool words = !is_wide(op.type) && !is_wide(op.source_type);
  return words && !op.has(kSaturate) ? word_to_word : integer_to_integer;
}

}  // namespace fermisim::isa::FERMISIM_VECTOR_LEVEL
