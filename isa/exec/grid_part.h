// Consecutive blocks of a launch, which one host thread runs while others run the rest: see grid_splitter.h.
#pragma once

#include <functional>

#include "isa/exec/interpreter.h"
#include "isa/exec/line_claims.h"
#include "isa/machine/leftovers.h"

namespace fermisim::isa {

// On one thread, a block that outlasts its turn lets others in, and so does a warp. When that happens depends
// on all that ran before. A part cannot know, so it must show that it makes no difference, in one of two
// ways.
enum class Proof : uint8_t {
  // No turn runs out. Then the blocks run one after another, and each inherits the registers and the shared
  // and private memory of the last.
  ShortTurns,
  // The kernel inherits nothing and has no barrier, and no warp touches a word that another writes.
  IndependentWarps,
};

// Its functions throw Dependence and Fault.
class alignas(64) GridPart {
 public:
  // `latest` and `sm` are as the run on one thread left them.
  GridPart(const Interpreter& interpreter, Proof proof, const Block& latest, const SmContext& sm,
           LineClaims& claims, uint32_t number, uint64_t first, uint64_t end);

  // For a part that does not come just after `latest`: guesses what its first block inherits, by running the
  // blocks before it. The caller must undo their writes, and let no other part run meanwhile.
  void guess_inheritance(UndoLog& undo);
  // Once the part before it has run. `inherited` holds the registers that matter.
  bool guessed_right(const GridPart& before, const RegisterSet& inherited) const;

  // The first part also finishes `latest`. It calls go_on() every so often, with the number of blocks that it
  // has finished since, and that may throw.
  void run(UndoLog& undo, const std::function<void(uint64_t blocks)>& go_on);
  const InstructionCounts& counts() const { return counts_; }

 private:
  void run_in_short_turns();
  void run_warp_by_warp();
  void check_in();

  SmContext sm_;
  const Interpreter& interpreter_;
  Proof proof_;
  uint64_t first_, end_;
  Claimant claimant_;
  Block block_;
  Block guess_;
  InstructionCounts counts_;
  const std::function<void(uint64_t)>* go_on_ = nullptr;
  uint64_t next_check_in_ = 0;  // by the clock
  uint64_t blocks_untold_ = 0;
};

}  // namespace fermisim::isa
