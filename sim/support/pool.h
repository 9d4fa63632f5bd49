#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace fermisim::sim {

inline constexpr uint32_t kNoId = ~uint32_t{0};

// Records that are known by a small number while in use. It grows to its high-water mark and then allocates
// no more. add() may move the records.
template <typename Record>
class Pool {
 public:
  [[gnu::always_inline]] uint32_t add(const Record& record) {
    if (size_ == capacity_) [[unlikely]]
      return grow(Record(record));
    const uint32_t id = ids_[size_++];
    records_[id] = record;
    return id;
  }

  // The same for a caller that will set every field. The record holds whatever it did last.
  [[gnu::always_inline]] uint32_t add_unset() { return size_ != capacity_ ? ids_[size_++] : grow(); }

  Record take(uint32_t id) {
    ids_[--size_] = id;
    return records_[id];
  }

  Record& operator[](uint32_t id) { return records_[id]; }
  uint32_t size() const { return size_; }
  // Into the host's cache.
  void prefetch(uint32_t id) const { __builtin_prefetch(&records_[id]); }

 private:
  [[gnu::cold, gnu::noinline]] uint32_t grow(Record&& record) {
    records_.push_back(std::move(record));
    ids_.push_back(size_);
    ++capacity_;
    return size_++;
  }

  [[gnu::cold, gnu::noinline]] uint32_t grow() { return grow(Record{}); }

  std::vector<Record> records_;
  // From `size_` on, the free ones. They lie apart from the records, which the host then need not fetch to
  // add one.
  std::vector<uint32_t> ids_;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
};

// Many first-in, first-out lists that share their storage: who waits for each line in flight.
template <typename Waiter>
class WaitLists {
 public:
  struct List {
    uint32_t first = kNoId;
    uint32_t last = kNoId;
  };

  void append(List& list, const Waiter& waiter) {
    const uint32_t id = links_.add({waiter, kNoId});
    (list.first == kNoId ? list.first : links_[list.last].next) = id;
    list.last = id;
  }

  // Its first waiter, into the host's cache.
  void prefetch(List list) const {
    if (list.first != kNoId) links_.prefetch(list.first);
  }

  // Calls visit(waiter) for each, and frees the list.
  template <typename Visit>
  void release(List list, Visit visit) {
    for (uint32_t id = list.first; id != kNoId;) {
      const Link link = links_.take(id);
      id = link.next;
      visit(link.waiter);
    }
  }

 private:
  struct Link {
    Waiter waiter;
    uint32_t next;
  };

  Pool<Link> links_;
};

}  // namespace fermisim::sim
