// Comparisons, predicate logic and votes.
#include "isa/exec/vector/floats.h"

namespace fermisim::isa::FERMISIM_VECTOR_LEVEL {
namespace {

FERMISIM_INLINE LaneMask combine(Combine how, LaneMask a, LaneMask b) {
  if (how == Combine::And) [[likely]]
    return a & b;
  return how == Combine::Or ? a | b : a ^ b;
}

// How two values can relate, and for each Compare, the relations in which it holds.
enum Relation : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };
constexpr uint8_t kHoldsIn[] = {
    kEqual,                          // Eq
    kLess | kGreater,                // Ne
    kLess,                           // Lt
    kLess | kEqual,                  // Le
    kGreater,                        // Gt
    kGreater | kEqual,               // Ge
    kUnordered | kEqual,             // Equ
    kUnordered | kLess | kGreater,   // Neu
    kUnordered | kLess,              // Ltu
    kUnordered | kLess | kEqual,     // Leu
    kUnordered | kGreater,           // Gtu
    kUnordered | kGreater | kEqual,  // Geu
    kLess | kEqual | kGreater,       // Num
    kUnordered,                      // Nan
};

FERMISIM_INLINE Outcome set_predicate(const Op& op, Warp& warp, LaneMask lanes, LaneMask holds) {
  warp.write_predicate(op.predicate_out, combine(op.combine, holds, warp.read(op.predicate_in[0])), lanes);
  return Outcome::Done;
}

template <typename T>
[[gnu::flatten]] Outcome compare_floats(const Op& op, Warp& warp, LaneMask lanes) {
  const ModifiedSource<T> a(op, warp, 0);
  const ModifiedSource<T> b(op, warp, kSlots<T>);
  const LaneMask less = lanes_where([&](size_t i) { return a[i] < b[i]; });
  const LaneMask equal = lanes_where([&](size_t i) { return a[i] == b[i]; });
  const LaneMask greater = lanes_where([&](size_t i) { return a[i] > b[i]; });
  const auto in = [&](Relation relation) { return (kHoldsIn[op.mode] & relation) != 0 ? kAllLanes : 0; };
  const LaneMask unordered = ~(less | equal | greater);
  return set_predicate(
      op, warp, lanes,
      (less & in(kLess)) | (equal & in(kEqual)) | (greater & in(kGreater)) | (unordered & in(kUnordered)));
}

// The usual ones, if they flush nothing: one of the host's comparisons, or its opposite.
template <Compare kCompare>
[[gnu::flatten]] Outcome compare_floats_once(const Op& op, Warp& warp, LaneMask lanes) {
  const SignedSource<float> a(op, warp, 0);
  const SignedSource<float> b(op, warp, 1);
  const LaneMask holds = lanes_where([&](size_t i) {
    if (kCompare == Compare::Lt) return a[i] < b[i];
    if (kCompare == Compare::Le) return a[i] <= b[i];
    return kCompare == Compare::Gt ? a[i] > b[i] : a[i] >= b[i];
  });
  return set_predicate(op, warp, lanes, op.mode_as<Compare>() == kCompare ? holds : ~holds);
}

Handler select_float_comparison(const Op& op) {
  if (op.has(kFlushToZero)) return compare_floats<float>;
  switch (op.mode_as<Compare>()) {
    case Compare::Lt:
    case Compare::Geu:
      return compare_floats_once<Compare::Lt>;
    case Compare::Le:
    case Compare::Gtu:
      return compare_floats_once<Compare::Le>;
    case Compare::Gt:
    case Compare::Leu:
      return compare_floats_once<Compare::Gt>;
    case Compare::Ge:
    case Compare::Ltu:
      return compare_floats_once<Compare::Ge>;
    default:
      return compare_floats<float>;
  }
}

// Integers are always ordered, so every comparison is one relation or its opposite.
template <typename T, Relation kRelation>
[[gnu::flatten]] Outcome compare_integers(const Op& op, Warp& warp, LaneMask lanes) {
  LaneMask related = 0;
  if constexpr (kSlots<T> == 1) {
    const Row& a = warp.source(op.src[kRelation == kLess ? 1 : 0]);
    const Row& b = warp.source(op.src[kRelation == kLess ? 0 : 1]);
    for (unsigned i = 0; i < kParts; ++i) {
      related |= (kRelation == kEqual ? equal_lanes(part(a, i), part(b, i))
                                      : greater_lanes<std::is_signed_v<T>>(part(a, i), part(b, i)))
                 << i * kPartLanes;
    }
  } else {
    const Source<T> a(op, warp, 0);
    const Source<T> b(op, warp, kSlots<T>);
    related = lanes_where([&](size_t i) {
      return kRelation == kLess ? a[i] < b[i] : kRelation == kEqual ? a[i] == b[i] : a[i] > b[i];
    });
  }
  return set_predicate(op, warp, lanes, (kHoldsIn[op.mode] & kRelation) != 0 ? related : ~related);
}

template <typename T>
Handler select_integer_comparison(const Op& op) {
  switch (op.mode_as<Compare>()) {
    case Compare::Eq:
    case Compare::Ne:
      return compare_integers<Bits<T>, kEqual>;
    case Compare::Lt:
    case Compare::Ge:
      return compare_integers<T, kLess>;
    default:
      return compare_integers<T, kGreater>;
  }
}

Outcome combine_predicates(const Op& op, Warp& warp, LaneMask lanes) {
  return set_predicate(op, warp, lanes, warp.read(op.predicate_in[1]));
}

Outcome vote(const Op& op, Warp& warp, LaneMask lanes) {
  const LaneMask ayes = warp.read(op.predicate_in[0]) & lanes;
  const auto mode = op.mode_as<VoteMode>();
  if (mode == VoteMode::Ballot) return write_result(op, warp, lanes, [&](size_t) { return ayes; });
  const bool carried =
      mode == VoteMode::Any ? ayes != 0 : ayes == lanes || (mode == VoteMode::Uniform && ayes == 0);
  warp.write_predicate(op.predicate_out, carried ? kAllLanes : 0, lanes);
  return Outcome::Done;
}

}  // namespace

Handler select_predicate(const Op& op) {
  if (op.opcode == Opcode::Psetp) return combine_predicates;
  if (op.opcode == Opcode::Vote) return vote;
  if (op.type == Type::F32) return select_float_comparison(op);
  if (op.type == Type::F64) return compare_floats<double>;
  if (op.type == Type::S64) return select_integer_comparison<int64_t>(op);
  if (op.type == Type::U64) return select_integer_comparison<uint64_t>(op);
  return is_signed(op.type) ? select_integer_comparison<int32_t>(op)
                            : select_integer_comparison<uint32_t>(op);
}

}  // namespace fermisim::isa::FERMISIM_VECTOR_LEVEL
