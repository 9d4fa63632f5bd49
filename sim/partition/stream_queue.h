// A DRAM queue that is sorted into streams, each first in, first out. A full queue usually has only a few, so
// a scheduler that serves each stream in order has far less to look through.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "sim/partition/dram_timing.h"

namespace fermisim::sim {

class StreamQueue {
 public:
  // The oldest request of a stream.
  struct Head {
    FineTime arrival = 0;
    DramStream stream;
    uint64_t number = 0;  // rises with each request that is queued
    uint32_t id = 0;
    uint32_t newest = 0;  // the id of the stream's last request
  };

  // Ids are below `capacity`.
  explicit StreamQueue(size_t capacity) : entries_(capacity), heads_(2 * capacity) {}
  StreamQueue(const StreamQueue&) = delete;
  StreamQueue& operator=(const StreamQueue&) = delete;

  // The oldest first.
  std::span<const Head> heads() const { return {first_, end_}; }

  // For the caller to set what push() does not.
  DramRequest& operator[](uint32_t id) { return entries_[id].request; }
  [[gnu::always_inline]] void push(uint32_t id, DramStream stream, FineTime arrival) {
    DramRequest& request = entries_[id].request;
    request.arrival = arrival;
    request.stream = stream;
    request.id = id;
    entries_[id].number = ++pushed_;
    const auto wanted = std::bit_cast<uint64_t>(stream);  // or the compiler packs it anew in each turn
    for (Head* head = end_; head != first_;) {
      if (std::bit_cast<uint64_t>((--head)->stream) != wanted) continue;
      entries_[std::exchange(head->newest, id)].next = id;
      return;
    }
    if (end_ == heads_.data() + heads_.size()) [[unlikely]] {
      end_ = std::copy(first_, end_, heads_.data());
      first_ = heads_.data();
    }
    *end_++ = {arrival, stream, pushed_, id, id};
  }

  // Takes the request that heads()[index] shows. It stays as it is until its id is pushed again.
  DramRequest& pop(size_t index) {
    Head* place = first_ + index;
    Entry& entry = entries_[place->id];
    const uint32_t newest = place->newest;
    if (place->id == newest) {
      // It is usually among the oldest, so the gap is closed from that side.
      if (index != 0) std::copy_backward(first_, place, place + 1);
      ++first_;
    } else {
      const Entry& next = entries_[entry.next];
      for (; place + 1 != end_ && place[1].number < next.number; ++place) *place = place[1];
      *place = {next.request.arrival, next.request.stream, next.number, entry.next, newest};
    }
    return entry.request;
  }

 private:
  struct Entry {
    DramRequest request;
    uint64_t number = 0;
    uint32_t next = 0;  // in its stream, unless it is the newest
  };

  std::vector<Entry> entries_;  // by id
  std::vector<Head> heads_;
  Head* first_ = heads_.data();
  Head* end_ = heads_.data();
  uint64_t pushed_ = 0;
};

}  // namespace fermisim::sim
