#include "isa/exec/surveyor.h"

#include <utility>

namespace fermisim::isa {

void Surveyor::count_sectors(TextureAccess& texture) {
  touch_queued();
  turn_.lines += texture.sectors.size();
  for (const uint32_t sector : texture.sectors)
    turn_.new_lines += survey_.recent.touch(sector >> kLineShift, false) ? 1 : 0;
  texture.sectors.clear();
}

void Surveyor::count_lines(const Op& op, const Access& access) {
  const bool writes = op.opcode == Opcode::St || op.opcode == Opcode::Atom || op.opcode == Opcode::Sust;
  // An access has at most one line for each lane.
  if (queued_ + kWarpSize > queue_.size()) touch_queued();
  size_t queued = queued_;
  for_each_line(access, [&](uint32_t line) { queue_[queued++] = {line, writes}; });
  queued_ = queued;
}

void Surveyor::touch_queued() {
  turn_.lines += queued_;
  turn_.new_lines += survey_.recent.touch({queue_.data(), std::exchange(queued_, 0)});
}

void Surveyor::end_turn(uint64_t block, uint64_t executed, uint64_t whole_block) {
  touch_queued();
  turn_.warp_instructions = executed;
  turn_.blocks = whole_block != 0 ? 1 : 0;
  turn_.longest_block = whole_block;
  const uint64_t group = block / survey_.group_blocks;
  if (survey_.groups.size() <= group) survey_.groups.resize(group + 1);
  survey_.groups[group] += std::exchange(turn_, {});
}

void Surveyor::end_launch() {
  touch_queued();
  survey_.ops.resize(changes_.size() - 1);
  Survey::OpCount count;
  for (size_t pc = 0; pc < survey_.ops.size(); ++pc) {
    survey_.ops[pc].executed += count.executed += changes_[pc].executed;
    survey_.ops[pc].idle_lanes += count.idle_lanes += changes_[pc].idle_lanes;
  }
}

}  // namespace fermisim::isa
