// The warps whose access the L1 has deferred: it found no way, no MSHR or no credit, or its line was in
// flight. Such a warp tries again every sm.latency.replay, and whoever tries first after there is room gets
// it. Only a try that may succeed is simulated, and until then the warp may not issue.
#pragma once

#include <array>
#include <vector>

#include "sim/support/ready_time.h"

namespace fermisim::sim {

class DeferredWarps {
 public:
  // What a warp waits for.
  enum Need : uint8_t {
    kL1Mshr,
    kConstantMshr,
    kCredit,
    kWriteCredit,
    kChange,      // anything that reaches the SM, and so may have made room
    kController,  // that, or a request that the cache controller serves
    kWay,         // of its set, or else its own line
    kItsLine,
    kOnlyItsTurn,
    kWayIsFree,  // it waits for a way, and there is one until another access takes it
    kNeeds
  };

  explicit DeferredWarps(Cycle replay_latency) : period_(replay_latency / kTick), tries_(period_.value()) {}
  // Sets are named by the position of their first way.
  void resize(uint32_t positions) {
    by_set_.assign(positions, 0);
    sets_.fill(0);
  }

  WarpMask all() const { return all_; }
  // Whether any of them waits for an MSHR or a credit, which is rare.
  bool lack_resources() const { return (lacking_ & all_) != 0; }
  WarpMask needing(Need need) const { return needing_[need]; }

  void defer(unsigned warp, Need need, Cycle now) {
    for (WarpMask& warps : needing_) warps &= ~warp_bit(warp);
    needing_[need] |= warp_bit(warp);
    tries_[try_of(now)] |= warp_bit(warp);
    all_ |= warp_bit(warp);
    lacking_ = (lacking_ & ~warp_bit(warp)) | (need <= kWriteCredit ? warp_bit(warp) : 0);
  }
  // After defer() for kWay or kItsLine.
  void wait_at(unsigned warp, uint32_t set, Line line) {
    by_set_[sets_[warp]] &= ~warp_bit(warp);
    by_set_[set] |= warp_bit(warp);
    sets_[warp] = set;
    lines_[warp] = line;
  }

  void let_retry(WarpMask warps) { needing_[kOnlyItsTurn] |= warps; }
  // A way is no longer reserved, and may now hold a line that has `arrived`.
  void way_freed(uint32_t set, Line arrived) {
    const WarpMask waiting = by_set_[set] & all_ & (needing_[kWay] | needing_[kItsLine]);
    needing_[kWayIsFree] |= waiting & needing_[kWay];
    for_each_bit(waiting, [&](unsigned warp) { let_retry(lines_[warp] == arrived ? warp_bit(warp) : 0); });
  }
  void last_way_taken(uint32_t set) { needing_[kWayIsFree] &= ~by_set_[set]; }

  // The first tick after `now` at which one of these tries, or `latest` if that comes sooner.
  Cycle next_try(WarpMask warps, Cycle now, Cycle latest) const {
    const WarpMask* trying = &tries_[try_of(now)];
    for (now += kTick; now < latest; now += kTick) {
      trying = trying == &tries_.back() ? tries_.data() : trying + 1;
      if ((*trying & warps) != 0) return now;
    }
    return latest;
  }
  // Those of them whose tick it is may issue again.
  void retry(WarpMask warps, Cycle now) {
    WarpMask& trying = tries_[try_of(now)];
    const WarpMask retrying = trying & warps;
    trying &= ~retrying;
    all_ &= ~retrying;
  }

 private:
  size_t try_of(Cycle now) const { return static_cast<uint32_t>(now / kTick) % period_; }

  WarpMask all_ = 0;
  WarpMask lacking_ = 0;
  std::array<WarpMask, kNeeds> needing_{};
  Divisor period_;               // in ticks
  std::vector<WarpMask> tries_;  // by tick of that period
  std::vector<WarpMask> by_set_;
  std::array<uint32_t, kMaxWarpSlots> sets_{};
  std::array<Line, kMaxWarpSlots> lines_{};
};

}  // namespace fermisim::sim
