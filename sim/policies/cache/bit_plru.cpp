// Pseudo-LRU with one bit for each way. A use sets the way's bit, and when that leaves none clear, it clears
// all the others. The victim is the first way whose bit is clear. This is what Fermi's L1 does: with five
// lines that take turns in a set of four ways, every second miss evicts the same way, and the other three go
// in turn, as Mei and Chu saw. For up to 16 ways a cache runs the same from packed_replacement.h.
#include <vector>

#include "sim/policies/cache/by_position.h"

namespace fermisim::sim {
namespace {

class BitPlru final : public ByPosition<BitPlru> {
 public:
  explicit BitPlru(const Setup& setup)
      : ways_(setup.ways), used_(size_t{setup.sets} * setup.ways), unused_ways_(setup.sets, setup.ways) {}

  void hit(uint32_t position) override {
    if (used_[position] != 0) return;
    const uint32_t set = position / ways_;
    if (--unused_ways_[set] == 0) {
      std::fill_n(&used_[size_t{set} * ways_.value()], ways_.value(), 0);
      unused_ways_[set] = ways_.value() - 1;
    }
    used_[position] = 1;
  }
  void inserted(uint32_t position) override { hit(position); }

  uint32_t victim(uint32_t first) override {
    uint32_t way = 0;
    while (way + 1 < ways_.value() && used_[first + way] != 0) ++way;
    return first + way;
  }
  uint32_t victim_among(uint32_t /*first*/, std::span<const uint32_t> candidates,
                        const CacheAccess& /*access*/) override {
    const auto unused =
        std::ranges::find(candidates, 0, [this](uint32_t position) { return used_[position]; });
    return unused != candidates.end() ? *unused : candidates.front();
  }

 private:
  Divisor ways_;
  std::vector<uint8_t> used_;          // by position
  std::vector<uint32_t> unused_ways_;  // by set
};

const Register<Replacement, BitPlru> kRegistered{"bit_plru"};

}  // namespace
}  // namespace fermisim::sim
