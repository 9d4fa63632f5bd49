// Which lines a set-associative cache holds. Caches keep no data: values live in isa::DeviceMemory.
#pragma once

#include <emmintrin.h>

#include <memory>
#include <vector>

#include "sim/cache/packed_replacement.h"
#include "sim/cache/replacement.h"
#include "sim/cache/set_hashes.h"

namespace fermisim::sim {

struct CacheShape {
  uint64_t bytes = 0;  // what does not make a whole set goes unused
  uint32_t ways = 1;
  std::string set_index = "linear";
  std::string replacement = "lru";
  std::string name = "cache";  // as the keys of those two policies start
  uint32_t line_bytes = kLineBytes;
};

class TagArray {
 public:
  static constexpr uint32_t kAbsent = ~uint32_t{0};

  TagArray(const PolicySetup& setup, const CacheShape& shape);

  uint32_t size() const { return size_; }
  // The position of the first way of the set that `key` maps to.
  [[gnu::always_inline]] uint32_t set_of(Line key) const {
    if (indexing_ == Indexing::Fermi) return (fermi_hash(key) & (sets_.value() - 1)) * ways();
    if (indexing_ == Indexing::Hashed) return hashed_set(key, sets_) * ways();
    return ask_for_set(key);
  }

  uint32_t ways() const { return ways_; }
  // Into the host's cache.
  void prefetch(uint32_t set) const {
    __builtin_prefetch(&lines_[set]);
    __builtin_prefetch(&lines_[set + ways() - 1]);
  }
  // Where the line probably is, or is about to be put. It changes nothing, and takes no branch on the answer.
  [[gnu::always_inline]] uint32_t guess_position(uint32_t set, Line line) const {
    const uint32_t victim = replacing_ == Replacing::Lru ? PackedLru::victim(uses_[set_number(set)]) : 0;
    return set + lowest(ways_with(set, line) | WayMask{1} << kWaysAtOnce << victim) % kWaysAtOnce;
  }

  // A line lives in one set only, so reading past this one's end finds nothing.
  [[gnu::always_inline]] uint32_t find(uint32_t set, Line line) const {
    if (const WayMask found = matches(set, line); found != 0) return set + lowest(found);
    return ways() <= kWaysAtOnce ? kAbsent : search(set + kWaysAtOnce, set + ways(), line);
  }

  [[gnu::always_inline]] void touch(uint32_t position, const CacheAccess& access) {
    if (!note_use(position)) tell_of_hit(position, access.origin, access.line, access.now);
  }

  // Where a new line of this set goes. The caller deals with the line there, and then calls put().
  [[gnu::always_inline]] uint32_t choose_victim(uint32_t set, const CacheAccess& access) {
    if (replacing_ != Replacing::Lru) return choose_unreserved_victim(set, access);
    const WayMask empty = ways_with(set, kNoLine);
    return set + (empty != 0 ? lowest(empty) : PackedLru::victim(uses_[set_number(set)]));
  }
  [[gnu::always_inline]] void put(uint32_t position, const CacheAccess& access) {
    lines_[position] = access.line;
    if (!note_use(position)) tell_of_insertion(position, access.origin, access.line, access.now);
    used_ = true;
  }

  // A way may be reserved for a line in flight. Until fill(), find() does not see that line. A fill with
  // kNoLine leaves the way empty.
  void reserve(uint32_t /*set*/, uint32_t position) { lines_[position] = kReserved; }
  void fill(uint32_t /*set*/, uint32_t position, Line line) { lines_[position] = line; }
  [[gnu::always_inline]] bool is_all_reserved(uint32_t set) const {
    return ways_with(set, kReserved) == first_ways_ &&
           (ways() <= kWaysAtOnce || count_reserved(set) == ways());
  }
  // choose_victim() for a set that may have reserved ways, though not only those.
  [[gnu::always_inline]] uint32_t choose_unreserved_victim(uint32_t set, const CacheAccess& access) {
    if (replacing_ == Replacing::Policy) return ask_for_victim(set, access.origin, access.line, access.now);
    const WayMask empty = ways_with(set, kNoLine);
    const WayMask candidates = ~matches(set, kReserved) & first_ways_;
    const uint64_t uses = uses_[set_number(set)];
    if (replacing_ == Replacing::BitPlru) return set + PackedBitPlru::victim_among(uses, candidates, empty);
    return set + (empty != 0 ? lowest(empty) : PackedLru::victim_among(uses, candidates));
  }

  // The same as above for a line that no request is behind, as when a cache is warmed.
  void touch(uint32_t position) { touch(position, {kNobody, lines_[position], 0}); }
  uint32_t choose_victim(uint32_t set) { return choose_victim(set, {kNobody, kNoLine, 0}); }
  void put(uint32_t position, Line line) { put(position, {kNobody, line, 0}); }

  Line line_at(uint32_t position) const { return lines_[position]; }
  void remove(uint32_t position) { lines_[position] = kNoLine; }
  void clear();

 private:
  // The usual policies run here without a call. For any other, the Policy object is asked.
  enum class Indexing : uint8_t { Fermi, Hashed, Policy };
  enum class Replacing : uint8_t { BitPlru, Lru, Policy };

  static constexpr uint32_t kWaysAtOnce = kMostPackedWays;
  static constexpr Line kReserved = kNoLine - 1;
  static constexpr Origin kNobody{.cause = Cause::Prefetch};

  // Compares many ways at once, perhaps some beyond the set: an early exit would be a branch that the host
  // cannot predict.
  [[gnu::always_inline]] WayMask matches(uint32_t first, Line line) const {
    const __m128i wanted = _mm_set1_epi32(static_cast<int32_t>(line));
    const auto* tags = reinterpret_cast<const __m128i*>(&lines_[first]);
    const auto equal = [&](unsigned group) { return _mm_cmpeq_epi32(_mm_loadu_si128(tags + group), wanted); };
    if (ways() <= 4) return static_cast<WayMask>(_mm_movemask_ps(_mm_castsi128_ps(equal(0))));
    return static_cast<WayMask>(_mm_movemask_epi8(
        _mm_packs_epi16(_mm_packs_epi32(equal(0), equal(1)), _mm_packs_epi32(equal(2), equal(3)))));
  }
  [[gnu::always_inline]] WayMask ways_with(uint32_t set, Line line) const {
    return matches(set, line) & first_ways_;
  }
  // Divides by a multiplication, which is exact for up to 16 ways.
  uint32_t set_number(uint32_t position) const { return static_cast<uint32_t>(position * per_way_ >> 32); }
  // Returns false if it is for the Policy object to do.
  [[gnu::always_inline]] bool note_use(uint32_t position) {
    if (replacing_ == Replacing::Policy) return false;
    const uint32_t set = set_number(position);
    const uint32_t way = position - set * ways();
    if (replacing_ == Replacing::BitPlru) {
      PackedBitPlru::use(uses_[set], way, first_ways_);
    } else {
      PackedLru::use(uses_[set], way, ways());
    }
    return true;
  }

  uint32_t search(uint32_t first, uint32_t end, Line line) const;
  uint32_t count_reserved(uint32_t set) const;
  // These take a CacheAccess in parts, so that the quick paths need not put one in memory.
  uint32_t ask_for_set(Line key) const;
  void tell_of_hit(uint32_t position, const Origin& origin, Line line, Cycle now);
  void tell_of_insertion(uint32_t position, const Origin& origin, Line line, Cycle now);
  uint32_t ask_for_victim(uint32_t set, const Origin& origin, Line line, Cycle now);

  uint32_t ways_;
  uint64_t per_way_;  // 2^32 / ways_, rounded up
  uint32_t size_;
  WayMask first_ways_;  // those of a set that matches() compares
  Divisor sets_;
  Indexing indexing_ = Indexing::Policy;
  Replacing replacing_ = Replacing::Policy;
  bool used_ = true;
  std::vector<Line> lines_;
  std::vector<uint64_t> uses_;  // by set: see packed_replacement.h
  std::unique_ptr<SetIndex> index_;
  std::unique_ptr<Replacement> replacement_;
  PolicyName index_name_;
  PolicyName replacement_name_;
  std::vector<uint32_t> candidates_;
};

}  // namespace fermisim::sim
