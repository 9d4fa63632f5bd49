#include "isa/exec/grid_part.h"

#include <algorithm>
#include <cstring>

namespace fermisim::isa {
namespace {

// The last block of a row may fill only some of its shared memory, and leave the rest from the one before.
constexpr uint64_t kBlocksForGuess = 2;
// In warp instructions. A longer block may never end, and only the run on one thread can say why.
constexpr uint64_t kLongestBlock = 1 << 24;
constexpr uint64_t kCheckInterval = 8192;

}  // namespace

GridPart::GridPart(const Interpreter& interpreter, Proof proof, const Block& latest, const SmContext& sm,
                   LineClaims& claims, uint32_t number, uint64_t first, uint64_t end)
    : interpreter_(interpreter), proof_(proof), first_(first), end_(end), claimant_(claims, number) {
  sm_.overrun_ops = sm.overrun_ops;
  block_.copy_from(latest, sm_);
}

void GridPart::guess_inheritance(UndoLog& undo) {
  sm_.undo = &undo;
  for (uint64_t index = std::max(first_, block_.index() + 1 + kBlocksForGuess) - kBlocksForGuess;
       index < first_; ++index) {
    block_.start(block_.grid(), index, sm_);
    run_in_short_turns();
  }
  guess_.copy_from(block_, sm_);
  counts_ = {};
}

bool GridPart::guessed_right(const GridPart& before, const RegisterSet& inherited) const {
  const Block& truth = before.block_;
  const auto agree = [&](const Warp& warp) {
    const Warp& guess = guess_.warps()[warp.index];
    for (unsigned number = 0; number < truth.launch().kernel->registers; ++number) {
      if (inherited.registers[number] && warp.destination(number).lane != guess.destination(number).lane)
        return false;
    }
    for (unsigned number = 0; number < kPredicates; ++number) {
      if (inherited.predicates[number] && warp.predicates[number] != guess.predicates[number]) return false;
    }
    const size_t private_bytes = size_t{truth.local_bytes()} * kWarpSize;
    return private_bytes == 0 || std::memcmp(truth.local(warp), guess_.local(guess), private_bytes) == 0;
  };
  return std::ranges::equal(truth.shared(), guess_.shared()) && std::ranges::all_of(truth.warps(), agree);
}

void GridPart::run(UndoLog& undo, const std::function<void(uint64_t)>& go_on) {
  sm_.undo = &undo;
  sm_.claimant = &claimant_;
  go_on_ = &go_on;
  if (first_ == block_.index() + 1 && !block_.finished()) run_warp_by_warp();
  for (uint64_t index = first_; index < end_; ++index) {
    block_.start(block_.grid(), index, sm_);
    proof_ == Proof::ShortTurns ? run_in_short_turns() : run_warp_by_warp();
    ++blocks_untold_;
    check_in();
  }
  next_check_in_ = 0;
  check_in();
}

void GridPart::run_in_short_turns() {
  const uint64_t end = counts_.warp_instructions + kBlockTurn;
  while (!block_.finished()) {
    for (WarpMask rest = block_.runnable(); rest != 0; rest &= rest - 1) {
      const uint64_t until = std::min(counts_.warp_instructions + kWarpTurn, end);
      if (interpreter_.run(block_.warps()[std::countr_zero(rest)], counts_, until) == Outcome::Done)
        throw Dependence();
    }
  }
}

void GridPart::run_warp_by_warp() {
  const uint64_t end = counts_.warp_instructions + kLongestBlock;
  for (WarpMask rest = block_.live(); rest != 0; rest &= rest - 1) {
    Warp& warp = block_.warps()[std::countr_zero(rest)];
    claimant_.begin_warp();
    while (interpreter_.run(warp, counts_, counts_.warp_instructions + kCheckInterval) == Outcome::Done) {
      if (counts_.warp_instructions > end) throw Dependence();
      check_in();
    }
  }
}

void GridPart::check_in() {
  // A warning is given only the first time, and names the block that it came from.
  if (!sm_.messages.empty()) throw Dependence();
  if (counts_.warp_instructions < next_check_in_) return;
  next_check_in_ = counts_.warp_instructions + kCheckInterval;
  (*go_on_)(std::exchange(blocks_untold_, 0));
}

}  // namespace fermisim::isa
