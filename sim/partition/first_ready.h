// First ready, then first come (Rixner et al., ISCA 2000). It finishes the row in hand, and then takes the
// request whose column command can go soonest. That also batches reads and writes, as turning the bus takes
// time.
#pragma once

#include <utility>

#include "sim/partition/dram_scheduler.h"

namespace fermisim::sim {

class FirstReady final : public DramScheduler {
 public:
  explicit FirstReady(const Setup& setup);
  size_t pick(std::span<const DramRequest> queue, const DramTiming& channel, FineTime now) override;

  // pick() for any records with a `stream` and an `arrival`. It never prefers a request to an older one of
  // the same stream, so it need be shown only the oldest of each.
  template <typename Queue>
  size_t choose(Queue queue, const DramTiming& channel, FineTime now) {
    const size_t chosen = now > queue[0].arrival + age_limit_ ? 0 : first_ready(queue, channel, now);
    const DramStream stream = queue[chosen].stream;
    run_ = stream.write == last_.write ? run_ + 1 : 1;
    if (stream != last_) before_last_ = std::exchange(last_, stream);
    return chosen;
  }

 private:
  static constexpr size_t kNone = ~size_t{0};

  size_t first_ready(auto queue, const DramTiming& channel, FineTime now) {
    if (run_length_ != 0 && run_ >= run_length_) {
      const size_t other = soonest(queue, channel, now, [&](DramStream s) { return s.write != last_.write; });
      if (other != kNone) return other;
      run_ = 0;
    }
    if (queue.size() == 1) return 0;
    // With bank groups it has two rows in hand, which take turns.
    if (!channel.is_group_busy(last_, now)) {
      if (const size_t next = next_of(last_, queue); next != kNone) return next;
    } else if (before_last_.write == last_.write && channel.is_open(before_last_) &&
               !channel.is_group_busy(before_last_, now)) {
      if (const size_t next = next_of(before_last_, queue); next != kNone) return next;
    }
    return soonest(queue, channel, now, [](DramStream) { return true; });
  }

  static size_t next_of(DramStream stream, auto queue) {
    for (size_t i = 0; i < queue.size(); ++i) {
      if (queue[i].stream == stream) return i;
    }
    return kNone;
  }

  static size_t soonest(auto queue, const DramTiming& channel, FineTime now, auto wanted) {
    size_t best = kNone;
    FineTime best_time = ~FineTime{0};
    for (size_t i = 0; i < queue.size() && best_time > now; ++i) {
      if (!wanted(queue[i].stream)) continue;
      const FineTime time = channel.column_time(queue[i].stream, queue[i].arrival);
      best = time < best_time ? i : best;
      best_time = std::min(time, best_time);
    }
    return best;
  }

  FineTime age_limit_;
  uint64_t run_length_;
  uint64_t run_ = 0;
  DramStream last_;
  DramStream before_last_;
};

}  // namespace fermisim::sim
