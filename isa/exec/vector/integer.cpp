// Moves, special registers, and integer arithmetic and logic.
#include <functional>
#include <limits>

#include "isa/exec/block.h"
#include "isa/exec/sm_context.h"
#include "isa/exec/vector/bit_fields.h"
#include "isa/machine/wild_index.h"

namespace fermisim::isa::FERMISIM_VECTOR_LEVEL {
namespace {

uint32_t copy(uint32_t a) { return a; }

Outcome select_by_predicate(const Op& op, Warp& warp, LaneMask lanes) {
  const Row& a = warp.source(op.src[0]);
  const Row& b = warp.source(op.src[1]);
  const LaneMask p = warp.read(op.predicate_in[0]);
  Row result;
  for (unsigned i = 0; i < kParts; ++i) part(result, i) = blend(p, i, part(a, i), part(b, i));
  assign(warp.destination(op.dst[0]), result, lanes);
  return Outcome::Done;
}

Outcome read_thread_id(const Op& op, Warp& warp, LaneMask lanes) {
  assign(warp.destination(op.dst[0]), warp.block->grid().thread_ids(warp.index, op.mode), lanes);
  return Outcome::Done;
}

Outcome read_block_id(const Op& op, Warp& warp, LaneMask lanes) {
  const uint32_t id = warp.block->position()[op.mode - static_cast<unsigned>(SpecialRegister::CtaidX)];
  return write_result(op, warp, lanes, [&](size_t) { return id; });
}

uint32_t special_register(SpecialRegister name, const Warp& warp, uint32_t lane) {
  const uint32_t self = 1u << lane;
  switch (name) {
    case SpecialRegister::WarpId:
      return warp.slot;
    case SpecialRegister::SmId:
      return warp.sm->id;
    case SpecialRegister::LaneMaskEq:
      return self;
    case SpecialRegister::LaneMaskLe:
      return self | (self - 1);
    case SpecialRegister::LaneMaskLt:
      return self - 1;
    case SpecialRegister::LaneMaskGe:
      return ~(self - 1);
    case SpecialRegister::LaneMaskGt:
      return ~(self | (self - 1));
    default:
      return lane;
  }
}

Outcome read_special_register(const Op& op, Warp& warp, LaneMask lanes) {
  const auto name = op.mode_as<SpecialRegister>();
  return write_result(op, warp, lanes, [&](size_t i) { return special_register(name, warp, i); });
}

template <typename T>
Outcome read_clock(const Op& op, Warp& warp, LaneMask lanes) {
  return write_result(op, warp, lanes, [clock = static_cast<T>(warp.sm->clock)](size_t) { return clock; });
}

Handler select_special_register(const Op& op) {
  const auto name = op.mode_as<SpecialRegister>();
  if (name <= SpecialRegister::TidZ) return read_thread_id;
  if (name <= SpecialRegister::CtaidZ) return read_block_id;
  if (name == SpecialRegister::Clock) return op.dst_count == 2 ? read_clock<uint64_t> : read_clock<uint32_t>;
  return read_special_register;
}

// All ones if the operand has the modifier.
FERMISIM_INLINE uint32_t mask_for(const Operand& operand, uint8_t modifier) {
  return (operand.modifiers & modifier) != 0 ? ~0u : 0;
}

// The adder behind Iadd, Iscadd and Imad: d = x + y + carry, with the op's carry flags and saturation.
// x(i) and y(i) give part i.
template <typename X, typename Y>
FERMISIM_INLINE Outcome write_sum(const Op& op, Warp& warp, LaneMask lanes, X x, Y y, LaneMask carries = 0) {
  if (op.has(kCarryIn)) carries = warp.read(op.predicate_in[0]);
  Row sum;
  Row carry_out;  // in the top bit
  for (unsigned i = 0; i < kParts; ++i) {
    const Part a = x(i), b = y(i);
    Part total = blend(carries, i, a + b + 1, a + b);
    part(carry_out, i) = (a & b) | ((a | b) & ~total);
    if (op.has(kSaturate)) [[unlikely]]
      total = ((a ^ total) & (b ^ total)) >> 31 != 0 ? (a >> 31) + 0x7fff'ffff : total;
    part(sum, i) = total;
  }
  // A sum that only feeds its carry to the high word has no destination.
  if (op.dst_count != 0) assign(warp.destination(op.dst[0]), sum, lanes);
  if (op.predicate_out != kTruePredicate) warp.write_predicate(op.predicate_out, signs(carry_out), lanes);
  return Outcome::Done;
}

constexpr uint16_t kAdderFlags = kCarryIn | kCarryOut | kSaturate;

uint32_t add(uint32_t a, uint32_t b) { return a + b; }
uint32_t subtract(uint32_t a, uint32_t b) { return a - b; }
uint32_t subtract_from(uint32_t a, uint32_t b) { return b - a; }

[[gnu::flatten]] Outcome add_in_full(const Op& op, Warp& warp, LaneMask lanes) {
  const Row& a = warp.source(op.src[0]);
  const Row& b = warp.source(op.src[1]);
  const uint32_t negate_a = mask_for(op.src[0], kNegate);
  const uint32_t negate_b = mask_for(op.src[1], kNegate);
  return write_sum(
      op, warp, lanes, [&](unsigned i) { return part(a, i) ^ negate_a; },
      [&](unsigned i) { return part(b, i) ^ negate_b; }, negate_a | negate_b);
}

Handler select_add(const Op& op) {
  const uint8_t first = op.src[0].modifiers, second = op.src[1].modifiers;
  if (op.has(kAdderFlags)) return add_in_full;
  if (first == 0 && second == 0) return lanewise<add>;
  if (first == 0 && second == kNegate) return lanewise<subtract>;
  return first == kNegate && second == 0 ? lanewise<subtract_from> : add_in_full;
}

template <bool kInFull>
[[gnu::flatten]] Outcome scale_and_add(const Op& op, Warp& warp, LaneMask lanes) {
  const Row& a = warp.source(op.src[0]);
  const Row& b = warp.source(op.src[1]);
  const unsigned shift = op.offset & 31;
  if constexpr (kInFull) {
    return write_sum(
        op, warp, lanes, [&](unsigned i) { return part(a, i) << shift; },
        [&](unsigned i) { return part(b, i); });
  }
  return write_result(op, warp, lanes, [&](size_t i) { return (a.lane[i] << shift) + b.lane[i]; });
}

[[gnu::flatten]] Outcome index_pointer(const Op& op, Warp& warp, LaneMask lanes) {
  const Source<uint32_t> index(op, warp, 0);
  const Source<uint32_t> pointer(op, warp, 1);
  const unsigned shift = op.offset & 31;
  const uint32_t farthest = ~0u >> shift;
  return write_result(op, warp, lanes, [&](size_t i) {
    return index[i] + farthest > 2 * farthest ? kWildAddress : (index[i] << shift) + pointer[i];
  });
}

uint32_t low_product(uint32_t a, uint32_t b) { return a * b; }
uint32_t multiply_add(uint32_t a, uint32_t b, uint32_t c) { return a * b + c; }

template <typename T>
using Doubled = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;

template <typename T>
Bits<T> high_product(T a, T b) {
  if constexpr (sizeof(T) == 4) {
    return static_cast<uint32_t>(Doubled<T>{a} * b >> 32);
  } else {
    using Wide = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;
    return static_cast<uint64_t>(Wide{a} * b >> 64);
  }
}

// 32 bits of the 48-bit product.
template <typename T, unsigned kFromBit>
uint32_t product24(T a, T b) {
  return static_cast<uint32_t>(Doubled<T>{a << 8 >> 8} * (b << 8 >> 8) >> kFromBit);
}

template <auto product>
[[gnu::flatten]] Outcome multiply_add_in_full(const Op& op, Warp& warp, LaneMask lanes) {
  const Row& c = warp.source(op.src[2]);
  return with_sources<Source>(product, op, warp, [&](auto a, auto b) {
    const Row products = tabulate([&](size_t i) { return product(a[i], b[i]); });
    return write_sum(
        op, warp, lanes, [&](unsigned i) { return part(products, i); },
        [&](unsigned i) { return part(c, i); });
  });
}

// It makes the high word of most 64-bit addresses.
template <typename T>
[[gnu::flatten]] Outcome multiply_high_add(const Op& op, Warp& warp, LaneMask lanes) {
  const Row& a = warp.source(op.src[0]);
  const Row& b = warp.source(op.src[1]);
  const Row& c = warp.source(op.src[2]);
  return write_sum(
      op, warp, lanes, [&](unsigned i) { return high_products<std::is_signed_v<T>>(part(a, i), part(b, i)); },
      [&](unsigned i) { return part(c, i); });
}

template <auto product>
Handler multiplier(const Op& op) {
  return op.opcode == Opcode::Imul ? lanewise<product> : multiply_add_in_full<product>;
}

template <typename T>
Handler select_multiply(const Op& op) {
  if (op.has(k24Bit))
    return op.has(kHigh) ? multiplier<product24<T, 16>>(op) : multiplier<product24<T, 0>>(op);
  if (op.has(kHigh)) return op.opcode == Opcode::Imul ? lanewise<high_product<T>> : multiply_high_add<T>;
  if (op.opcode == Opcode::Imad && !op.has(kAdderFlags)) return lanewise<multiply_add>;
  return multiplier<low_product>(op);
}

// clang-format off
template <typename T> T minimum(T a, T b) { return a < b ? a : b; }
template <typename T> T maximum(T a, T b) { return a < b ? b : a; }
uint32_t absolute(int32_t a) { return a < 0 ? 0u - a : a; }
// clang-format on

template <typename T>
uint32_t add_difference(T a, T b, uint32_t c) {
  return c + maximum(a, b) - minimum(a, b);
}

// As on the chip, dividing by zero gives all ones, and the one quotient that overflows wraps.
template <typename T>
Bits<T> quotient(T a, T b) {
  const bool negates = std::is_signed_v<T> && b == T(-1);
  const T divisor = (b == 0) | negates ? 1 : b;
  Bits<T> result;
  if constexpr (sizeof(T) == 4) {
    // Exact, and hosts divide doubles in vectors but not integers.
    result = static_cast<T>(static_cast<double>(a) / static_cast<double>(divisor));
  } else {
    result = a / divisor;
  }
  result = negates ? 0 - result : result;
  return b == 0 ? ~Bits<T>{0} : result;
}

template <typename T>
Bits<T> remainder(T a, T b) {
  const Bits<T> result = a - quotient(a, b) * b;
  return b == 0 ? ~Bits<T>{0} : result;
}

template <typename Operation>
Outcome logic(const Op& op, Warp& warp, LaneMask lanes) {
  const Source<uint32_t> a(op, warp, 0);
  const Source<uint32_t> b(op, warp, 1);
  const uint32_t invert_a = mask_for(op.src[0], kInvert);
  const uint32_t invert_b = mask_for(op.src[1], kInvert);
  return write_result(op, warp, lanes,
                      [&](size_t i) { return Operation{}(a[i] ^ invert_a, b[i] ^ invert_b); });
}

[[gnu::flatten]] Outcome permute_by_mode(const Op& op, Warp& warp, LaneMask lanes) {
  const auto& selectors = kPermuteSelectors[op.mode - 1];
  return with_sources<Source>(permute_bytes, op, warp, [&](auto a, auto b, auto c) {
    return write_result(op, warp, lanes,
                        [&](size_t i) { return permute_bytes(a[i], b[i], selectors[c[i] & 3]); });
  });
}

// The opcodes that also take 64-bit types.
template <typename T>
Handler select_any_width(const Op& op) {
  switch (op.opcode) {
    case Opcode::Imul:
      return lanewise<high_product<T>>;
    case Opcode::Idiv:
      return lanewise<quotient<T>>;
    case Opcode::Irem:
      return lanewise<remainder<T>>;
    case Opcode::Shl:
      return lanewise<shift_left<Bits<T>>>;
    case Opcode::Shr:
      return lanewise<shift_right<T>>;
    case Opcode::Bfe:
      return lanewise<extract_field<T>>;
    case Opcode::Bfi:
      return lanewise<insert_field<Bits<T>>>;
    case Opcode::Flo:
      return op.has(kShiftAmount) ? lanewise<find_leading<T, true>> : lanewise<find_leading<T, false>>;
    default:
      return nullptr;
  }
}

template <typename T>
Handler select_word(const Op& op) {
  switch (op.opcode) {
    case Opcode::Mov:
      return lanewise<copy>;
    case Opcode::Sel:
      return select_by_predicate;
    case Opcode::S2r:
      return select_special_register(op);
    case Opcode::Iadd:
      return select_add(op);
    case Opcode::Iscadd:
      if (op.mode == kChecksIndex) return index_pointer;
      return op.has(kAdderFlags) ? scale_and_add<true> : scale_and_add<false>;
    case Opcode::Imul:
    case Opcode::Imad:
      return select_multiply<T>(op);
    case Opcode::Imin:
      return lanewise<minimum<T>>;
    case Opcode::Imax:
      return lanewise<maximum<T>>;
    case Opcode::Iabs:
      return lanewise<absolute>;
    case Opcode::Isad:
      return lanewise<add_difference<T>>;
    case Opcode::And:
      return logic<std::bit_and<>>;
    case Opcode::Or:
      return logic<std::bit_or<>>;
    case Opcode::Xor:
      return logic<std::bit_xor<>>;
    case Opcode::Popc:
      return lanewise<lane_count>;
    case Opcode::Brev:
      return lanewise<reverse_bits>;
    case Opcode::Prmt:
      return op.mode_as<PermuteMode>() == PermuteMode::Default ? lanewise<permute_bytes> : permute_by_mode;
    default:
      return select_any_width<T>(op);
  }
}

}  // namespace

Handler select_integer(const Op& op) {
  if (is_wide(op.type)) {
    const Handler wide = is_signed(op.type) ? select_any_width<int64_t>(op) : select_any_width<uint64_t>(op);
    if (wide != nullptr) return wide;
  }
  return is_signed(op.type) ? select_word<int32_t>(op) : select_word<uint32_t>(op);
}

}  // namespace fermisim::isa::FERMISIM_VECTOR_LEVEL
