#include "isa/exec/line_claims.h"

#include <algorithm>
#include <atomic>

#include "isa/exec/lines.h"

namespace fermisim::isa {
namespace {

// For Line::holder. Otherwise it is even for one part that reads, and odd for one that writes.
constexpr uint32_t kNobody = 0, kManyReaders = 1;

// Those of the line that lie from the byte at `first` to that at `last`.
uint32_t words_between(uint32_t line, uint32_t first, uint32_t last) {
  const uint32_t from = first >> kLineShift == line ? first / 4 % 32 : 0;
  const uint32_t to = last >> kLineShift == line ? last / 4 % 32 : 31;
  return ~0u << from & ~0u >> (31 - to);
}

}  // namespace

void LineClaims::watch_nothing() {
  watched_.clear();
  begin_ = ~0u;
  end_ = 0;
  line_count_ = 0;
}

void LineClaims::watch(const DeviceMemory& memory, uint32_t address) {
  const Allocation& buffer = *memory.find(address);
  if (buffer.on_host) throw Dependence();
  const Range range{buffer.address, buffer.address + buffer.bytes, line_count_};
  if (std::ranges::count(watched_, range.begin, &Range::begin) != 0) return;
  line_count_ += (buffer.bytes >> kLineShift) + 1;
  if (lines_.size() < line_count_ * sizeof(Line)) lines_ = HostPages(line_count_ * sizeof(Line));
  watched_.push_back(range);
  begin_ = std::min(begin_, range.begin);
  end_ = std::max(end_, range.end);
}

Claimant::~Claimant() {
  for (Line* line : claimed_first_) *line = {};
}

void Claimant::claim(const Access& access, bool writes) {
  if (warp_ == 0) return for_each_line(access, [&](uint32_t line) { claim_words(line, 0, writes); });
  if (access.contiguous || access.low == access.high) {
    return for_each_line(access, [&](uint32_t line) {
      claim_words(line, words_between(line, access.low, access.high + access.bytes - 1), writes);
    });
  }
  // A lane's bytes are aligned, so they lie in one line.
  const uint32_t of_lane = (1u << (access.bytes + 3) / 4) - 1;
  uint32_t line = access.address_of(0) >> kLineShift, words = 0;
  for (const uint32_t address : access.address.lane) {
    if (address >> kLineShift != line) {
      claim_words(line, words, writes);
      line = address >> kLineShift;
      words = 0;
    }
    words |= of_lane << address / 4 % 32;
  }
  claim_words(line, words, writes);
}

void Claimant::claim_words(uint32_t number, uint32_t words, bool writes) {
  const uint32_t address = number << kLineShift;
  auto range = claims_.watched_.begin();
  while (range != claims_.watched_.end() && (address < range->begin || address >= range->end)) ++range;
  if (range == claims_.watched_.end()) {
    if (writes) throw Dependence{address};
    return;
  }
  Line& line = claims_.lines_.as<Line>()[range->first_line + ((address - range->begin) >> kLineShift)];
  if (!hold(line, writes) || warp_ == 0) return;

  LineClaims::Words& earlier = line.by_earlier_warps;
  if (line.warp != warp_) {
    earlier = {earlier.read | line.by_warp.read, earlier.written | line.by_warp.written};
    line.by_warp = {};
    line.warp = warp_;
  }
  if ((words & (writes ? earlier.read | earlier.written : earlier.written)) != 0) throw Dependence();
  (writes ? line.by_warp.written : line.by_warp.read) |= words;
}

// Whether this part alone has the line. No data passes between threads through it, so any order will do.
bool Claimant::hold(Line& line, bool writes) {
  const std::atomic_ref holder(line.holder);
  const uint32_t mine = writes ? as_writer_ : as_reader_;
  for (uint32_t seen = holder.load(std::memory_order_relaxed);;) {
    if (seen == mine || seen == as_writer_) return true;
    const bool is_free = seen == kNobody || seen == as_reader_;
    if (!is_free && (writes || (seen != kManyReaders && seen % 2 != 0))) throw Dependence();
    if (seen == kManyReaders) return false;
    // Listed first, as that may throw. Clearing a line twice does no harm.
    if (seen == kNobody) claimed_first_.push_back(&line);
    if (holder.compare_exchange_weak(seen, is_free ? mine : kManyReaders, std::memory_order_relaxed))
      return is_free;
  }
}

}  // namespace fermisim::isa
