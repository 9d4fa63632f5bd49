// An SM's instruction cache: direct-mapped, in front of the L2, and fetching ahead along straight code.
#pragma once

#include <vector>

#include "sim/network/crossbar_port.h"
#include "sim/sm/timed_op.h"

namespace fermisim::sim {

class InstructionCache {
 public:
  InstructionCache(const config::Config& config, CrossbarPort& port);

  // Of the line that holds this op. False if the warp must wait for fill().
  bool fetch(uint32_t pc, const Requester& warp, Cycle now) {
    KernelOnSm& on_sm = *warp.on_sm;
    const Line line = on_sm.kernel->first_code_line + pc / kOpsPerLine;
    const Way& way = ways_[line % size_];
    if (way.line != line || way.miss != kNoId || !way.used) [[unlikely]]
      return fetch_first(pc, warp, now);
    ++on_sm.counters[Counter::Fetches];
    ++on_sm.counters[Counter::FetchHits];
    return true;
  }
  // Returns the warps that waited.
  WarpMask fill(uint32_t id);

 private:
  struct Way {
    Line line = kNoLine;
    uint32_t miss = kNoId;
    bool used = false;
  };
  struct Miss {
    Line line = 0;
    WarpMask warps = 0;
  };

  // For a line that is absent, on its way, or has not been used yet.
  bool fetch_first(uint32_t pc, const Requester& warp, Cycle now);
  Way& bring_in(Line line, const Requester& warp, uint32_t pc, Cycle now);

  CrossbarPort& port_;
  Divisor size_;
  uint32_t lines_ahead_;
  std::vector<Way> ways_;
  Pool<Miss> misses_;
};

}  // namespace fermisim::sim
