// Messages that cross between the parts of the chip. They are posted in any order, and taken in order of
// time, a window at a time.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "sim/support/units.h"

namespace fermisim::sim {

inline constexpr Cycle kLongestWindow = 512;

struct Window {
  Cycle start = 0;
  Cycle end = 0;
};

// A Message has a member `time`, and a function source().
template <typename Message>
class Mailbox {
 public:
  void post(const Message& message) {
    messages_.push_back(message);
    earliest_ = std::min(earliest_, message.time);
  }

  Cycle earliest() const { return earliest_; }
  const std::vector<Message>& posted() const { return messages_; }

  // Calls visit(message) for those before the window's end, tick by tick, and within a tick by source and
  // then as they were posted, so the order does not depend on where windows fall. None lies before its start.
  // `visit` does not post here.
  template <typename Visit>
  void take(Window window, Visit visit) {
    if (earliest_ >= window.end) return;
    const auto ticks = static_cast<size_t>((window.end - window.start + kTick - 1) / kTick);
    Buckets buckets;
    fill(buckets, ticks, window);
    const Message* const messages = messages_.data();
    const Link* const next = next_.data();
    for (size_t word = 0; word * 64 < ticks; ++word) {
      for_each_bit(buckets.used[word], [&](unsigned bit) {
        Link link = buckets.first[word * 64 + bit];
        do visit(messages[index_of(link)]);
        while ((link = next[index_of(link)]) != kEnd);
      });
    }
    keep(buckets.first[kLater]);
  }

 private:
  // Names a message by its source and then its index, so that links compare as their messages are ordered.
  using Link = uint64_t;
  static constexpr Link kEnd = ~Link{0};
  static uint32_t index_of(Link link) { return static_cast<uint32_t>(link); }

  // A list for each tick of the window, and one for the messages that lie beyond it. A comparison sort would
  // cost the host several mispredicted branches for each message.
  static constexpr size_t kLater = kLongestWindow / kTick;
  struct Buckets {
    std::array<Link, kLater + 1> first;
    std::array<uint64_t, kLater / 64 + 1> used{};
  };

  // Most messages are posted in order of source. So, going backwards, nearly each belongs at its list's head.
  void fill(Buckets& buckets, size_t ticks, Window window) {
    std::fill_n(buckets.first.begin(), ticks, kEnd);
    buckets.first[kLater] = kEnd;
    if (next_.size() < messages_.size()) next_.resize(2 * messages_.size());
    const Message* const messages = messages_.data();
    Link* const next = next_.data();
    for (size_t index = messages_.size(); index-- > 0;) {
      const Message& message = messages[index];
      const uint64_t if_due = -uint64_t{message.time < window.end};  // a mask, as a branch would be a guess
      const size_t bucket = kLater ^ ((kLater ^ (message.time - window.start) / kTick) & if_due);
      const Link link = (Link{message.source()} << 32 & if_due) | index;
      Link* place = &buckets.first[bucket];
      while (*place < link) [[unlikely]]
        place = &next[index_of(*place)];
      next[index] = std::exchange(*place, link);
      buckets.used[bucket / 64] |= uint64_t{1} << bucket % 64;
    }
  }

  // Drops all but the messages of this list, which is in order of posting.
  void keep(Link link) {
    auto kept = messages_.begin();
    Cycle earliest = kNever;
    for (; link != kEnd; link = next_[link]) {
      earliest = std::min(earliest, messages_[link].time);
      *kept++ = messages_[link];
    }
    messages_.erase(kept, messages_.end());
    earliest_ = earliest;
  }

  std::vector<Message> messages_;
  Cycle earliest_ = kNever;
  std::vector<Link> next_;  // by index
};

}  // namespace fermisim::sim
