#include "isa/exec/surveyor.h"

#include <utility>

namespace fermisim::isa {

void Surveyor::count_sectors(TextureAccess& texture) {
  for (const uint32_t sector : texture.sectors) {
    if (queued_ == queue_.size()) touch_queued();
    queue_[queued_++] = RecentLines::key_of(sector >> kLineShift, false);
  }
  texture.sectors.clear();
}

void Surveyor::count_lines(const Op& op, const Access& access) {
  const bool writes = op.opcode == Opcode::St || op.opcode == Opcode::Atom || op.opcode == Opcode::Sust;
  // An access has at most one line for each lane.
  if (queued_ + kWarpSize > queue_.size()) touch_queued();
  size_t queued = queued_;
  for_each_line(access, [&](uint32_t line) { queue_[queued++] = RecentLines::key_of(line, writes); });
  queued_ = queued;
}

void Surveyor::touch_queued() {
  work_.lines += queued_;
  work_.new_lines += survey_.recent.touch({queue_.data(), std::exchange(queued_, 0)});
}

void Surveyor::change_group(uint64_t block) {
  touch_queued();
  const uint64_t group = group_start_ / survey_.group_blocks;
  if (survey_.groups.size() <= group) survey_.groups.resize(group + 1);
  survey_.groups[group] += std::exchange(work_, {});
  group_start_ = block - block % survey_.group_blocks;
}

void Surveyor::end_launch() {
  if (work_.warp_instructions != 0) change_group(0);
  survey_.ops.resize(changes_.size() - 1);
  Survey::OpCount count;
  for (size_t pc = 0; pc < survey_.ops.size(); ++pc) {
    survey_.ops[pc].executed += count.executed += changes_[pc].executed;
    survey_.ops[pc].idle_lanes += count.idle_lanes += changes_[pc].idle_lanes;
  }
}

}  // namespace fermisim::isa
