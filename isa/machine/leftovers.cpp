#include "isa/machine/leftovers.h"

#include <optional>
#include <set>
#include <span>

#include "isa/machine/flow.h"

namespace fermisim::isa {
namespace {

// What a thread is sure to have written when it comes to an op.
struct Written {
  bool operator==(const Written&) const = default;

  RegisterSet always;
  // And these, if its `guard` holds. It covers the usual run of ops under one guard.
  std::bitset<256> if_guarded;
  unsigned guard = 0;
};

unsigned key_of(Predicate guard) { return 2 * guard.index + (guard.negated ? 1 : 0); }

bool is_unguarded(const Op& op) { return op.guard.index == kTruePredicate && !op.guard.negated; }

bool always_sets_predicate(const Op& op) {
  using enum Opcode;
  const bool adds = op.opcode == Iadd || op.opcode == Imad || (op.opcode == Iscadd && op.mode == 0);
  return op.opcode == Setp || op.opcode == Psetp || (adds && op.has(kCarryOut));
}

Written after(const Op& op, Written written) {
  // The other ops write nothing, or not always.
  const bool has_results = op.opcode != Opcode::Step && op.opcode <= Opcode::Atom;
  if (has_results && op.dst_count != 0) {
    if (!is_unguarded(op) && written.guard != key_of(op.guard)) {
      written.if_guarded.reset();
      written.guard = key_of(op.guard);
    }
    for (const uint8_t result : std::span(op.dst.data(), op.dst_count))
      (is_unguarded(op) ? written.always.registers : written.if_guarded).set(result);
  }
  if (is_unguarded(op) && always_sets_predicate(op)) written.always.predicates.set(op.predicate_out);
  if (op.predicate_out == written.guard / 2 || op.opcode == Opcode::Call) written.if_guarded.reset();
  return written;
}

Written in_both(Written one, const Written& other) {
  one.always.registers &= other.always.registers;
  one.always.predicates &= other.always.predicates;
  one.if_guarded &= one.guard == other.guard ? other.if_guarded : std::bitset<256>();
  return one;
}

// By pc. Nothing for an op that no thread reaches.
std::vector<std::optional<Written>> written_before(const std::vector<Op>& code) {
  std::vector<std::optional<Written>> before(code.size());
  before.at(0).emplace().always.predicates.set(kTruePredicate);
  for (std::set<uint32_t> open{0}; !open.empty();) {
    const uint32_t pc = open.extract(open.begin()).value();
    const Written written = after(code[pc], *before[pc]);
    for (const uint32_t next : successors(code, pc)) {
      const Written merged = before[next] ? in_both(*before[next], written) : written;
      if (before[next] == merged) continue;
      before[next] = merged;
      open.insert(next);
    }
  }
  return before;
}

}  // namespace

RegisterSet read_before_written(const std::vector<Op>& code) {
  RegisterSet found;
  const std::vector<std::optional<Written>> before = written_before(code);
  for (size_t pc = 0; pc < code.size(); ++pc) {
    const Op& op = code[pc];
    if (!before[pc]) continue;
    const Written& written = *before[pc];
    for (const Predicate read : {op.guard, op.predicate_in[0], op.predicate_in[1]}) {
      if (!written.always.predicates[read.index]) found.predicates.set(read.index);
    }
    if (op.opcode == Opcode::Step) continue;
    for (const Operand& source : std::span(op.src.data(), op.src_count)) {
      if (source.file == File::Register && !written.always.registers.test(source.index) &&
          !(written.guard == key_of(op.guard) && written.if_guarded[source.index]))
        found.registers.set(source.index);
    }
  }
  return found;
}

}  // namespace fermisim::isa
