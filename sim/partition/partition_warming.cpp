// What happens to a slice of the L2 between timed runs, and so takes no time: lines are brought in by
// launches that are not timed, and dropped when the host writes them.
#include <utility>

#include "sim/partition/l2_controller_port.h"
#include "sim/partition/partition.h"
#include "sim/partition/resized_tags.h"

namespace fermisim::sim {

uint32_t Partition::allocate_at_once(Line line, Line local) {
  const uint32_t set = tags_.set_of(local);
  uint32_t position = tags_.find(set, line);
  if (position == TagArray::kAbsent) {
    position = tags_.choose_victim(set);
    if (const uint32_t row = std::exchange(states_[position], {}).row; row != kNoId)
      write_row(row, nullptr, Written::Stay);
    tags_.put(position, line);
  } else {
    tags_.touch(position);
  }
  return position;
}

void Partition::warm(Line line, Line local, SectorMask read, WordMask written) {
  if (not_kept_ == 0) return;
  const uint32_t position = resized_ ? allocate_resized({{.cause = Cause::Prefetch}, line, 0}, local,
                                                        read | sectors_of(written), nullptr)
                                     : allocate_at_once(line, local);
  if (whole_lines_ && read != 0) {
    read = resized_ ? resized_->widen(read) : kAllSectors;
    for (uint32_t part = 0; resized_ && part < resized_->parts(); ++part)
      states_[resized_->position_of(line - line % resized_->parts() + part)].valid |= read;
  }
  LineState& state = states_[position];
  state.dirty |= written;
  state.valid |= read | (ecc_ ? sectors_of(state.dirty) : whole_sectors_of(state.dirty));
  if (written != 0) note_dirty(position, local, nullptr);
}

void Partition::invalidate(Line line, Line local) {
  if (controller_) controller_->dropped(line, line);
  if (resized_) {
    if (const uint32_t position = resized_->remove(line, local); position != TagArray::kAbsent)
      states_[position] = {};
  }
  if (tags_.size() == 0) return;
  const uint32_t position = tags_.find(tags_.set_of(local), line);
  if (position == TagArray::kAbsent) return;
  tags_.remove(position);
  states_[position] = {};
}

void Partition::invalidate_range(Line first, Line last) {
  if (controller_) controller_->dropped(first, last);
  for (uint32_t position = 0; position < not_kept_; ++position) {
    const Line line = line_at(position);
    if (line < first || line > last) continue;
    if (resized_) {
      resized_->remove(line, addresses_.locate(line).local);
    } else {
      tags_.remove(position);
    }
    states_[position] = {};
  }
}

}  // namespace fermisim::sim
