// Turns a function on one lane's values into a handler.
#pragma once

#include <bit>
#include <type_traits>
#include <utility>

#include "isa/exec/vector/rows.h"

namespace fermisim::isa::FERMISIM_VECTOR_LEVEL {

template <typename T>
using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
template <typename T>
inline constexpr unsigned kBits = 8 * sizeof(T);
template <typename T>
inline constexpr unsigned kSlots = sizeof(T) / 4;

constexpr bool is_signed(Type type) {
  return type == Type::S8 || type == Type::S16 || type == Type::S32 || type == Type::S64;
}

FERMISIM_INLINE uint64_t low_halves(uint64_t a, uint64_t b) { return (a & 0xffff'ffff) | b << 32; }
FERMISIM_INLINE uint64_t high_halves(uint64_t a, uint64_t b) {
  return a >> 32 | (b & ~uint64_t{0xffff'ffff});
}

// The operand that starts at `slot`, read as a T in each lane.
template <typename T>
class Source {
 public:
  FERMISIM_INLINE Source(const Op& op, const Warp& warp, unsigned slot)
      : low_(warp.source(op.src[slot])), high_(warp.source(op.src[slot + kSlots<T> - 1])) {}

  FERMISIM_INLINE T operator[](size_t i) const {
    if constexpr (kSlots<T> == 1) {
      return std::bit_cast<T>(low_.lane[i]);
    } else {
      return std::bit_cast<T>(uint64_t{high_.lane[i]} << 32 | low_.lane[i]);
    }
  }

  // For a 64-bit T, that of lane 2 * pair or of the odd lane after it. Taken so, the two words of a lane are
  // joined by shifts and masks, which are cheaper than the host's shuffles.
  FERMISIM_INLINE T in_pair(size_t pair, bool odd) const {
    const auto low = load_from<uint64_t>(reinterpret_cast<const std::byte*>(&low_) + 8 * pair);
    const auto high = load_from<uint64_t>(reinterpret_cast<const std::byte*>(&high_) + 8 * pair);
    return std::bit_cast<T>(odd ? high_halves(low, high) : low_halves(low, high));
  }

 private:
  const Row& low_;
  const Row& high_;
};

// Sets the op's result to value(i) in `lanes`. All lanes are computed before any is written.
template <typename Value>
FERMISIM_INLINE Outcome write_result(const Op& op, Warp& warp, LaneMask lanes, Value value) {
  using T = decltype(value(0));
  Row& first = warp.destination(op.dst[0]);
  if constexpr (kSlots<T> == 1) {
    assign(first, tabulate([&](size_t i) { return std::bit_cast<uint32_t>(value(i)); }), lanes);
  } else {
    Row low;
    Row high;
    for (size_t i = 0; i < kWarpSize; ++i) {
      const auto bits = std::bit_cast<uint64_t>(value(i));
      low.lane[i] = static_cast<uint32_t>(bits);
      high.lane[i] = static_cast<uint32_t>(bits >> 32);
    }
    assign(first, low, lanes);
    assign(warp.destination(op.dst[1]), high, lanes);
  }
  return Outcome::Done;
}

// The same for a 64-bit value(pair, odd): see Source::in_pair().
template <typename Value>
FERMISIM_INLINE Outcome write_pairs(const Op& op, Warp& warp, LaneMask lanes, Value value) {
  Row low;
  Row high;
  for (size_t pair = 0; pair < kWarpSize / 2; ++pair) {
    const auto even = std::bit_cast<uint64_t>(value(pair, false));
    const auto odd = std::bit_cast<uint64_t>(value(pair, true));
    store_to(reinterpret_cast<std::byte*>(&low) + 8 * pair, low_halves(even, odd));
    store_to(reinterpret_cast<std::byte*>(&high) + 8 * pair, high_halves(even, odd));
  }
  assign(warp.destination(op.dst[0]), low, lanes);
  assign(warp.destination(op.dst[1]), high, lanes);
  return Outcome::Done;
}

// Calls body(sources...), with a Reader<T> for each parameter of a function of this type.
template <template <typename> class Reader, typename Result, typename... Ts, typename Body>
FERMISIM_INLINE Outcome with_sources(Result (*)(Ts...), const Op& op, const Warp& warp, Body body) {
  constexpr auto slots = [] {
    std::array<unsigned, sizeof...(Ts) + 1> starts{0, kSlots<Ts>...};
    for (size_t i = 1; i < starts.size(); ++i) starts[i] += starts[i - 1];
    return starts;
  }();
  return [&]<size_t... n>(std::index_sequence<n...>) {
    return body(Reader<Ts>(op, warp, slots[n])...);
  }(std::index_sequence_for<Ts...>{});
}

// The handler of d = function(a, b, ...). The function's signature gives the operands' types. It also runs on
// lanes that are off, so it must be defined for all values.
template <auto function>
[[gnu::flatten]] Outcome lanewise(const Op& op, Warp& warp, LaneMask lanes) {
  return with_sources<Source>(function, op, warp, [&](auto... sources) {
    return write_result(op, warp, lanes, [&](size_t i) { return function(sources[i]...); });
  });
}

// Each file of this folder selects the handlers of its opcodes.
Handler select_integer(const Op& op);
Handler select_predicate(const Op& op);
Handler select_float(const Op& op);
Handler select_conversion(const Op& op);
Handler select_memory(const Op& op);

}  // namespace fermisim::isa::FERMISIM_VECTOR_LEVEL
