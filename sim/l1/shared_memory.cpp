#include "sim/l1/shared_memory.h"

#include <utility>

#include "config/parameters/memory.h"

namespace fermisim::sim {
namespace {

// As for_each_bit, and unrolled for a whole warp.
template <typename Visit>
void for_each_active(isa::LaneMask lanes, Visit visit) {
  if (lanes != isa::kAllLanes) return for_each_bit(lanes, visit);
#pragma GCC unroll 32
  for (unsigned lane = 0; lane < kLanes; ++lane) visit(lane);
}

}  // namespace

SharedMemory::SharedMemory(const config::Config& config)
    : banks_(static_cast<unsigned>(config[config::kSharedBanks])),
      quad_passes_(static_cast<unsigned>(config[config::kSharedQuadPasses])),
      round_latency_(whole_ticks(config[config::kSharedLockLatency])),
      lock_count_(static_cast<uint64_t>(config[config::kSharedLocks])),
      lock_free_(lock_count_.value()) {}

unsigned SharedMemory::count_conflicts(const isa::Access& access) {
  unsigned conflicts = 0;
  for_each_lane_group(access, [&](isa::LaneMask lanes) { conflicts += deepest_bank(access, lanes) - 1; });
  return conflicts;
}

// A 128-bit load is two of 64 bits, which go by half warp. Each uses every other pair of banks, so even
// consecutive lanes conflict two ways (CUDA C Programming Guide 4.2, F.4.3.2).
unsigned SharedMemory::count_split_conflicts(const isa::Access& access) {
  unsigned conflicts = 0;
  for (const isa::LaneMask half : {0xffffU, 0xffff0000U}) {
    if ((access.lanes & half) != 0) conflicts += 2 * (deepest_bank(access, access.lanes & half) - 1);
  }
  return conflicts;
}

// The most distinct words that these lanes want from one bank. A wide access is aligned, so the bank of its
// first word stands for the others.
unsigned SharedMemory::deepest_bank(const isa::Access& access, isa::LaneMask lanes) {
  const unsigned words_per_bank = std::max(lane_groups(access.bytes) / banks_, 1U);
  const uint32_t bank_mask = banks_ - 1;
  const auto word_of = [&](unsigned lane) { return access.address_of(lane) / kWordBytes; };

  // Within a few KiB, each word is marked in a table with a column for each bank, and the columns are summed.
  const uint32_t first = access.low / kWordBytes & ~bank_mask;
  if (const size_t rows = (access.high / kWordBytes - first) / kLanes + 1;
      banks_ == kLanes && rows <= kMostRows) {
    for_each_active(lanes, [&](unsigned lane) { wanted_[size_t{word_of(lane)} - first] = 1; });
    std::array<uint8_t, kLanes> depths{};
    for (size_t row = 0; row < rows; ++row) {
      for (size_t bank = 0; bank < kLanes; ++bank)
        depths[bank] += std::exchange(wanted_[row * kLanes + bank], 0);
    }
    uint8_t deepest = 0;
    for (const uint8_t depth : depths) deepest = std::max(deepest, depth);
    return deepest;
  }

  // Else each bank is usually asked for one word only, which shows without a search.
  std::array<uint32_t, 64> word_in_bank;
  for_each_bit(lanes, [&](unsigned lane) { word_in_bank[word_of(lane) & bank_mask] = word_of(lane); });
  uint32_t differences = 0;
  for_each_bit(
      lanes, [&](unsigned lane) { differences |= word_in_bank[word_of(lane) & bank_mask] ^ word_of(lane); });
  if (differences == 0) return words_per_bank;

  words_.clear();
  for_each_bit(lanes, [&](unsigned lane) { words_.number_of(word_of(lane)); });
  std::array<uint8_t, 64> depth{};
  unsigned deepest = 0;
  for (unsigned number = 0; number < words_.count(); ++number) {
    deepest = std::max<unsigned>(deepest, ++depth[words_[number] & bank_mask]);
  }
  return deepest * words_per_bank;
}

unsigned SharedMemory::lock_rounds(const isa::Access& access, Cycle now) {
  Cycle last = now;
  const auto take_locks = [&, latency = round_latency_, locks = lock_free_.data()](auto lock_of) {
    for_each_active(access.lanes, [&](unsigned lane) {
      Cycle& free = locks[lock_of(access.address_of(lane) / kWordBytes)];
      free = std::max(free, now) + latency;
      last = std::max(last, free);
    });
  };
  if (const uint32_t mask = lock_count_.value() - 1; (mask & (mask + 1)) == 0) {
    take_locks([&](uint32_t word) { return word & mask; });
  } else {
    take_locks([&](uint32_t word) { return word % lock_count_; });
  }
  return static_cast<unsigned>((last - now + round_latency_ / 2) / round_latency_);
}

}  // namespace fermisim::sim
