#include "sim/sm/timed_op.h"

#include <bitset>
#include <span>

#include "config/config.h"
#include "config/parameters/memory.h"
#include "isa/machine/kernel.h"
#include "sim/l1/shared_memory.h"
#include "sim/sm/register_file.h"

namespace fermisim::sim {
namespace {

using isa::Opcode;
using isa::Unit;

const config::Integer kLoadsInLoop{
    "sm.loads_in_replay_loop",
    config::Unit::None,
    1,
    8,
    "Loads of one warp that can be in the replay loop at once. It is 1 under a reconvergence policy",
    1};

// Surfaces go through the L1, and a query or an address only needs the image's header.
Unit unit_of(const isa::Op& op) {
  if (op.opcode == Opcode::Suld || op.opcode == Opcode::Sust) return Unit::LoadStore;
  return op.opcode == Opcode::Txq || op.opcode == Opcode::Sulea ? Unit::Special : op.unit;
}

OpKind kind_of(const isa::Op& op) {
  if (op.opcode == Opcode::Step) return OpKind::Arithmetic;
  switch (unit_of(op)) {
    case Unit::LoadStore:
      return OpKind::Access;
    case Unit::Texture:
      return OpKind::Texture;
    case Unit::Control:
      return OpKind::Control;
    default:
      return OpKind::Arithmetic;
  }
}

// Where a warp can arrive other than from the op before.
std::vector<bool> entry_points(const std::vector<TimedOp>& code) {
  std::vector<bool> entries(code.size() + 1);
  entries[0] = true;
  for (const TimedOp& timed : code) {
    const Opcode opcode = timed.op->opcode;
    if (opcode == Opcode::Bra || opcode == Opcode::Call) entries[timed.op->target] = true;
    if (opcode == Opcode::Join) entries[timed.pc] = true;
    if (timed.kind == OpKind::Control) entries[timed.pc + 1] = true;
  }
  return entries;
}

// A RegisterFile policy may delay any op, so no result is sure to be ready.
void need_everything(std::vector<TimedOp>& code) {
  for (TimedOp& timed : code) {
    timed.needs[0] = kPreviousOp;
    timed.needs_more = true;
  }
}

// Other warps can see when these happen, or they depend on it.
bool is_time_bound(const isa::Op& op) {
  const bool is_volatile = op.cache == isa::CacheHint::Volatile && op.space != isa::Space::Local;
  return op.opcode == Opcode::Atom || ((op.opcode == Opcode::Ld || op.opcode == Opcode::St) && is_volatile) ||
         (op.opcode == Opcode::S2r && op.mode_as<isa::SpecialRegister>() == isa::SpecialRegister::Clock);
}

// In straight code each op comes at least its predecessor's `turn` after it. So a result from far enough back
// is sure to be ready, and so are all the results of an op once one of them has been waited for. That one is
// then the op's `plain_write`.
void list_needs(std::vector<TimedOp>& code) {
  const std::vector<bool> entries = entry_points(code);
  std::array<Cycle, kEntries> ready_by{};
  std::array<TimedOp*, kEntries> writer{};
  Cycle time = 0;
  const auto wait_for = [&](Entry entry) {
    ready_by[entry] = time;
    TimedOp* const of = writer[entry];
    if (of == nullptr) return;
    of->plain_write = row_of(entry);
    for_each_written(*of->op, [&](Entry other) { ready_by[other] = time; });
  };
  for (TimedOp& timed : code) {
    if (entries[timed.pc]) {
      ready_by.fill(kNever);
      writer.fill(nullptr);
    } else if (TimedOp& before = code[timed.pc - 1]; before.kind == OpKind::Arithmetic) {
      bool depends = false;
      for_each_needed(
          *timed.op, [&](Entry entry) { depends |= entry == before.writes[0] || entry == before.writes[1]; });
      if (depends && before.result > before.turn) {
        time += cycle_of(before.result - before.turn);
        before.turn = before.result;
      }
    }
    size_t count = 0;
    for_each_needed(*timed.op, [&](Entry entry) {
      if (ready_by[entry] <= time) return;
      if (entry >= kFirstPredicate) wait_for(entry);
      timed.needs_more = count == timed.needs.size();
      if (!timed.needs_more) timed.needs[count++] = entry;
    });
    const Cycle done = timed.kind == OpKind::Arithmetic ? time + cycle_of(timed.result) : kNever;
    for_each_written(*timed.op, [&](Entry entry) {
      ready_by[entry] = done;
      writer[entry] = &timed;
    });
    time += cycle_of(timed.turn);
  }
}

void mark_plain(TimedOp& timed, const TimedOp& next) {
  if (timed.writes[1] == kDiscarded) timed.plain_write = row_of(timed.writes[0]);
  timed.plain = timed.pipe != Pipe::Double && timed.plain_write != row_of(kAlwaysReady) &&
                next.needs[kPlainNeeds] == kAlwaysReady && next.pc % kOpsPerLine != 0;
  timed.plain_run = timed.plain ? next.plain_run + 1 : 0;
  std::ranges::transform(std::span(next.needs).first(kPlainNeeds), timed.plain_needs.begin(), row_of);
}

void mark_runs(std::vector<TimedOp>& code, bool watched) {
  // An atomic's result comes at the window's end, so whatever touches its register must wait its turn.
  std::bitset<kEntries> arrives_late;
  for (const TimedOp& timed : code) {
    if (timed.op->opcode == Opcode::Atom && timed.op->space != isa::Space::Shared) {
      for_each_written(*timed.op, [&](Entry entry) { arrives_late.set(entry); });
    }
  }
  // Each has a plan, and perhaps a logged store, until it issues.
  constexpr unsigned kMostAccessesInARun = 16;
  unsigned accesses = 0;
  for (size_t pc = code.size() - 1; pc-- > 0;) {
    TimedOp& timed = code[pc];
    const isa::Op& op = *timed.op;
    accesses += timed.kind == OpKind::Access && op.space != isa::Space::Shared ? 1 : 0;
    bool at_issue = timed.kind == OpKind::Control || timed.kind == OpKind::Texture || is_time_bound(op) ||
                    accesses > kMostAccessesInARun;
    if (arrives_late.any()) for_each_needed(op, [&](Entry entry) { at_issue |= arrives_late[entry]; });
    if (at_issue) {
      accesses = 0;
      continue;
    }
    const TimedOp& next = code[pc + 1];
    timed.run = next.run + 1;
    if (!watched) mark_plain(timed, next);
  }
}

using Entries = std::bitset<kEntries>;

// Keeps `loading`, the registers that may be waiting for an op of one `kind`, up to date as `timed` issues.
void track(Entries& loading, OpKind kind, const TimedOp& timed) {
  for_each_needed(*timed.op, [&](Entry entry) { loading.reset(entry); });
  if (timed.kind == kind) for_each_written(*timed.op, [&](Entry entry) { loading.set(entry); });
}

// A warp goes on behind a load that replays, up to an op that reads one of the `awaited` registers or a
// load's result, a store, or an access for which the loop has no room.
uint8_t reach_of(const TimedOp* load, Entries awaited, unsigned loads_in_loop) {
  constexpr uint32_t kFurthest = 32;  // bounds the search
  uint32_t reach = 0;
  track(awaited, OpKind::Access, *load);
  for (uint32_t step = 1; step < std::min(load->run, kFurthest) && loads_in_loop > 1; ++step) {
    const isa::Op& op = *load[step].op;
    const bool waits =
        std::any_of(op.src.begin(), op.src.begin() + op.src_count, [&](const isa::Operand& source) {
          return source.file == isa::File::Register && awaited[kFirstRegister + source.index];
        });
    const bool is_access = load[step].kind == OpKind::Access;
    if (waits || (is_access && op.opcode != Opcode::Ld)) break;
    track(awaited, OpKind::Access, load[step]);
    if (!is_access) continue;
    --loads_in_loop;
    reach = step;
  }
  return static_cast<uint8_t>(reach);
}

void mark_reaches(std::vector<TimedOp>& code, unsigned loads_in_loop) {
  // Where a warp can arrive from elsewhere, any register that memory ever writes may be waiting.
  Entries ever_loaded, ever_fetched;
  for (const TimedOp& timed : code) {
    if (timed.kind != OpKind::Access && timed.kind != OpKind::Texture) continue;
    for_each_written(*timed.op, [&](Entry entry) {
      (timed.kind == OpKind::Access ? ever_loaded : ever_fetched).set(entry);
    });
  }
  const std::vector<bool> entries = entry_points(code);
  Entries loading, fetching;
  for (TimedOp& timed : code) {
    if (entries[timed.pc]) {
      loading = ever_loaded;
      fetching = ever_fetched;
    }
    track(loading, OpKind::Access, timed);
    track(fetching, OpKind::Texture, timed);
    if (timed.op->opcode != Opcode::Ld || timed.op->space == isa::Space::Shared) continue;
    timed.reach = reach_of(&timed, fetching, loads_in_loop);
    timed.sure_reach = reach_of(&timed, loading | fetching, loads_in_loop);
  }
}

}  // namespace

OpTimer::OpTimer(const config::Config& config)
    : warp_interval_(whole_ticks(config[config::kWarpIssueInterval])),
      shared_latency_(whole_ticks(config[config::kSharedLatency])),
      quad_passes_(static_cast<uint32_t>(config[config::kSharedQuadPasses])),
      loads_in_loop_(static_cast<unsigned>(config[kLoadsInLoop])),
      register_banks_(config[kOperandsPolicy] == kFermiRegisterFile
                          ? static_cast<unsigned>(config[config::kRegisterBanks])
                          : 0),
      own_cores_(config[config::kCoreGroups] >= config[config::kWarpSchedulers]),
      fixed_latencies_(has_fixed_latencies(config)) {
  using namespace config;
  const auto declare = [&](isa::Unit unit, Pipe pipe, auto results_per_cycle, const Integer& latency) {
    units_[static_cast<unsigned>(unit)] = {
        pipe, static_cast<uint16_t>(std::ceil(kLanes / static_cast<double>(results_per_cycle))),
        whole_ticks(config[latency])};
  };
  const int64_t fast = config[kCoresPerGroup];
  const int64_t slow = std::min(fast * config[kCoreGroups], config[kMultipliers]);
  declare(isa::Unit::Float, Pipe::Cores, fast, kFloatLatency);
  declare(isa::Unit::Integer, Pipe::Cores, fast, kIntegerLatency);
  declare(isa::Unit::Control, Pipe::Cores, fast, kIntegerLatency);
  for (const isa::Unit unit :
       {isa::Unit::Multiply, isa::Unit::Shift, isa::Unit::Compare, isa::Unit::Convert}) {
    declare(unit, Pipe::Multiplier, slow, kSlowLatency);
  }
  declare(isa::Unit::Special, Pipe::Multiplier, slow, kSpecialLatency);
  declare(isa::Unit::Sfu, Pipe::Sfu, config[kSfus], kSfuLatency);
  declare(isa::Unit::Double, Pipe::Double, config[kFp64Rate], kDoubleLatency);
  // These two units time most of their own work. This is for an op without lanes, or a load of a parameter.
  declare(isa::Unit::LoadStore, Pipe::LoadStore, config[kLoadStoreUnits], kConstantLatency);
  declare(isa::Unit::Texture, Pipe::Texture, fast, kIntegerLatency);
}

TimedOp OpTimer::time_op(const isa::Op& op, uint32_t pc) const {
  const UnitTiming& unit =
      units_[static_cast<unsigned>(op.opcode == Opcode::Bar ? Unit::Compare : unit_of(op))];
  TimedOp timed{{&op, pc, unit.interval}};
  timed.guard = op.guard.index;
  timed.guard_inversion = op.guard.negated ? isa::kAllLanes : 0;
  timed.pipe = unit.pipe;
  timed.kind = kind_of(op);
  timed.only_registers = op.unit <= Unit::Double && timed.kind == OpKind::Arithmetic;
  if (register_banks_ != 0) timed.bank_conflicts = static_cast<uint8_t>(bank_conflicts(op, register_banks_));
  Cycle latency = unit.latency + kTick * timed.bank_conflicts;
  if (timed.kind == OpKind::Access && op.space == isa::Space::Shared) {
    timed.interval = static_cast<uint16_t>(unit.interval * least_shared_passes(op.bytes, quad_passes_));
    latency = shared_latency_ + tick_of(timed.interval - unit.interval);
  }
  timed.result = static_cast<uint32_t>(
      ready_at(latency, timed.kind == OpKind::Access ? Wait::OnChipLoad : Wait::Dependency));
  timed.turn = static_cast<uint32_t>(ready_at(warp_interval_));
  timed.contended = timed.pipe != Pipe::Cores || timed.interval > kTick || !own_cores_;
  timed.for_one_tick = timed.pipe != Pipe::Cores && timed.interval == kTick && unit.interval == kTick;
  size_t written = 0;
  for_each_written(op, [&](Entry entry) {
    timed.writes_more = written == timed.writes.size();
    if (!timed.writes_more) timed.writes[written++] = entry;
  });
  return timed;
}

TimedCode OpTimer::decode(const isa::Kernel& kernel, bool watched) const {
  TimedCode code;
  code.ops.reserve(kernel.code.size());
  for (uint32_t pc = 0; pc < kernel.code.size(); ++pc) {
    const TimedOp& timed = code.ops.emplace_back(time_op(kernel.code[pc], pc));
    if (timed.interval > kTick || timed.kind == OpKind::Access || timed.kind == OpKind::Texture) {
      code.slow_pipes |= 1U << static_cast<unsigned>(timed.pipe);
    }
  }
  fixed_latencies_ ? list_needs(code.ops) : need_everything(code.ops);
  mark_runs(code.ops, watched);
  if (loads_in_loop_ > 1) mark_reaches(code.ops, loads_in_loop_);
  return code;
}

}  // namespace fermisim::sim
