#include "isa/exec/survey.h"

#include <algorithm>
#include <utility>

namespace fermisim::isa {

Work& Work::operator+=(const Work& other) {
  blocks += other.blocks;
  warp_instructions += other.warp_instructions;
  lines += other.lines;
  new_lines += other.new_lines;
  extra_slots += other.extra_slots;
  longest_block = std::max(longest_block, other.longest_block);
  return *this;
}

RecentLines::RecentLines(uint32_t lines)
    : reach_(std::clamp(lines, 256U, 1U << 20)),
      table_(std::bit_ceil(4 * reach_)),
      bits_(std::countr_zero(table_.size())) {}

unsigned RecentLines::touch(std::span<const uint32_t> keys) {
  Entry* const table = table_.data();
  const unsigned bits = bits_;
  const uint32_t reach = reach_;
  uint32_t clock = clock_;
  for (const uint32_t key : keys) {
    Entry& entry = table[index_of(key, bits)];
    if (entry.key == key && clock - entry.clock < reach) continue;
    entry = {key, ++clock};
    append({key / 2, key % 2}, latest_);
  }
  return clock - std::exchange(clock_, clock);
}

void RecentLines::shorten(std::vector<Touch>& list) const {
  list.erase(list.begin(), list.end() - 2 * int64_t{reach_});
}

void RecentLines::forget(uint32_t first_line, uint32_t last_line) {
  const auto forget = [&](Entry& entry) {
    if (entry.key / 2 >= first_line && entry.key / 2 <= last_line) entry = {};
  };
  if (last_line - first_line >= table_.size() / 2) return void(std::ranges::for_each(table_, forget));
  for (uint32_t key = 2 * first_line; key / 2 <= last_line; ++key) forget(table_[index_of(key, bits_)]);
}

unsigned repeats_of(const Access& access, bool atomic) {
  const bool is_constant = access.space == Space::Constant;
  if (!atomic && !is_constant && access.space != Space::Shared) return 0;
  // So few words lie in different banks.
  if (!atomic && access.high / 4 - access.low / 4 < (is_constant ? 1 : kWarpSize)) return 0;
  // A lane with the word of the lane before it takes no pass of its own.
  const LaneMask followers =
      atomic ? 0 : vector_code().like_previous(access.address, ~3u) & access.lanes << 1;
  constexpr uint32_t kNoWord = ~0u;
  std::array<uint32_t, kWarpSize> last_words;
  last_words.fill(kNoWord);
  std::array<uint8_t, kWarpSize> passes{};
  unsigned most = 0;
  for_each_lane(access.lanes & ~followers, [&](unsigned lane) {
    const uint32_t word = access.address_of(lane) / 4;
    const unsigned bank = is_constant ? 0 : word % kWarpSize;
    passes[bank] += static_cast<uint8_t>(word != last_words[bank]);
    last_words[bank] = atomic ? kNoWord : word;
    most = std::max<unsigned>(most, passes[bank]);
  });
  return most - 1;
}

Work Survey::total() const {
  Work sum;
  for (const Work& group : groups) sum += group;
  return sum;
}

}  // namespace fermisim::isa
