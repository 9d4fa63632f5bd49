// Fills in a Survey while a launch runs functionally.
#pragma once

#include <algorithm>
#include <vector>

#include "isa/exec/survey.h"

namespace fermisim::isa {

class Surveyor {
 public:
  Surveyor(Survey& survey, size_t ops) : survey_(survey), changes_(ops + 1) {}

  // A warp executed the ops from `first` up to `end`.
  void count_ops(uint32_t first, uint32_t end) {
    ++changes_[first].executed;
    --changes_[end].executed;
  }
  // So many of its lanes were off for each of those.
  void count_idle_lanes(uint32_t first, uint32_t end, unsigned idle_lanes) {
    changes_[first].idle_lanes += idle_lanes;
    changes_[end].idle_lanes -= idle_lanes;
  }
  // After an op that had lanes, and is not control flow.
  void count_cost(const Op& op, SmContext& sm) {
    if (op.unit < Unit::Sfu || op.unit == Unit::Control) return;
    if (op.unit <= Unit::Double) {
      work_.extra_slots += kSlotsOfSlowOp;
      return;
    }
    if (op.unit == Unit::Texture) count_sectors(sm.texture);
    Access& access = sm.access;
    if (access.lanes == 0) return;
    // Conflicts take long to count, so that is done for one access in 16, in no regular order.
    if (!access.contiguous && (accesses_ += 0x9e37'79b9u) >> 28 == 0)
      work_.extra_slots += 16 * kSlotsOfRepeat * repeats_of(access, op.opcode == Opcode::Atom);
    if (access.space == Space::Global) count_lines(op, access);
    access.lanes = 0;
  }

  // `block` counts from the launch's first.
  void begin_turn(uint64_t block) {
    if (block - group_start_ >= survey_.group_blocks) change_group(block);
  }
  // `whole_block` is all that the block executed if it has finished, or 0.
  void end_turn(uint64_t executed, uint64_t whole_block) {
    work_.warp_instructions += executed;
    work_.blocks += whole_block != 0 ? 1 : 0;
    work_.longest_block = std::max(work_.longest_block, whole_block);
  }
  void end_launch();

 private:
  // For Work::extra_slots.
  static constexpr uint64_t kSlotsOfSlowOp = 7, kSlotsOfRepeat = 4;

  void count_sectors(TextureAccess& texture);
  void count_lines(const Op& op, const Access& access);
  void touch_queued();
  void change_group(uint64_t block);

  Survey& survey_;
  // By pc, how each op's counts differ from those of the op before it. So a run of ops costs two updates.
  std::vector<Survey::OpCount> changes_;
  // Lines that RecentLines has yet to see. Looked up together, their misses in the host's cache overlap.
  std::array<uint32_t, 512> queue_;
  size_t queued_ = 0;
  uint32_t accesses_ = 0;
  uint64_t group_start_ = 0;  // the first block of the running block's group
  Work work_;                 // yet to be added to that group
};

}  // namespace fermisim::isa
