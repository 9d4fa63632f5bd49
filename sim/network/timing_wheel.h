// Orders records by time without moving them. It is a ring with a list for each tick, so a record that waits
// through several windows is not looked at until its own. It gives the order of a Mailbox.
#pragma once

#include <array>
#include <span>
#include <utility>

#include "sim/support/mailbox.h"
#include "sim/support/pool.h"

namespace fermisim::sim {

// A Record has a member `source`, and the members `time` and `next`, which the wheel sets.
template <typename Record>
class TimingWheel {
 public:
  // Ticks that lie this far apart share a list.
  static constexpr size_t kTicks = 1024;

  explicit TimingWheel(Pool<Record>& records) : records_(records) { newest_.fill(kNoId); }

  void post(uint32_t id, Cycle time) {
    const size_t slot = time / kTick % kTicks;
    Record& record = records_[id];
    record.time = time;
    record.next = std::exchange(newest_[slot], id);
    used_[slot / 64] |= uint64_t{1} << slot % 64;
    earliest_ = std::min(earliest_, time);
  }

  Cycle earliest() const { return earliest_; }

  // Calls visit(id, record) for those before the window's end, tick by tick, and within a tick by source and
  // then as they were posted. None lies before its start.
  template <typename Visit>
  void take(Window window, Visit visit) {
    // All the lists are found first, so that the host fetches their records into its cache side by side.
    std::array<uint32_t, kLongestWindow / kTick> lists;
    uint32_t* last = lists.data();
    const uint64_t end = divide_up(window.end, kTick);
    for (uint64_t tick = earliest_ / kTick; tick < end; tick = (tick | 63) + 1) {
      const size_t word = tick % kTicks / 64;
      uint64_t due = used_[word] & ~uint64_t{0} << tick % 64;
      if (end <= (tick | 63)) due &= (uint64_t{1} << end % 64) - 1;
      used_[word] &= ~due;
      for_each_bit(due, [&](unsigned bit) {
        *last = std::exchange(newest_[word * 64 + bit], kNoId);
        records_.prefetch(*last++);
      });
    }
    for (uint32_t id : std::span(lists.data(), last)) {
      if (records_[id].next == kNoId && records_[id].time < window.end) [[likely]] {
        visit(id, records_[id]);
      } else {
        for (id = sort_out(id, window.end); id != kNoId; id = records_[id].next) visit(id, records_[id]);
      }
    }
    earliest_ = find_earliest(window.end / kTick);
  }

 private:
  static_assert(kLongestWindow / kTick <= kTicks);

  // Returns in order those of a list that lie before `end`, and puts the rest back.
  uint32_t sort_out(uint32_t id, Cycle end) {
    const size_t slot = records_[id].time / kTick % kTicks;
    uint32_t due = kNoId;
    uint32_t* later = &newest_[slot];
    while (id != kNoId) {
      Record& record = records_[id];
      uint32_t* place = &due;
      if (record.time >= end) {
        place = std::exchange(later, &record.next);
        used_[slot / 64] |= uint64_t{1} << slot % 64;
      } else {
        while (*place != kNoId && records_[*place].source < record.source) place = &records_[*place].next;
      }
      id = std::exchange(record.next, std::exchange(*place, id));
    }
    return due;
  }

  // No record lies before `first`. The search ends at the first that is not a lap or more ahead.
  Cycle find_earliest(uint64_t first) {
    Cycle earliest = kNever;
    for (uint64_t tick = first; tick < first + kTicks; tick = (tick | 63) + 1) {
      for (uint64_t used = used_[tick % kTicks / 64] >> tick % 64; used != 0; used &= used - 1) {
        const uint64_t found = tick + lowest(used);
        for (uint32_t id = newest_[found % kTicks]; id != kNoId; id = records_[id].next)
          earliest = std::min(earliest, records_[id].time);
        if (earliest / kTick <= found) return earliest;
      }
    }
    return earliest;
  }

  Pool<Record>& records_;
  Cycle earliest_ = kNever;
  std::array<uint64_t, kTicks / 64> used_{};  // a bit for each list that is not empty
  std::array<uint32_t, kTicks> newest_;
};

}  // namespace fermisim::sim
