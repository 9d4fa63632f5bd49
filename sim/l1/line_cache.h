// An SM's L1 or constant cache. A miss takes an MSHR, and its line takes a way when it arrives, or reserves
// one at once. Later reads of the line wait in the MSHR if that has room for them, and are deferred if not.
// Here a Line is one of the cache's own size, and a Transaction is of 128 bytes as everywhere: see LineSize.
#pragma once

#include <deque>
#include <utility>
#include <vector>

#include "sim/cache/cache_events.h"
#include "sim/cache/controller.h"
#include "sim/cache/tag_array.h"
#include "sim/l1/line_size.h"

namespace fermisim::sim {

class LineCache {
 public:
  // Has a say in the lines that enter and leave.
  class Gate {
   public:
    virtual ~Gate() = default;
    virtual bool keeps(Line line, const Requester& requester, Cycle now) = 0;
    // True if the dirty words need not be written back.
    virtual bool takes(const EvictedLine& victim, const Requester& requester, Cycle now) = 0;
  };

  // The request that a line has arrived for.
  struct Arrival {
    Line line;
    uint32_t set;
    Origin origin;
  };

  struct Misses {
    uint32_t mshrs;
    uint32_t merge_limit = 0;  // reads that an MSHR holds; 0 is no limit
    Allocation allocation = Allocation::OnFill;
    bool merges_warps = true;  // or else an MSHR holds the reads of one warp only
  };

  LineCache(const PolicySetup& setup, const CacheShape& shape, const Misses& misses, CrossbarPort& port,
            Client client);
  LineCache(const PolicySetup& setup, const CacheShape& shape, uint32_t mshrs, CrossbarPort& port,
            Client client)
      : LineCache(setup, shape, Misses{mshrs}, port, client) {}
  void set_gate(Gate& gate);
  // Empties it and takes another shape, while no line is in flight. Its gate and its watcher must be set
  // again.
  void reshape(const PolicySetup& setup, const CacheShape& shape);

  bool exists() const { return tags_.size() != 0; }
  const LineSize& line_size() const { return line_size_; }
  uint32_t ways() const { return tags_.ways(); }
  uint32_t sets() const { return tags_.size() / ways(); }
  uint32_t set_of(Line line) const { return tags_.set_of(line) / ways(); }
  bool contains(Line line) const {
    return exists() && tags_.find(tags_.set_of(line), line) != TagArray::kAbsent;
  }
  // The rest name a set by the position of its first way.
  uint32_t positions() const { return tags_.size(); }
  uint32_t first_way_for(Line line) const { return tags_.set_of(line); }
  bool is_all_reserved(uint32_t set) const { return tags_.is_all_reserved(set); }
  bool can_miss() const { return mshrs_.size() < mshr_count_ && port_.has_credit(); }
  // Empty to watch no more.
  void watch(CacheEvents::Watcher watcher) { events_.watch(std::move(watcher), tags_.size()); }

  // What read() and write() would do. The caller of write() must know that it finds a way.
  AccessResult probe_read(Line line, unsigned warp, Allocation allocation);
  AccessResult probe_write(Line line) const;

  // `waiter` is what fill() will report, unless it is a hit.
  AccessResult read(Line line, uint32_t set, const Requester& reader, uint32_t waiter, Cycle now,
                    Allocation allocation = Allocation::Default);
  // Whether it requested the line.
  bool prefetch(Line line, const Requester& reader, Cycle now, Allocation allocation = Allocation::Default);
  // Keeps the words, which lie in one line, until that is evicted. It does not fetch the rest of the line.
  // Returns whether the line was present.
  bool write(Transaction what, const Requester& writer, Cycle now);
  void evict(Line line);
  // The same for a line that may be dirty.
  void invalidate(Line line, const Requester& requester, Cycle now);
  // A write on its way to the L2 takes a way of a set that has one to give. The oldest gives its way back
  // first, and the set is returned.
  void buffer_write(Line line, uint32_t set, const Requester& writer, Cycle now);
  uint32_t drain_write();
  size_t buffered_writes() const { return buffered_writes_.size(); }
  // Nothing is sent for a requester without a kernel.
  void write_back(Transaction what, const Requester& requester, Cycle now);
  void clear();

  // Brings what fill() will need for this reply into the host's cache.
  void expect(const Ticket& ticket) const { mshrs_.prefetch(ticket.id); }
  // A large line comes in several replies. Returns whether this one is its last, and so calls for fill().
  bool completes_line(const Ticket& ticket) { return --mshrs_[ticket.id].replies == 0; }
  Arrival arrival_of(const Ticket& ticket) {
    const Mshr& mshr = mshrs_[ticket.id];
    return {mshr.line, mshr.set, mshr.origin};
  }
  // A line has arrived: calls visit(waiter) for each read that waited for it.
  template <typename Visit>
  [[gnu::always_inline]] void fill(const Ticket& ticket, Cycle now, Visit visit) {
    const Mshr& mshr = mshrs_[ticket.id];
    const uint32_t first = mshr.first_waiter;
    const Waiters others = mshr.other_waiters;
    install(ticket, now);
    if (first != kNoId) visit(first);
    waiters_.release(others, visit);
  }

 private:
  using Waiters = WaitLists<uint32_t>::List;

  struct Mshr {
    Line line = 0;
    uint32_t set = 0;
    uint32_t next = kNoId;  // in its bucket
    Origin origin;          // of the first read
    bool stale = false;     // a store has overtaken it, so it serves its waiters and is not kept
    Allocation allocation = Allocation::OnFill;
    uint8_t warp = 0;     // of the latest read
    uint8_t replies = 1;  // that are still to come
    uint16_t reads = 0;
    uint32_t position = 0;  // that it has reserved, with Allocation::OnMiss
    uint32_t first_waiter = kNoId;
    Waiters other_waiters{};
  };

  struct Way {
    uint32_t set;
    uint32_t position;
  };

  // For a line that is absent, and has this MSHR or none.
  AccessResult probe_miss(uint32_t set, uint32_t mshr, unsigned warp, Allocation allocation);
  uint32_t& bucket_of(Line line) { return buckets_[table_hash(line, 9)]; }
  uint32_t find_mshr(Line line);
  uint32_t request(Line line, uint32_t set, const Requester& reader, Cycle now, Allocation allocation);
  Allocation resolve(Allocation allocation) const {
    return allocation == Allocation::Default ? allocation_ : allocation;
  }
  void request_parts(uint32_t mshr, const Requester& reader, Cycle now);
  void clean(uint32_t position, Line line, const Requester& requester, Cycle now);
  void install(const Ticket& ticket, Cycle now);
  void keep_on_fill(Mshr mshr, KernelOnSm* on_sm, Cycle now);
  void join(uint32_t mshr, const Requester& reader, uint32_t waiter, Cycle now);
  uint32_t allocate(Line line, uint32_t set, const Requester& reader, Cycle now);

  TagArray tags_;
  LineSize line_size_;
  std::vector<WordMask> dirty_;  // by position, and then by part of a large line
  std::vector<uint8_t> unread_;  // by position: a prefetch brought it, and no load has read it
  bool has_written_ = false;     // until then, `dirty_` is all zero
  bool has_prefetched_ = false;  // and likewise `unread_`
  Pool<Mshr> mshrs_;
  WaitLists<uint32_t> waiters_;
  CrossbarPort& port_;
  uint32_t mshr_count_;
  uint32_t merge_limit_;
  bool merges_warps_;
  Client client_;
  Allocation allocation_;
  Gate* gate_ = nullptr;
  std::vector<Origin> brought_by_;  // by position, for the gate
  std::deque<Way> buffered_writes_;
  CacheEvents events_;
  std::array<uint32_t, 512> buckets_;  // of MSHRs, by a hash of their line
};

inline uint32_t LineCache::find_mshr(Line line) {
  uint32_t id = bucket_of(line);
  while (id != kNoId && mshrs_[id].line != line) id = mshrs_[id].next;
  return id;
}

[[gnu::always_inline]] inline uint32_t LineCache::request(Line line, uint32_t set, const Requester& reader,
                                                          Cycle now, Allocation allocation) {
  uint32_t& bucket = bucket_of(line);
  const uint32_t id = mshrs_.add({});
  // Field by field: a copy of a record that has just been put together stalls the host.
  Mshr& mshr = mshrs_[id];
  mshr.line = line;
  mshr.set = set;
  mshr.next = std::exchange(bucket, id);
  mshr.allocation = resolve(allocation);
  mshr.warp = reader.origin.warp;
  if (line_size_.is_default()) [[likely]] {
    port_.read({line, kAllWords}, reader, client_, id, now);
  } else {
    request_parts(id, reader, now);
  }
  if (client_ == Client::L1) reader.on_sm->histograms.mshrs_in_use.add(mshrs_.size());
  mshr.origin = reader.origin;
  if (mshr.allocation == Allocation::OnMiss) {
    mshr.position = allocate(line, set, reader, now);
    tags_.reserve(set, mshr.position);
  }
  return id;
}

inline void LineCache::install(const Ticket& ticket, Cycle now) {
  mshrs_.take(ticket.id);
  const Mshr& mshr = mshrs_[ticket.id];
  uint32_t* link = &bucket_of(mshr.line);
  while (*link != ticket.id) link = &mshrs_[*link].next;
  *link = mshr.next;
  if (client_ == Client::L1)
    ticket.on_sm->counters_of(mshr.origin.pc)[Counter::L1MshrCycles] += now - ticket.sent;
  if (mshr.allocation != Allocation::OnMiss) return keep_on_fill(mshr, ticket.on_sm, now);
  tags_.fill(mshr.set, mshr.position, mshr.stale ? kNoLine : mshr.line);
  if (has_prefetched_) unread_[mshr.position] = mshr.reads == 0 ? 1 : 0;
}

[[gnu::always_inline]] inline AccessResult LineCache::probe_miss(uint32_t set, uint32_t mshr, unsigned warp,
                                                                 Allocation allocation) {
  using enum AccessResult;
  if (mshr != kNoId && !mshrs_[mshr].stale) {
    const Mshr& entry = mshrs_[mshr];
    const bool is_anothers = !merges_warps_ && entry.reads != 0 && entry.warp != warp;
    return is_anothers || entry.reads >= merge_limit_ ? MergeLimit : InFlight;
  }
  if (resolve(allocation) == Allocation::OnMiss && tags_.is_all_reserved(set)) return NoWay;
  if (mshrs_.size() >= mshr_count_) return NoMshr;
  return port_.has_credit() ? Miss : MissQueueFull;
}

// Here, so that the load/store unit runs it without a call.
[[gnu::always_inline]] inline AccessResult LineCache::read(Line line, uint32_t set, const Requester& reader,
                                                           uint32_t waiter, Cycle now,
                                                           Allocation allocation) {
  using enum AccessResult;
  if (const uint32_t position = tags_.find(set, line); position != TagArray::kAbsent) {
    tags_.touch(position, {reader.origin, line, now});
    events_.read(true, line, reader.origin, now);
    if (has_prefetched_ && std::exchange(unread_[position], 0) != 0) [[unlikely]]
      ++reader.counters()[Counter::L1PrefetchesUseful];
    return Hit;
  }
  const uint32_t in_flight = find_mshr(line);
  const AccessResult result = probe_miss(set, in_flight, reader.origin.warp, allocation);
  if (is_blocked(result)) return result;
  events_.read(result != Miss, line, reader.origin, now);  // before the eviction that a miss causes
  if (result == InFlight) {
    join(in_flight, reader, waiter, now);
    return InFlight;
  }
  Mshr& mshr = mshrs_[request(line, set, reader, now, allocation)];
  mshr.reads = 1;
  mshr.first_waiter = waiter;
  return Miss;
}

}  // namespace fermisim::sim
