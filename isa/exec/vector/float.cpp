// Float arithmetic and the special function unit.
#include "isa/exec/vector/floats.h"
#include "isa/exec/vector/sfu.h"

namespace fermisim::isa::FERMISIM_VECTOR_LEVEL {
namespace {

// clang-format off
template <typename T> T add(T a, T b) { return a + b; }
template <typename T> T multiply(T a, T b) { return a * b; }
template <typename T> T multiply_add(T a, T b, T c) { return std::fma(a, b, c); }
template <typename T> T divide(T a, T b) { return a / b; }
template <typename T> T square_root(T a) { return std::sqrt(a); }
template <typename T> T reciprocal(T a) { return 1 / a; }
template <typename T> T reciprocal_root(T a) { return 1 / std::sqrt(a); }
// clang-format on

// A NaN loses to any number, and -0 is less than +0.
template <typename T>
T minimum(T a, T b) {
  const T tie = std::bit_cast<T>(std::bit_cast<Bits<T>>(a) | std::bit_cast<Bits<T>>(b));
  const T least = a < b ? a : b;
  const T number = b != b ? a : least;  // NOLINT(misc-redundant-expression): true of NaN
  return a == b ? tie : number;
}

template <typename T>
T maximum(T a, T b) {
  return -minimum(-a, -b);
}

// For an op that neither flushes nor saturates, with sources that a Reader gives as they should be.
template <auto function, template <typename> class Reader>
[[gnu::flatten]] Outcome plain(const Op& op, Warp& warp, LaneMask lanes) {
  return with_sources<Reader>(function, op, warp, [&](auto... sources) {
    if constexpr (std::is_same_v<decltype(function(sources[0]...)), float>) {
      // A branch keeps the mending of NaNs off the path from one op's result to the next op.
      const Row result = tabulate([&](size_t i) { return std::bit_cast<uint32_t>(function(sources[i]...)); });
      if (!has_nan(result)) [[likely]] {
        assign(warp.destination(op.dst[0]), result, lanes);
        return Outcome::Done;
      }
      return write_result(op, warp, lanes, [&](size_t i) { return canonical(function(sources[i]...)); });
    } else {
      return write_pairs(op, warp, lanes, [&](size_t pair, bool odd) {
        return canonical(function(sources.in_pair(pair, odd)...));
      });
    }
  });
}

template <auto function>
[[gnu::flatten, gnu::noinline]] Outcome modified(const Op& op, Warp& warp, LaneMask lanes) {
  return with_sources<ModifiedSource>(function, op, warp, [&](auto... sources) {
    return write_float(op, warp, lanes, [&](size_t i) { return function(sources[i]...); });
  });
}

// For a * b + c, a * b and a / b, whose results can underflow inexactly.
template <auto function>
[[gnu::flatten, gnu::noinline]] Outcome modified_product(const Op& op, Warp& warp, LaneMask lanes) {
  return with_sources<ModifiedSource>(function, op, warp, [&](auto a, auto b, auto... c) {
    return write_float(
        op, warp, lanes, [&](size_t i) { return function(a[i], b[i], c[i]...); },
        [&](size_t i) { return function(4 * a[i], b[i], 4 * c[i]...); });
  });
}

// For an op on floats that flushes subnormals. It mostly meets none, and only otherwise needs `general`.
template <auto function, Handler general>
[[gnu::flatten]] Outcome flushing(const Op& op, Warp& warp, LaneMask lanes) {
  return with_sources<SignedSource>(function, op, warp, [&](auto... sources) {
    // Without its sign and less one, so that zero comes last.
    const auto rank = [](float x) { return 2 * std::bit_cast<uint32_t>(x) - 1; };
    Row result;
    Row least;
    for (size_t i = 0; i < kWarpSize; ++i) {
      const float value = function(sources[i]...);
      uint32_t smallest = rank(value);
      ((smallest = std::min(smallest, rank(sources[i]))), ...);
      result.lane[i] = std::bit_cast<uint32_t>(value);
      least.lane[i] = smallest;
    }
    Part lowest = part(least, 0);
    for (unsigned i = 1; i < kParts; ++i) lowest = smaller(lowest, part(least, i));
    // A result of the least normal may have been rounded up to it.
    const Part safe = Part{} + rank(std::numeric_limits<float>::min()) + 1;
    if (greater_lanes<false>(safe, lowest) != 0 || has_nan(result)) [[unlikely]]
      return general(op, warp, lanes);
    assign(warp.destination(op.dst[0]), result, lanes);
    return Outcome::Done;
  });
}

// Only the commonest ops earn handlers that skip some or all of the modifiers.
template <typename T, auto function, Handler general = modified_product<function>>
Handler common(const Op& op) {
  if (op.rounding != Rounding::Nearest || op.has(kSaturate)) return with_rounding<general>(op);
  if constexpr (std::is_same_v<T, float>) {
    if (op.has(kFlushToZero)) return flushing<function, general>;
  }
  return has_modifiers(op) ? plain<function, SignedSource> : plain<function, Source>;
}

template <typename T>
Handler select_special_function(const Op& op) {
  switch (op.mode_as<SfuFunction>()) {
    case SfuFunction::Rcp:
      return modified<reciprocal<T>>;
    case SfuFunction::Rsqrt:
      return modified<reciprocal_root<T>>;
    case SfuFunction::Sqrt:
      return modified<square_root<T>>;
    case SfuFunction::Sin:
      return modified<sine>;
    case SfuFunction::Cos:
      return modified<cosine>;
    case SfuFunction::Lg2:
      return modified<logarithm2>;
    case SfuFunction::Ex2:
      return modified<exponential2>;
  }
  return nullptr;
}

template <typename T>
Handler select(const Op& op) {
  switch (op.opcode) {
    case Opcode::Fadd:
      return common<T, add<T>, modified<add<T>>>(op);
    case Opcode::Fmul:
      return common<T, multiply<T>>(op);
    case Opcode::Ffma:
      return common<T, multiply_add<T>>(op);
    case Opcode::Fmin:
      return modified<minimum<T>>;
    case Opcode::Fmax:
      return modified<maximum<T>>;
    case Opcode::Fdiv:
      return common<T, divide<T>>(op);
    case Opcode::Fsqrt:
      return with_rounding<modified<square_root<T>>>(op);
    case Opcode::Mufu:
      return select_special_function<T>(op);
    default:
      return nullptr;
  }
}

}  // namespace

Handler select_float(const Op& op) { return op.type == Type::F64 ? select<double>(op) : select<float>(op); }

}  // namespace fermisim::isa::FERMISIM_VECTOR_LEVEL
