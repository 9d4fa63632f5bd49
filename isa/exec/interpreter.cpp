#include "isa/exec/interpreter.h"

#include <algorithm>

#include "isa/exec/fault.h"
#include "isa/exec/surveyor.h"

namespace fermisim::isa {
namespace {

bool is_control_flow(const Op& op) { return op.opcode >= Opcode::Bar && op.opcode <= Opcode::Trap; }

bool is_plain(const Op& op) {
  const bool reads_clock =
      op.opcode == Opcode::S2r && op.mode_as<SpecialRegister>() == SpecialRegister::Clock;
  return op.opcode <= Opcode::Cvt && op.unit < Unit::Sfu && !reads_clock &&
         op.guard.index == kTruePredicate && !op.guard.negated;
}

// Quicker than lane_count() for the commonest masks.
unsigned count_lanes(LaneMask lanes) {
  return lanes == 0 ? 0 : lanes == kAllLanes ? kWarpSize : lane_count(lanes);
}

}  // namespace

Interpreter::Interpreter(const std::vector<Op>& code) : code_(code.data()), places_(code.size() + 1) {
  for (size_t pc = code.size(); pc-- > 0;) {
    const Op& op = code[pc];
    if (is_control_flow(op)) continue;
    const bool is_step = op.opcode == Opcode::Step;
    const Place& next = places_[pc + 1];
    const bool joins_next = next.same_guard != 0 && next.same_guard != UINT16_MAX &&
                            op.guard.index == code[pc + 1].guard.index &&
                            op.guard.negated == code[pc + 1].guard.negated;
    places_[pc] = {next.before_control + 1, static_cast<uint16_t>(joins_next ? next.same_guard + 1 : 1),
                   is_plain(op) && !is_step, is_plain(op) && is_step};
  }
}

template <bool kSurveyed>
[[gnu::always_inline]] inline Outcome Interpreter::run_warp(Warp& warp, InstructionCounts& counts,
                                                            uint64_t end, Surveyor* surveyor) const {
  SmContext& sm = *warp.sm;
  const auto count_idle = [&](uint32_t from, uint32_t to, LaneMask lanes) __attribute__((always_inline)) {
    if (lanes == 0) return;
    const unsigned idle = count_lanes(lanes);
    counts.thread_instructions -= uint64_t{to - from} * idle;
    if (kSurveyed) surveyor->count_idle_lanes(from, to, idle);
  };
  while (counts.warp_instructions < end) {
    const uint32_t first = warp.pc;
    const LaneMask active = warp.active;
    const auto count_up_to = [&](uint32_t to) __attribute__((always_inline)) {
      counts.warp_instructions += to - first;
      counts.thread_instructions += uint64_t{to - first} * kWarpSize;
      if (kSurveyed) surveyor->count_ops(first, to);
      count_idle(first, to, ~active);
    };
    const Place* place = &places_[first];
    const Op* op = code_ + first;
    const uint64_t allowed = end - counts.warp_instructions;
    const bool is_cut = allowed <= place->before_control;
    const Place* const stop = place + (is_cut ? allowed : place->before_control);
    const uint64_t clock_at_zero = counts.warp_instructions - first;
    try {
      for (; place != stop; ++place, ++op) {
        if (place->plain) [[likely]] {
          op->handler(*op, warp, active);
          continue;
        }
        if (place->is_empty) continue;
        const uint32_t pc = place - places_.data();
        const LaneMask lanes = active & warp.read(op->guard);
        if (lanes == 0) {
          // No op has any effect then, so the guard stays false.
          const uint32_t skipped = std::min<size_t>(place->same_guard, stop - place);
          count_idle(pc, pc + skipped, active);
          place += skipped - 1;
          op += skipped - 1;
          continue;
        }
        count_idle(pc, pc + 1, active ^ lanes);
        warp.pc = pc + 1;
        sm.clock = clock_at_zero + pc;
        op->handler(*op, warp, lanes);
        if (kSurveyed) surveyor->count_cost(*op, sm);
      }
    } catch (const Fault&) {
      count_up_to(warp.pc);
      throw;
    }
    const uint32_t pc = stop - places_.data();
    const uint32_t next = is_cut ? pc : pc + 1;
    count_up_to(next);
    warp.pc = next;
    if (is_cut) break;

    const LaneMask lanes = active & warp.read(op->guard);
    count_idle(pc, next, active ^ lanes);
    if (lanes == 0) continue;
    if (op->opcode == Opcode::Bra && lanes == active) {
      warp.pc = op->target;
      continue;
    }
    sm.clock = clock_at_zero + pc;
    if (const Outcome outcome = op->handler(*op, warp, lanes); outcome != Outcome::Done) return outcome;
  }
  return Outcome::Done;
}

template <bool kSurveyed>
void Interpreter::run_warps(Block& block, InstructionCounts& counts, uint64_t limit,
                            Surveyor* surveyor) const {
  for (WarpMask rest = block.runnable(); rest != 0; rest &= rest - 1) {
    run_warp<kSurveyed>(block.warps()[std::countr_zero(rest)], counts,
                        std::min(counts.end_of_next_turn(kWarpTurn), limit), surveyor);
  }
}

Outcome Interpreter::run(Warp& warp, InstructionCounts& counts, uint64_t end) const {
  return run_warp<false>(warp, counts, end, nullptr);
}

void Interpreter::run_round(Block& block, InstructionCounts& counts, uint64_t limit,
                            Surveyor* surveyor) const {
  surveyor != nullptr ? run_warps<true>(block, counts, limit, surveyor)
                      : run_warps<false>(block, counts, limit, nullptr);
}

}  // namespace fermisim::isa
