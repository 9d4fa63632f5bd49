#include "sim/l1/coalescer.h"

namespace fermisim::sim {
namespace {

// The words of a range, in its first line and in the next.
uint64_t words_from(uint32_t first, uint32_t bytes) {
  const uint32_t offset = first % kLineBytes;
  return (uint64_t{2} << (offset + bytes - 1) / kWordBytes) - (uint64_t{1} << offset / kWordBytes);
}

// The range lies within one line.
WordMask words_of(uint32_t first, uint32_t bytes) { return static_cast<WordMask>(words_from(first, bytes)); }

constexpr unsigned kHalfWarp = kLanes / 2;

// Whether each half warp takes one word after another, as the rows of a 16 x 16 tile do.
bool has_contiguous_halves(const isa::Access& access) {
  if (access.lanes != isa::kAllLanes || access.bytes > kWordBytes) return false;
  const auto& address = access.address.lane;
  if (address[1] - address[0] != kWordBytes) return false;
  uint32_t differences = 0;
  for (uint32_t lane = 0; lane < kHalfWarp; ++lane) {
    differences |= (address[lane] - address[0]) ^ lane * kWordBytes;
    differences |= (address[kHalfWarp + lane] - address[kHalfWarp]) ^ lane * kWordBytes;
  }
  return differences == 0;
}

}  // namespace

// The range is at most a line long.
inline void Coalescer::add_range(uint32_t first, uint32_t bytes) {
  const uint64_t words = words_from(first, bytes);
  transactions_[count_] = {first / kLineBytes, static_cast<WordMask>(words)};
  if (words >> kLanes != 0)
    transactions_[++count_] = {first / kLineBytes + 1, static_cast<WordMask>(words >> kLanes)};
  ++count_;
}

inline void Coalescer::add_halves(const isa::Access& access) {
  constexpr uint32_t kHalfBytes = kHalfWarp * kWordBytes;
  add_range(access.address.lane[0] & ~(kWordBytes - 1), kHalfBytes);
  // The halves may share lines.
  Transaction& first = transactions_[0];
  Transaction& last = transactions_[count_ - 1];
  const auto add = [&](Line line, WordMask words) {
    if (line == first.line || line == last.line) {
      (line == first.line ? first : last).words |= words;
    } else {
      transactions_[count_++] = {line, words};
    }
  };
  const uint32_t second = access.address.lane[kHalfWarp] & ~(kWordBytes - 1);
  const uint64_t words = words_from(second, kHalfBytes);
  add(second / kLineBytes, static_cast<WordMask>(words));
  if (words >> kLanes != 0) add(second / kLineBytes + 1, static_cast<WordMask>(words >> kLanes));
}

void Coalescer::add_lanes(const isa::Access& access, isa::LaneMask lanes) {
  const WordMask lane_words = words_of(0, access.bytes);
  keys_.clear();
  // Neighbouring lanes mostly share a line, so a run of them is gathered before the table is asked.
  Transaction run{access.address.lane[lowest(lanes)] / kLineBytes, 0};
  const auto add_run = [&] {
    const unsigned known = keys_.count();
    const unsigned number = keys_.number_of(run.line);
    Transaction& transaction = transactions_[count_ + number];
    transaction = {run.line, run.words | (number == known ? 0 : transaction.words)};
  };
  for_each_bit(lanes, [&](unsigned lane) {
    const uint32_t address = access.address.lane[lane];
    if (address / kLineBytes != run.line) {
      add_run();
      run = {address / kLineBytes, 0};
    }
    run.words |= lane_words << (address % kLineBytes / kWordBytes);
  });
  add_run();
  count_ += keys_.count();
}

void Coalescer::coalesce_global(const isa::Access& access) {
  count_ = 0;
  if (access.contiguous && access.bytes <= kWordBytes) {
    add_range(access.low, access.bytes * kLanes);
  } else if (has_contiguous_halves(access)) {
    add_halves(access);
  } else {
    add_groups(access);
  }
}

[[gnu::noinline]] void Coalescer::add_groups(const isa::Access& access) {
  if (access.contiguous) {
    for (unsigned group = 0; group < lane_groups(access.bytes); ++group)
      add_range(access.low + group * kLineBytes, kLineBytes);
  } else if (access.low == access.high) {
    for_each_lane_group(access, [&](isa::LaneMask /*lanes*/) { add_range(access.low, access.bytes); });
  } else {
    for_each_lane_group(access, [&](isa::LaneMask lanes) { add_lanes(access, lanes); });
  }
}

void Coalescer::coalesce_atomic(const isa::Access& access) {
  count_ = 0;
  DistinctKeys& lines = keys_;
  lines.clear();
  std::array<std::array<uint8_t, kLanes>, kLanes> lanes_on_word;  // cleared as lines appear
  for_each_bit(access.lanes, [&](unsigned lane) {
    const uint32_t address = access.address_of(lane);
    const unsigned number = lines.number_of(address / kLineBytes);
    if (number == count_) {
      transactions_[count_++] = {address / kLineBytes, 0};
      lanes_on_word[number] = {};
    }
    Transaction& transaction = transactions_[number];
    transaction.words |= words_of(address, access.bytes);
    const uint8_t lanes = ++lanes_on_word[number][address % kLineBytes / kWordBytes];
    transaction.rounds = std::max<uint32_t>(transaction.rounds, lanes);
  });
}

void Coalescer::coalesce_private(const isa::Access& access, Line first_line) {
  // A thread that has been moved to a later warp slot finds its memory before `first_line`.
  const auto word_of = [](uint32_t address) {
    return static_cast<uint32_t>(static_cast<int32_t>(address) >> 2);
  };
  std::array<isa::LaneMask, kLanes> lanes_at{};
  keys_.clear();
  if (access.low == access.high) {
    lanes_at[keys_.number_of(word_of(access.low))] = access.lanes;
  } else {
    for_each_bit(access.lanes, [&](unsigned lane) {
      lanes_at[keys_.number_of(word_of(access.address_of(lane)))] |= isa::LaneMask{1} << lane;
    });
  }
  count_ = 0;
  for (unsigned number = 0; number < keys_.count(); ++number) {
    for (unsigned word = 0; word < lane_groups(access.bytes); ++word) {
      transactions_[count_++] = {first_line + keys_[number] + word, lanes_at[number]};
    }
  }
}

void Coalescer::serialise_constant(const isa::Access& access) {
  keys_.clear();
  if (access.low == access.high) {
    keys_.number_of(access.low);
  } else {
    for_each_bit(access.lanes, [&](unsigned lane) { keys_.number_of(access.address_of(lane)); });
  }
  count_ = 0;
  const unsigned bytes = std::min<unsigned>(access.bytes, 8);
  for (unsigned number = 0; number < keys_.count(); ++number) {
    for (unsigned offset = 0; offset < access.bytes; offset += bytes)
      add_range(keys_[number] + offset, bytes);
  }
}

unsigned Coalescer::sectors() const {
  unsigned sum = 0;
  for (unsigned i = 0; i < count_; ++i) sum += count_sectors(sectors_of(transactions_[i].words));
  return sum;
}

}  // namespace fermisim::sim
