// Machine code with its timing resolved for one GPU, once for each launch.
#pragma once

#include <array>
#include <vector>

#include "sim/l1/warp_port.h"
#include "sim/sm/scoreboard.h"

namespace fermisim::config {
class Config;
}
namespace fermisim::isa {
struct Kernel;
}

namespace fermisim::sim {

inline constexpr uint32_t kOpsPerLine = kLineBytes / 8;

inline constexpr unsigned kPlainNeeds = 3;

enum class OpKind : uint8_t { Arithmetic, Access, Texture, Control };

// Whether the warp cannot fetch on until it knows where this leads.
inline bool is_branch(const isa::Op& op) {
  using enum isa::Opcode;
  return op.opcode == Bra || op.opcode == Join || op.opcode == Call || op.opcode == Ret || op.opcode == Exit;
}

struct alignas(64) TimedOp : DecodedOp {
  // Straight code is executed in runs, as soon as a warp gets to their start: the host then predicts its
  // branches and finds the registers in its cache, and at issue only the timing is left to do. No kernel
  // without a race can tell. This is how many ops there are in the run from this one on; 0 for one that must
  // execute as it issues.
  uint32_t run = 0;
  // These two are added to the ReadyTime of its issue.
  uint32_t result = 0;  // for an access, if it has no plan
  uint32_t turn = 0;    // of the next op, with any wait for this one's result if latencies are fixed
  // Its guard, as the index of a predicate and what to invert that with.
  isa::LaneMask guard_inversion = 0;
  uint8_t guard = isa::kTruePredicate;
  bool only_registers = false;  // it cannot fault, and leaves nothing behind for the timing
  // Only the entries that could still be waiting, given the ops before it.
  std::array<Entry, 4> needs{kAlwaysReady, kAlwaysReady, kAlwaysReady, kAlwaysReady};
  std::array<Entry, 2> writes{kDiscarded, kDiscarded};
  bool needs_more = false;  // than the lists hold
  bool writes_more = false;
  Pipe pipe = Pipe::Cores;
  OpKind kind = OpKind::Arithmetic;
  uint8_t bank_conflicts = 0;  // among its own sources; `result` includes their time
  bool contended = true;       // it can keep another op from its pipe
  bool for_one_tick = false;   // but only those of the other schedulers, in this tick

  // Most ops are plain: they are in a run, and unless they have a plan, their issue only gives one entry its
  // time and looks at a few for the next op, which is in the same line of code.
  bool plain = false;
  uint8_t plain_run = 0;  // how many plain ops follow each other from this one on
  ScoreboardRow plain_write = 0;
  std::array<ScoreboardRow, kPlainNeeds> plain_needs{};  // of the next op
};

struct TimedCode {
  std::vector<TimedOp> ops;
  uint32_t slow_pipes = 0;  // a bit for each Pipe that an op can keep for more than a tick
};

// Issue intervals and latencies by isa::Unit.
class OpTimer {
 public:
  explicit OpTimer(const config::Config& config);
  // If the issue of each op is `watched`, none is plain.
  TimedCode decode(const isa::Kernel& kernel, bool watched) const;

 private:
  struct UnitTiming {
    Pipe pipe = Pipe::Cores;
    uint16_t interval = 0;
    uint32_t latency = 0;
  };

  TimedOp time_op(const isa::Op& op, uint32_t pc) const;

  std::array<UnitTiming, isa::kUnitCount> units_{};
  uint32_t warp_interval_;
  uint32_t shared_latency_;
  uint32_t quad_passes_;
  unsigned loads_in_loop_;
  unsigned register_banks_;  // 0 unless their conflicts are decoded
  bool own_cores_;           // each scheduler has a group to itself
  bool fixed_latencies_;     // no RegisterFile policy is asked
};

}  // namespace fermisim::sim
