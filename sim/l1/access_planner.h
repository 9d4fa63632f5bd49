// Works out from its addresses what an access will ask of the load/store units. That happens when the access
// executes, which may be before it issues, so each warp has a queue of plans.
#pragma once

#include <vector>

#include "sim/l1/line_size.h"
#include "sim/l1/shared_memory.h"
#include "sim/l1/warp_port.h"
#include "sim/support/policy.h"

namespace fermisim::sim {

// The loads come first.
enum class Task : uint8_t {
  CachedLoad,
  PrivateLoad,
  DirectLoad,
  ConstantLoad,
  Store,
  PrivateStore,
  Atomic,
  Prefetch,
  Shared
};

// Whether a fence waits for it.
constexpr bool is_global_write(Task task) { return task == Task::Store || task == Task::Atomic; }

struct Plan {
  const DecodedOp* op = nullptr;
  Task task = Task::Shared;
  uint8_t passes_per_issue = 0;
  bool begun = false;   // it has issued
  uint32_t passes = 0;  // for all but Task::Shared, one for each transaction

  uint32_t next = 0;  // into PlanQueue::transactions
  uint32_t end = 0;
  uint32_t load = kNoId;  // the load/store unit's record of it

  // Shared memory keeps no state that the order of passes could change, so its replays are booked at once.
  uint32_t replay_slots = 0;
  Cycle replay_cycles = 0;
};

struct alignas(64) PlanQueue {
  const DecodedOp* next_op() const { return plans.empty() ? nullptr : plans[front].op; }
  // The first plan and the loads that go round the replay loop with it, which they can only if it replays.
  std::span<Plan> in_loop(unsigned reach) {
    const Plan& first = plans[front];
    size_t end = front + 1;
    if (reach != 0 && first.passes > first.passes_per_issue && first.task <= Task::DirectLoad) {
      while (end != plans.size() && plans[end].op->pc <= first.op->pc + reach &&
             plans[end].task <= Task::DirectLoad)
        ++end;
    }
    return {&plans[front], end - front};
  }
  void pop() {
    if (++front < plans.size()) return;
    front = 0;
    plans.clear();
    transactions.clear();
  }

  size_t front = 0;
  std::vector<Plan> plans;
  std::vector<Transaction> transactions;
};

// A cached load is counted as moving whole lines. This is for a line that bypasses the L1 after all.
inline void uncount_unused_sectors(Transaction transaction, const LineSize& line_size, Counters& counters) {
  counters[Counter::GlobalLoadMoved] -=
      line_size.bytes_moved(transaction) - count_sectors(sectors_of(transaction.words)) * kSectorBytes;
}

class AccessPlanner {
 public:
  AccessPlanner(const PolicySetup& setup, unsigned sm);

  // Two kinds of access need no plan, as their decoded timing says all: one without lanes, and a load or
  // store of shared memory without conflicts. A shared atomic must be planned as it issues.
  void plan(unsigned warp, const DecodedOp& op, const isa::Access& access, KernelOnSm& on_sm, Cycle now) {
    Counters& counters = on_sm.counters_of(op.pc);
    if (access.lanes != 0 && op.op->space == isa::Space::Shared && op.op->opcode != isa::Opcode::Atom) {
      const SharedMemory::Passes passes = shared_.passes(access, op.op->dst_count != 0);
      if (passes.conflicts != 0) return plan_shared(warp, op, access, passes, on_sm, now);
      ++counters[op.op->dst_count != 0 ? Counter::SharedLoads : Counter::SharedStores];
      counters[Counter::SharedPasses] += passes.least;
    } else if (access.lanes != 0 && access.space == isa::Space::Global) {
      return plan_global(warp, op, access, counters);
    } else if (access.lanes != 0 && access.space != isa::Space::Param) {
      return plan_other(warp, op, access, on_sm, now);
    }
    counters[Counter::LoadStoreCycles] += op.interval;
  }

  PlanQueue& queue(unsigned warp) { return queues_[warp]; }

 private:
  void plan_other(unsigned warp, const DecodedOp& op, const isa::Access& access, KernelOnSm& on_sm,
                  Cycle now);
  void plan_shared(unsigned warp, const DecodedOp& op, const isa::Access& access, SharedMemory::Passes passes,
                   KernelOnSm& on_sm, Cycle now);
  void plan_global(unsigned warp, const DecodedOp& op, const isa::Access& access, Counters& counters);
  void add_plan(unsigned warp, const DecodedOp& op, Task task, unsigned passes_per_issue);
  Task coalesce_global(const DecodedOp& op, const isa::Access& access, Counters& counters);
  Task plan_private(unsigned warp, const DecodedOp& op, const isa::Access& access, KernelOnSm& on_sm);

  SharedMemory shared_;
  Cycle replay_latency_;
  unsigned lock_slots_;
  unsigned first_warp_;  // among all of the chip's, for the place of private memory
  bool has_l1_;
  LineSize line_size_;
  std::array<PlanQueue, kMaxWarpSlots> queues_;
  Coalescer coalescer_;
};

}  // namespace fermisim::sim
