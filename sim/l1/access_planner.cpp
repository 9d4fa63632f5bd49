#include "sim/l1/access_planner.h"

#include "config/parameters/memory.h"
#include "isa/exec/launch.h"
#include "isa/machine/address_map.h"

namespace fermisim::sim {
namespace {

using enum Counter;
using isa::Opcode;
using isa::Space;

// A generic access whose lanes are in different spaces is timed by its slowest part: the global lanes, if
// any.
isa::Access slowest_part(const isa::Access& access) {
  isa::Access part = access;
  isa::LaneMask global = 0;
  for_each_bit(access.lanes, [&](unsigned lane) {
    part.address.lane[lane] = access.address_of(lane);
    if (part.address.lane[lane] >= isa::kGlobalBegin) global |= isa::LaneMask{1} << lane;
  });
  part.contiguous = false;
  part.space = global != 0 ? Space::Global : Space::Shared;
  if (global != 0) part.lanes = global;
  return part;
}

}  // namespace

AccessPlanner::AccessPlanner(const PolicySetup& setup, unsigned sm)
    : shared_(setup.config),
      replay_latency_(whole_ticks(setup.config[config::kReplayLatency])),
      lock_slots_(static_cast<unsigned>(setup.config[config::kSharedLockSlots])),
      first_warp_(sm * static_cast<unsigned>(setup.config[config::kMaxWarps])),
      has_l1_(setup.config[config::kL1Size] != 0),
      line_size_(setup.config[config::kL1LineSize]) {}

void AccessPlanner::plan_other(unsigned warp, const DecodedOp& op, const isa::Access& access,
                               KernelOnSm& on_sm, Cycle now) {
  switch (access.space) {
    case Space::Shared:
      return plan_shared(warp, op, access, shared_.passes(access, op.op->dst_count != 0), on_sm, now);
    case Space::Generic: {
      const isa::Access part = slowest_part(access);
      if (part.space == Space::Global) return plan_global(warp, op, part, on_sm.counters_of(op.pc));
      return plan_other(warp, op, part, on_sm, now);
    }
    case Space::Local:
      return add_plan(warp, op, plan_private(warp, op, access, on_sm), lane_groups(access.bytes));
    default:
      ++on_sm.counters_of(op.pc)[ConstantLoads];
      coalescer_.serialise_constant(access);
      add_plan(warp, op, Task::ConstantLoad, 1);
  }
}

// Of the transactions that the coalescer holds.
[[gnu::always_inline]] inline void AccessPlanner::add_plan(unsigned warp, const DecodedOp& op, Task task,
                                                           unsigned passes_per_issue) {
  PlanQueue& queue = queues_[warp];
  const std::span<const Transaction> transactions = coalescer_.transactions();
  const auto first = static_cast<uint32_t>(queue.transactions.size());
  Plan& plan = queue.plans.emplace_back();
  plan.op = &op;
  plan.task = task;
  plan.passes_per_issue = static_cast<uint8_t>(passes_per_issue);
  plan.passes = coalescer_.count();
  plan.next = first;
  plan.end = first + plan.passes;
  if (transactions.size() <= 2) {
    for (const Transaction& transaction : transactions) queue.transactions.push_back(transaction);
  } else {
    queue.transactions.insert(queue.transactions.end(), transactions.begin(), transactions.end());
  }
}

void AccessPlanner::plan_global(unsigned warp, const DecodedOp& op, const isa::Access& access,
                                Counters& counters) {
  add_plan(warp, op, coalesce_global(op, access, counters), lane_groups(access.bytes));
}

void AccessPlanner::plan_shared(unsigned warp, const DecodedOp& op, const isa::Access& access,
                                SharedMemory::Passes passes, KernelOnSm& on_sm, Cycle now) {
  Counters& counters = on_sm.counters_of(op.pc);
  const auto [least, conflicts] = passes;
  Plan plan{.op = &op,
            .passes = least + conflicts,
            .replay_slots = conflicts,
            .replay_cycles = divide_up(conflicts, lane_groups(access.bytes)) * replay_latency_};
  if (op.op->opcode == Opcode::Atom) {
    // Each round loads and stores. Few lanes are left after the first, so only that one has conflicts.
    const unsigned rounds = shared_.lock_rounds(access, now);
    plan.passes = 2 * (plan.passes + (rounds - 1) * least);
    plan.replay_slots += rounds * lock_slots_ - 1;
    plan.replay_cycles += rounds * shared_.round_latency();
    ++counters[SharedAtomics];
    counters[LockRetries] += rounds - 1;
    counters[LockInstructions] += rounds * lock_slots_ - 1;
  } else {
    ++counters[op.op->dst_count != 0 ? SharedLoads : SharedStores];
  }
  counters[SharedPasses] += plan.passes;
  counters[BankConflicts] += conflicts;
  counters[Replays] += conflicts;
  if (!on_sm.profile.empty()) on_sm.profile[op.pc].bank_conflicts += conflicts;
  queues_[warp].plans.push_back(plan);
}

[[gnu::always_inline]] inline Task AccessPlanner::coalesce_global(const DecodedOp& op,
                                                                  const isa::Access& access,
                                                                  Counters& counters) {
  const Opcode opcode = op.op->opcode;
  if (opcode == Opcode::Atom) {
    ++counters[GlobalAtomics];
    coalescer_.coalesce_atomic(access);
    return Task::Atomic;
  }
  coalescer_.coalesce_global(access);
  if (opcode == Opcode::Prefetch) return Task::Prefetch;
  const unsigned lines = coalescer_.count();
  const unsigned requested =
      (access.lanes == isa::kAllLanes ? kLanes : isa::lane_count(access.lanes)) * access.bytes;
  if (opcode == Opcode::St || opcode == Opcode::Sust) {
    ++counters[GlobalStores];
    counters[GlobalStoreTransactions] += lines;
    counters[GlobalStoreRequested] += requested;
    counters[GlobalStoreMoved] += uint64_t{coalescer_.sectors()} * kSectorBytes;
    return Task::Store;
  }
  const isa::CacheHint hint = op.op->cache;
  const bool direct = hint == isa::CacheHint::Global || hint == isa::CacheHint::Volatile || !has_l1_;
  ++counters[GlobalLoads];
  counters[GlobalLoadTransactions] += lines;
  counters[GlobalLoadRequested] += requested;
  if (direct || line_size_.is_default()) {
    counters[GlobalLoadMoved] += direct ? coalescer_.sectors() * kSectorBytes : lines * kLineBytes;
  } else {
    for (const Transaction& read : coalescer_.transactions())
      counters[GlobalLoadMoved] += line_size_.bytes_moved(read);
  }
  return direct ? Task::DirectLoad : Task::CachedLoad;
}

inline Task AccessPlanner::plan_private(unsigned warp, const DecodedOp& op, const isa::Access& access,
                                        KernelOnSm& on_sm) {
  const uint64_t lines_per_warp = divide_up(on_sm.kernel->launch.kernel->local_bytes, kWordBytes);
  constexpr uint64_t kRoom = (kCodeLines - kPrivateLines) / 2;
  coalescer_.coalesce_private(
      access, kPrivateLines + static_cast<Line>((first_warp_ + warp) * lines_per_warp % kRoom));
  if (op.op->opcode == Opcode::Prefetch) return Task::Prefetch;
  const bool loads = op.op->dst_count != 0;
  ++on_sm.counters_of(op.pc)[loads ? LocalLoads : LocalStores];
  if (!has_l1_) return loads ? Task::DirectLoad : Task::Store;
  return loads ? Task::PrivateLoad : Task::PrivateStore;
}

}  // namespace fermisim::sim
