// A block's barriers. As on Fermi, they count warps: a warp arrives if any of its lanes does, and one that
// has exited is no longer waited for.
#include <fmt/core.h>

#include "isa/exec/block.h"
#include "isa/exec/fault.h"
#include "isa/exec/sm_context.h"

namespace fermisim::isa {
namespace {

// These are apart from arrive(), so that it needs no room on the stack for their text.
[[noreturn, gnu::noinline]] void refuse_number(const Warp& warp, unsigned lane, uint32_t number) {
  raise_fault(warp, lane, fmt::format("there is no barrier {}; they are 0 to {}", number, kBarriers - 1));
}

[[noreturn, gnu::noinline]] void refuse_threads(const Warp& warp, unsigned lane, uint32_t threads) {
  raise_fault(warp, lane, fmt::format("a barrier for {} threads, which is not a multiple of 32", threads));
}

}  // namespace

Outcome Block::arrive(const Op& op, Warp& warp, LaneMask lanes) {
  const unsigned lane = std::countr_zero(lanes);
  const uint32_t number = warp.source(op.src[0]).lane[lane];
  if (number >= kBarriers) refuse_number(warp, lane, number);
  Barrier& barrier = barriers_[number];
  barriers_in_use_ |= 1u << number;
  if (op.src_count > 1) {
    const uint32_t threads = warp.source(op.src[1]).lane[lane];
    if (threads % kWarpSize != 0) refuse_threads(warp, lane, threads);
    barrier.expected_warps = threads / kWarpSize;
  }
  if (barrier.arrivals++ == 0) barrier.pc = warp.pc - 1;
  barrier.scattered |= barrier.pc != warp.pc - 1;
  const WarpMask self = WarpMask{1} << warp.index;
  const unsigned threads = lanes == kAllLanes ? kWarpSize : lane_count(lanes);
  barrier.arrived |= self;
  barrier.threads += threads;

  const auto mode = op.mode_as<BarrierMode>();
  if (mode != BarrierMode::Sync && mode != BarrierMode::Arrive) {
    barrier.reduces = true;
    barrier.votes += lane_count(warp.read(op.predicate_in[0]) & lanes);
  }
  if (mode != BarrierMode::Arrive) {
    barrier.waiting |= self;
    waiting_ |= self;
  }
  // Mostly the whole block is expected, and a warp that can run has yet to come.
  if (barrier.expected_warps != 0 || (runnable() & ~barrier.arrived) == 0) {
    open_if_complete(barrier);
    check_for_deadlock();
  }
  return mode == BarrierMode::Arrive ? Outcome::Done : Outcome::Waiting;
}

void Block::retire(const Warp& warp) {
  live_ &= ~(WarpMask{1} << warp.index);
  if (waiting_ == 0) return;
  for (uint32_t rest = barriers_in_use_; rest != 0; rest &= rest - 1) {
    open_if_complete(barriers_[std::countr_zero(rest)]);
  }
  check_for_deadlock();
}

void Block::open_if_complete(Barrier& barrier) {
  const bool whole_block = barrier.expected_warps == 0;
  if (whole_block ? barrier.arrived == 0 || (live_ & ~barrier.arrived) != 0
                  : barrier.arrivals < barrier.expected_warps) {
    return;
  }
  if (whole_block && (barrier.threads != threads_ || barrier.scattered)) warn_of_absentees(barrier);
  if (barrier.reduces) deliver_reduction(barrier);
  waiting_ &= ~barrier.waiting;
  released_ |= barrier.waiting;
  ++phase_;
  barrier = {};
}

void Block::deliver_reduction(const Barrier& barrier) {
  for (WarpMask rest = barrier.waiting; rest != 0; rest &= rest - 1) {
    Warp& warp = warps_[std::countr_zero(rest)];
    const Op& op = launch().kernel->code[warp.pc - 1];
    const LaneMask lanes = warp.guarded_lanes(op);
    if (op.mode_as<BarrierMode>() == BarrierMode::Popc && op.dst_count != 0) {
      for_each_lane(lanes, [&](unsigned lane) { warp.destination(op.dst[0]).lane[lane] = barrier.votes; });
    } else {
      const bool all = op.mode_as<BarrierMode>() == BarrierMode::And;
      const bool holds = all ? barrier.votes == barrier.threads : barrier.votes != 0;
      warp.write_predicate(op.predicate_out, holds ? kAllLanes : 0, lanes);
    }
  }
}

void Block::warn_of_absentees(const Barrier& barrier) {
  if (std::exchange(warned_, true)) return;
  const bool cuda = launch().from_cuda;
  SmContext& sm = *warps_[0].sm;
  sm.messages.push_back({Message::Kind::Warning, sm.clock, grid_->id(),
                         fmt::format("kernel '{}' at {}: only part of a {} reached this barrier. Fermi "
                                     "goes on, but {} leaves the result undefined",
                                     launch().kernel->name, describe_line(*launch().kernel, barrier.pc),
                                     cuda ? "block" : "work-group", cuda ? "CUDA" : "OpenCL")});
}

void Block::check_for_deadlock() const {
  if (live_ == 0 || runnable() != 0) return;
  const Block* self = this;
  throw Fault(
      fmt::format("kernel '{}': deadlock: every warp of a block waits at a barrier that cannot open\n{}",
                  launch().kernel->name, describe_warps({&self, 1})));
}

std::string Block::describe_barrier(const Warp& warp) const {
  for (unsigned number = 0; number < kBarriers; ++number) {
    const Barrier& barrier = barriers_[number];
    if ((barrier.waiting >> warp.index & 1) == 0) continue;
    const unsigned expected = barrier.expected_warps != 0 ? barrier.expected_warps : std::popcount(live_);
    return fmt::format("barrier {}, which {} of {} warps have reached", number, barrier.arrivals, expected);
  }
  return "no barrier";
}

}  // namespace fermisim::isa
