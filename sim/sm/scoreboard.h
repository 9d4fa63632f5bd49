// A warp's scoreboard holds, for each register, the cycle at which its value is ready. Nothing moves through
// pipeline stages.
#pragma once

#include <array>

#include "isa/machine/op.h"
#include "sim/sm/warp_view.h"

namespace fermisim::sim {

// The entries of a scoreboard.
using Entry = uint8_t;
inline constexpr Entry kAlwaysReady = 0;  // these two pad lists, so that the host need not branch on a length
inline constexpr Entry kDiscarded = 1;
inline constexpr Entry kLoadQueue = 2;   // the warp may have another load in flight
inline constexpr Entry kOwnStores = 3;   // the L2 has acknowledged all its stores and atomics
inline constexpr Entry kPreviousOp = 4;  // it has started, which only a RegisterFile policy can delay
inline constexpr Entry kStoreTurn = 5;   // its last global store is known to need no replay
inline constexpr Entry kFirstPredicate = 6;
inline constexpr Entry kFirstRegister = kFirstPredicate + isa::kPredicates;
inline constexpr unsigned kEntries = kFirstRegister + isa::kMaxRegisters;

// Of all an SM's warps, by entry and then by warp: neighbouring warps run the same code at about the same
// time, so they then share the host's cache lines.
using Scoreboards = std::array<std::array<ReadyTime, kMaxWarpSlots>, kEntries>;
// Where an entry starts, counted in ReadyTimes.
using ScoreboardRow = uint16_t;
constexpr ScoreboardRow row_of(Entry entry) { return entry * kMaxWarpSlots; }

template <typename Visit>
void for_each_written(const isa::Op& op, Visit visit) {
  for (unsigned i = 0; i < op.dst_count; ++i) visit(static_cast<Entry>(kFirstRegister + op.dst[i]));
  if (op.predicate_out != isa::kTruePredicate) visit(static_cast<Entry>(kFirstPredicate + op.predicate_out));
}

// What must be ready before the op issues. That includes its destinations.
template <typename Visit>
void for_each_needed(const isa::Op& op, Visit visit) {
  for (unsigned i = 0; i < op.src_count; ++i) {
    if (op.src[i].file == isa::File::Register) visit(static_cast<Entry>(kFirstRegister + op.src[i].index));
  }
  for (const isa::Predicate& predicate : {op.guard, op.predicate_in[0], op.predicate_in[1]}) {
    if (predicate.index != isa::kTruePredicate) visit(static_cast<Entry>(kFirstPredicate + predicate.index));
  }
  for_each_written(op, visit);
  const bool reads_memory =
      (op.opcode == isa::Opcode::Ld || op.opcode == isa::Opcode::Atom) && op.dst_count != 0;
  if ((reads_memory && op.space != isa::Space::Shared) || op.opcode == isa::Opcode::Suld) visit(kLoadQueue);
  if (op.opcode == isa::Opcode::St && (op.space == isa::Space::Global || op.space == isa::Space::Generic))
    visit(kStoreTurn);
  if (op.opcode == isa::Opcode::Membar && op.mode_as<isa::FenceScope>() == isa::FenceScope::Device) {
    visit(kOwnStores);
  }
}

}  // namespace fermisim::sim
