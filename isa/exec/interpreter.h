// The inner loop of a functional run: executes one warp's ops until it must wait, and counts them.
#pragma once

#include <vector>

#include "isa/exec/block.h"

namespace fermisim::isa {

class Surveyor;

// Turns are bounded, in warp instructions, because warps and blocks may wait for each other in loops.
inline constexpr uint64_t kWarpTurn = 2048;
inline constexpr uint64_t kBlockTurn = 32768;

struct InstructionCounts {
  // Turns of one length could end at the same point of a loop every time, say with a lock held.
  uint64_t end_of_next_turn(uint64_t shortest) {
    return warp_instructions + shortest + (++warp_turns * 0x9e37'79b9u >> 24);
  }

  uint64_t warp_instructions = 0;  // also the clock
  uint64_t thread_instructions = 0;
  uint32_t warp_turns = 0;
};

// Its functions throw Fault, with the op at fault counted.
class Interpreter {
 public:
  explicit Interpreter(const std::vector<Op>& code);

  // Runs the warp until it waits at a barrier or exits. Gives Outcome::Done if the clock reaches `end` first.
  Outcome run(Warp& warp, InstructionCounts& counts, uint64_t end) const;
  // Gives each warp that can run a turn, which ends early if the clock reaches `limit`.
  void run_round(Block& block, InstructionCounts& counts, uint64_t limit, Surveyor* surveyor) const;

 private:
  // A straight run ends with an op of control flow. Until then the same lanes are active, so it is counted as
  // a whole.
  struct Place {
    uint32_t before_control;  // the ops from here to that one
    uint16_t same_guard;      // how many of those, from here on, have this op's guard
    bool plain;  // quick arithmetic without a guard: it needs neither the pc nor the clock, and cannot fault
    bool is_empty;  // the same, but it computes nothing, so it is not even called
  };

  template <bool kSurveyed>
  Outcome run_warp(Warp& warp, InstructionCounts& counts, uint64_t end, Surveyor* surveyor) const;
  template <bool kSurveyed>
  void run_warps(Block& block, InstructionCounts& counts, uint64_t limit, Surveyor* surveyor) const;

  const Op* code_;
  std::vector<Place> places_;  // by pc
};

}  // namespace fermisim::isa
