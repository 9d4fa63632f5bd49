#include "sim/l1/line_cache.h"

#include <utility>

namespace fermisim::sim {

using enum AccessResult;

LineCache::LineCache(const PolicySetup& setup, const CacheShape& shape, const Misses& misses,
                     CrossbarPort& port, Client client)
    : tags_(setup, shape),
      line_size_(shape.line_bytes),
      dirty_(size_t{tags_.size()} * line_size_.parts()),
      unread_(tags_.size()),
      port_(port),
      mshr_count_(misses.mshrs),
      merge_limit_(misses.merge_limit != 0 ? misses.merge_limit : ~uint32_t{0}),
      merges_warps_(misses.merges_warps),
      client_(client),
      allocation_(misses.allocation) {
  buckets_.fill(kNoId);
}

void LineCache::set_gate(Gate& gate) {
  gate_ = &gate;
  brought_by_.resize(tags_.size());
}

void LineCache::reshape(const PolicySetup& setup, const CacheShape& shape) {
  tags_ = TagArray(setup, shape);
  dirty_.assign(size_t{tags_.size()} * line_size_.parts(), 0);
  unread_.assign(tags_.size(), 0);
}

AccessResult LineCache::probe_read(Line line, unsigned warp, Allocation allocation) {
  const uint32_t set = tags_.set_of(line);
  return tags_.find(set, line) != TagArray::kAbsent ? Hit
                                                    : probe_miss(set, find_mshr(line), warp, allocation);
}

AccessResult LineCache::probe_write(Line line) const {
  if (contains(line)) return Hit;
  return tags_.is_all_reserved(tags_.set_of(line)) ? NoWay : Miss;
}

bool LineCache::prefetch(Line line, const Requester& reader, Cycle now, Allocation allocation) {
  if (find_mshr(line) != kNoId || probe_read(line, reader.origin.warp, allocation) != Miss) return false;
  request(line, tags_.set_of(line), reader.with(Cause::Prefetch), now, allocation);
  has_prefetched_ = true;
  return true;
}

void LineCache::request_parts(uint32_t mshr, const Requester& reader, Cycle now) {
  mshrs_[mshr].replies = static_cast<uint8_t>(line_size_.parts());
  for (uint32_t part = 0; part < line_size_.parts(); ++part)
    port_.read(line_size_.part_of(mshrs_[mshr].line, part), reader, client_, mshr, now);
}

void LineCache::join(uint32_t id, const Requester& reader, uint32_t waiter, Cycle now) {
  Mshr& mshr = mshrs_[id];
  if (mshr.allocation == Allocation::OnMiss) tags_.touch(mshr.position, {reader.origin, mshr.line, now});
  mshr.warp = reader.origin.warp;
  if (mshr.reads++ != 0) return waiters_.append(mshr.other_waiters, waiter);
  // Only a prefetch leaves an MSHR without a read.
  mshr.first_waiter = waiter;
  ++reader.counters()[Counter::L1PrefetchesUseful];
  ++reader.counters()[Counter::L1PrefetchesLate];
}

// The MSHR is a copy, as the gate may send requests that take its place.
void LineCache::keep_on_fill(Mshr mshr, KernelOnSm* on_sm, Cycle now) {
  const Requester reader{on_sm, mshr.origin};
  if (mshr.allocation != Allocation::OnFill || mshr.stale || tags_.is_all_reserved(mshr.set) ||
      (gate_ != nullptr && !gate_->keeps(mshr.line, reader, now)))
    return;
  const uint32_t position = allocate(mshr.line, mshr.set, reader, now);
  if (has_prefetched_) unread_[position] = mshr.reads == 0 ? 1 : 0;
}

uint32_t LineCache::allocate(Line line, uint32_t set, const Requester& reader, Cycle now) {
  const CacheAccess access{reader.origin, line, now};
  const uint32_t position = tags_.choose_unreserved_victim(set, access);
  const Line victim = tags_.line_at(position);
  events_.replaced(position, victim, reader.origin, now);
  bool taken = victim == kNoLine;
  if (gate_ != nullptr) [[unlikely]] {
    const EvictedLine evicted{.line = victim,
                              .dirty = dirty_[position],
                              .brought_by = std::exchange(brought_by_[position], reader.origin),
                              .evicted_by = reader.origin};
    taken = taken || gate_->takes(evicted, reader, now);
  }
  if (has_written_ && (!line_size_.is_default() || dirty_[position] != 0))
    clean(position, taken ? kNoLine : victim, reader, now);
  tags_.put(position, access);
  return position;
}

// Writes the position's dirty words back, or drops them if `line` is kNoLine.
void LineCache::clean(uint32_t position, Line line, const Requester& requester, Cycle now) {
  for (uint32_t part = 0; part < line_size_.parts(); ++part) {
    const WordMask words = std::exchange(dirty_[position * line_size_.parts() + part], 0);
    if (line != kNoLine) write_back({line_size_.part_of(line, part).line, words}, requester, now);
  }
}

void LineCache::buffer_write(Line line, uint32_t set, const Requester& writer, Cycle now) {
  const uint32_t position = allocate(line, set, writer, now);
  tags_.reserve(set, position);
  buffered_writes_.push_back({set, position});
}

uint32_t LineCache::drain_write() {
  const Way way = buffered_writes_.front();
  buffered_writes_.pop_front();
  tags_.fill(way.set, way.position, kNoLine);
  return way.set;
}

void LineCache::write_back(Transaction what, const Requester& requester, Cycle now) {
  if (what.words == 0 || requester.on_sm == nullptr) return;
  ++requester.counters()[Counter::L1Writebacks];
  port_.write(what, requester.with(Cause::WriteBack), Client::Nobody, 0, now);
}

bool LineCache::write(Transaction what, const Requester& writer, Cycle now) {
  const Line line = line_size_.line_of(what);
  const uint32_t set = tags_.set_of(line);
  uint32_t position = tags_.find(set, line);
  const bool present = position != TagArray::kAbsent;
  if (present) {
    tags_.touch(position, {writer.origin, line, now});
  } else {
    if (const uint32_t mshr = find_mshr(line); mshr != kNoId) mshrs_[mshr].stale = true;
    position = allocate(line, set, writer, now);
    unread_[position] = 0;
  }
  has_written_ = true;
  dirty_[position * line_size_.parts() + what.line % line_size_.parts()] |= what.words;
  return present;
}

void LineCache::evict(Line line) {
  if (!exists()) return;
  if (const uint32_t position = tags_.find(tags_.set_of(line), line); position != TagArray::kAbsent) {
    tags_.remove(position);
  } else if (const uint32_t mshr = find_mshr(line); mshr != kNoId) {
    mshrs_[mshr].stale = true;
  }
}

void LineCache::invalidate(Line line, const Requester& requester, Cycle now) {
  if (contains(line)) clean(tags_.find(tags_.set_of(line), line), line, requester, now);
  evict(line);
}

void LineCache::clear() {
  tags_.clear();
  buffered_writes_.clear();
  if (mshrs_.size() == 0) return;
  // Lines in flight have lost the ways that they had reserved.
  for (const uint32_t first : buckets_) {
    for (uint32_t id = first; id != kNoId; id = mshrs_[id].next) {
      if (mshrs_[id].allocation == Allocation::OnMiss) mshrs_[id].allocation = Allocation::Never;
    }
  }
}

}  // namespace fermisim::sim
