// Finds out whether parts of a grid that run on different host threads depend on each other. A part claims
// each line of memory before it touches it. Many may read a line, but one that is written belongs to one part
// alone. So no thread ever sees another's writes.
#pragma once

#include <optional>
#include <vector>

#include "isa/exec/device_memory.h"
#include "isa/exec/sm_context.h"

namespace fermisim::isa {

// Thrown in place of an access, or of other work, that a part cannot do on its own.
struct Dependence {
  // If that is only because it would write outside the watched buffers: where.
  std::optional<uint32_t> unwatched_address{};
};

// Only watched buffers may be written, so that reads of all others need no claim.
class LineClaims {
 public:
  // These two only while no line is claimed.
  void watch_nothing();
  // The buffer at this address. Throws Dependence if it is the host's memory, which may be mapped twice.
  void watch(const DeviceMemory& memory, uint32_t address);

 private:
  friend class Claimant;

  struct Words {
    uint32_t read;  // a bit for each word of a line
    uint32_t written;
  };
  // All zero while nobody claims it.
  struct Line {
    uint32_t holder;  // accessed atomically. The rest belongs to the part that claimed the line first
    uint32_t warp;    // the latest to touch it
    Words by_warp;
    Words by_earlier_warps;
  };
  struct Range {
    uint32_t begin;
    uint32_t end;
    size_t first_line;  // in `lines_`
  };

  std::vector<Range> watched_;
  uint32_t begin_ = ~0u, end_ = 0;  // around all of them
  size_t line_count_ = 0;
  HostPages lines_;
};

// Claims for one part. Its functions throw Dependence.
class Claimant {
 public:
  // `part` tells it from the other claimants.
  Claimant(LineClaims& claims, uint32_t part)
      : claims_(claims), as_reader_(2 * part + 2), as_writer_(2 * part + 3) {}
  // Gives up the claims, so no other part may be running.
  ~Claimant();
  Claimant(const Claimant&) = delete;
  Claimant& operator=(const Claimant&) = delete;

  // From the first call on, the part's own warps must not depend on each other either: none may touch a word
  // that another writes. Each must run to its end before the next call.
  void begin_warp() {
    if (++warp_ == 0) throw Dependence();
  }

  bool watches(const Access& access) const {
    if (access.high < claims_.begin_ || access.low >= claims_.end_) return false;
    for (const LineClaims::Range& range : claims_.watched_) {
      if (access.high >= range.begin && access.low < range.end) return true;
    }
    return false;
  }
  void read(const Access& access) {
    if (watches(access)) claim(access, false);
  }
  void write(const Access& access) { claim(access, true); }

 private:
  using Line = LineClaims::Line;

  void claim(const Access& access, bool writes);
  void claim_words(uint32_t number, uint32_t words, bool writes);
  bool hold(Line& line, bool writes);

  LineClaims& claims_;
  uint32_t as_reader_, as_writer_;  // for Line::holder
  uint32_t warp_ = 0;
  std::vector<Line*> claimed_first_;
};

}  // namespace fermisim::isa
