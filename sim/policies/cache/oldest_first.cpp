// LRU and FIFO. Both evict the line with the oldest stamp; they differ in whether a hit renews it. For LRU
// with up to 16 ways a cache runs the same from packed_replacement.h.
#include <vector>

#include "sim/policies/cache/by_position.h"

namespace fermisim::sim {
namespace {

template <bool kHitRenews>
class OldestFirst final : public ByPosition<OldestFirst<kHitRenews>> {
 public:
  explicit OldestFirst(const CacheSetup& setup)
      : ways_(setup.ways), stamps_(size_t{setup.sets} * setup.ways) {}

  void hit(uint32_t position) override {
    if (kHitRenews) inserted(position);
  }
  void inserted(uint32_t position) override { stamps_[position] = ++uses_ << kPositionBits | position; }

  uint32_t victim(uint32_t first) override {
    uint64_t oldest = stamps_[first];
    for (uint32_t way = 1; way < ways_; ++way) oldest = std::min(oldest, stamps_[first + way]);
    return static_cast<uint32_t>(oldest & ((1U << kPositionBits) - 1));
  }
  uint32_t victim_among(uint32_t /*first*/, std::span<const uint32_t> candidates,
                        const CacheAccess& /*access*/) override {
    return std::ranges::min(candidates, {}, [this](uint32_t position) { return stamps_[position]; });
  }

 private:
  // A stamp carries its position, so that finding the oldest is a plain minimum.
  static constexpr unsigned kPositionBits = 22;

  uint32_t ways_;
  uint64_t uses_ = 0;
  std::vector<uint64_t> stamps_;
};

const Register<Replacement, OldestFirst<true>> kLru{"lru"};
const Register<Replacement, OldestFirst<false>> kFifo{"fifo"};

}  // namespace
}  // namespace fermisim::sim
