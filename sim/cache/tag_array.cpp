#include "sim/cache/tag_array.h"

namespace fermisim::sim {

TagArray::TagArray(const PolicySetup& setup, const CacheShape& shape)
    : ways_(shape.ways),
      per_way_(divide_up(uint64_t{1} << 32, ways_)),
      size_(static_cast<uint32_t>(shape.bytes / shape.line_bytes / ways() * ways())),
      first_ways_((WayMask{1} << std::min(ways(), kWaysAtOnce)) - 1),
      sets_(std::max(size_ / ways_, 1U)),
      lines_(size_ + kWaysAtOnce),
      index_name_{shape.name + ".set_index", shape.set_index},
      replacement_name_{shape.name + ".replacement", shape.replacement},
      candidates_(ways()) {
  const uint32_t sets = sets_.value();
  CacheSetup cache{setup, sets, ways()};
  if (shape.set_index == "fermi" && sets <= kMostSetsOnTheChip && std::has_single_bit(sets)) {
    indexing_ = Indexing::Fermi;
  } else if (shape.set_index == "hashed") {
    indexing_ = Indexing::Hashed;
  } else {
    cache.name = index_name_;
    index_ = blaming(index_name_, [&] { return create<SetIndex>(shape.set_index, cache); });
  }
  if (shape.replacement == "bit_plru" && ways() <= kMostPackedWays) {
    replacing_ = Replacing::BitPlru;
    uses_.resize(sets);
  } else if (shape.replacement == "lru" && ways() <= kMostPackedWays) {
    replacing_ = Replacing::Lru;
    uses_.resize(sets, PackedLru::initial(ways()));
  } else {
    cache.name = replacement_name_;
    replacement_ = blaming(replacement_name_, [&] { return create<Replacement>(shape.replacement, cache); });
  }
  clear();
}

// The first position from `first` to before `end` that has this line.
uint32_t TagArray::search(uint32_t first, uint32_t end, Line line) const {
  for (; first < end; first += kWaysAtOnce) {
    if (const WayMask found = matches(first, line); found != 0)
      return first + lowest(found) < end ? first + lowest(found) : kAbsent;
  }
  return kAbsent;
}

uint32_t TagArray::count_reserved(uint32_t set) const {
  return static_cast<uint32_t>(std::ranges::count(std::span(lines_).subspan(set, ways()), kReserved));
}

uint32_t TagArray::ask_for_set(Line key) const {
  const uint32_t set = blaming(index_name_, [&] { return index_->set_of(key); });
  if (set >= sets_.value()) index_name_.refuse("chose a set that the cache does not have");
  return set * ways();
}

void TagArray::tell_of_hit(uint32_t position, const Origin& origin, Line line, Cycle now) {
  blaming(replacement_name_, [&] { replacement_->hit(position, {origin, line, now}); });
}

void TagArray::tell_of_insertion(uint32_t position, const Origin& origin, Line line, Cycle now) {
  blaming(replacement_name_, [&] { replacement_->inserted(position, {origin, line, now}); });
}

uint32_t TagArray::ask_for_victim(uint32_t set, const Origin& origin, Line line, Cycle now) {
  const uint32_t end = set + ways();
  if (const uint32_t empty = search(set, end, kNoLine); empty != kAbsent) return empty;
  const CacheAccess access{origin, line, now};
  if (search(set, end, kReserved) == kAbsent) {
    const uint32_t victim = blaming(replacement_name_, [&] { return replacement_->victim(set, access); });
    if (victim - set >= ways()) replacement_name_.refuse("chose a position outside the set");
    return victim;
  }
  size_t count = 0;
  for (uint32_t position = set; position < end; ++position) {
    candidates_[count] = position;
    count += lines_[position] != kReserved ? 1 : 0;
  }
  const uint32_t victim = blaming(replacement_name_, [&] {
    return replacement_->victim_among(set, {candidates_.data(), count}, access);
  });
  if (victim - set >= ways() || lines_[victim] == kReserved)
    replacement_name_.refuse("chose a position that was not a candidate");
  return victim;
}

void TagArray::clear() {
  if (!used_) return;
  std::ranges::fill(lines_, kNoLine);
  used_ = false;
}

}  // namespace fermisim::sim
