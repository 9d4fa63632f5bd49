#include "sim/sm/issue_stage.h"

#include "config/parameters/issue_order.h"
#include "config/parameters/sm.h"
#include "sim/support/blame.h"

namespace fermisim::sim {

namespace {

const config::Flag kDoubleDelaysPasses{"sm.fp64_delays_passes",
                                       "An FP64 instruction, which issues alone, also takes the slot of a "
                                       "pass that the load/store units were to make",
                                       false};

}  // namespace

IssueStage::IssueStage(const PolicySetup& setup, const Neighbours& neighbours, Arrivals arrivals)
    : scheduler_count_(static_cast<unsigned>(setup.config[config::kWarpSchedulers])),
      warp_limit_(static_cast<unsigned>(setup.config[config::kWarpLimit])),
      split_warp_limit_(setup.config[config::kSplitWarpLimit]),
      double_delays_passes_(setup.config[kDoubleDelaysPasses]),
      warp_interval_(whole_ticks(setup.config[config::kWarpIssueInterval])),
      branch_latency_(std::max<Cycle>(whole_ticks(setup.config[config::kBranchLatency]), warp_interval_)),
      untaken_latency_(std::max<Cycle>(whole_ticks(setup.config[config::kUntakenLatency]), warp_interval_)),
      start_interval_(static_cast<Cycle>(setup.config[config::kWarpStartInterval])),
      barrier_latency_(std::max<Cycle>(whole_ticks(setup.config[config::kBarrierLatency]), warp_interval_)),
      site_(*setup.site),
      blocks_(neighbours.blocks),
      executor_(neighbours.executor),
      load_store_(neighbours.load_store),
      texture_(neighbours.texture),
      code_(neighbours.code),
      translation_(neighbours.translation),
      arrivals_(std::move(arrivals)),
      operands_(OperandStage::make(setup, warps_)),
      policy_(kWarpPolicy.make({setup, warps_.view()})),
      policy_name_(kWarpPolicy.chosen(setup.config)) {
  if (operands_) policy_ = operands_->filter(std::move(policy_));
  in_turn_ = !operands_ && warp_limit_ == 0 && setup.config[kWarpPolicy] == "lrr";
  connect_pipes(static_cast<unsigned>(setup.config[config::kCoreGroups]));
  connect_paths(setup);
  for (Scheduler& scheduler : schedulers_)
    scheduler.first_after_win =
        setup.config[config::kFixedPriority] ? schedulers_.data() : scheduler.following;
  site_.report_alarms_to(next_arrival_);
  site_.watch_for_loss([this] { return refused_warps(); });
}

void IssueStage::connect_pipes(unsigned core_groups) {
  for (unsigned index = 0; index < scheduler_count_; ++index) {
    Scheduler& scheduler = schedulers_[index];
    scheduler.index = static_cast<uint8_t>(index);
    scheduler.following = &schedulers_[(index + 1) % scheduler_count_];
    for (unsigned warp = index; warp < kMaxWarpSlots; warp += scheduler_count_) {
      scheduler.warps |= warp_bit(warp);
      scheduler_of_[warp] = scheduler.index;
    }
    const unsigned group = index % core_groups;
    for (unsigned kind = 0; kind < kPipeCount; ++kind) {
      PipeState& pipe = pipes_[Pipe(kind) == Pipe::Cores && group != 0 ? kPipeCount + group - 1 : kind];
      pipe.kind = Pipe(kind);
      pipe.wanted_by = &warps_.view().by_pipe[kind];
      pipe.users |= scheduler.warps;
      scheduler.pipes[kind] = &pipe;
    }
  }
}

void IssueStage::begin_run() {
  slow_kinds_ = 0;
  for (Scheduler& scheduler : schedulers_) scheduler.empty_slots = &unowned_slots_;
}

void IssueStage::load_kernel(const LoadedKernel& kernel) {
  slow_kinds_ |= kernel.code.slow_pipes;
  slow_pipes_.clear();
  for (const PipeState& pipe : pipes_) {
    if (pipe.users != 0 && (slow_kinds_ >> static_cast<unsigned>(pipe.kind) & 1) != 0)
      slow_pipes_.push_back(&pipe);
  }
}

void IssueStage::start_warps(WarpMask warps, Cycle now) {
  for_each_bit(warps, [&](unsigned warp) {
    blaming(policy_name_, [&] { policy_->warp_started(warp, now); });
    if (IssueWatcher* watcher = executor_.watcher()) watcher->started(warp, now);
    next_start_ = std::max(next_start_, now);
    warps_[warp].turn = ready_at(next_tick(std::exchange(next_start_, next_start_ + start_interval_)));
  });
  if (!start_paths(warps)) for_each_bit(warps, [&](unsigned warp) { go_on(warp, warps_[warp].turn, now); });
  if (warp_limit_ != 0) apply_warp_limit();
}

void IssueStage::code_arrived(WarpMask warps, Cycle now) {
  if (paths_) warps = code_arrived_for_paths(warps, now);
  for_each_bit(warps, [&](unsigned warp) {
    warps_.unpark(warp);
    warps_.sleep(warp, *warps_[warp].next,
                 std::max(ready_at(now + warp_interval_, Wait::Fetch), turn_after_fetch_[warp]), now);
  });
}

void IssueStage::translated(unsigned warp, Cycle now) {
  warps_.unpark(warp);
  warps_.sleep_until(warp, ready_at(now, Wait::Memory), now);
}

void IssueStage::l1_event(const CacheEvent& event) {
  blaming(policy_name_, [&] { policy_->l1_event(event); });
}

void IssueStage::note_busy_pipes() {
  pipes_free_at_ = std::ranges::max(pipes_, {}, &PipeState::free_at).free_at;
}

void IssueStage::retire_drained_warps(Cycle now) {
  for_each_bit(warps_.take_drained(), [&](unsigned warp) {
    warps_.unpark(warp);
    retire(warp, now);
  });
}

void IssueStage::retire(unsigned warp, Cycle now) {
  warps_.view().live &= ~warp_bit(warp);
  blaming(policy_name_, [&] { policy_->warp_exited(warp, now); });
  blocks_.retire(warp, now);
  if (warp_limit_ != 0) apply_warp_limit();
}

// Each warp is followed by itself, as others may go on issuing while they spin on what it is to write.
std::optional<HeldWork> IssueStage::refused_warps() {
  WarpMask candidates = warps_.view().ready & within_limit_ & ~load_store_.waiting_for_room();
  if (free_at(Pipe::LoadStore) >= kNever) candidates &= ~warps_.view().needing(Pipe::LoadStore);
  unsigned longest = kNoWarp;
  for (unsigned index = 0; index < scheduler_count_; ++index) {
    for_each_bit(candidates & refusals_[index].candidates, [&](unsigned warp) {
      const ReadyTime turn = warps_[warp].turn;
      if (cycle_of(turn) > refusals_[index].cycle) return;  // it has issued since
      // A scheduler's free_at tells when it last issued.
      if (refused_[warp].turn != turn)
        refused_[warp] = {turn, std::max(schedulers_[index].free_at, cycle_of(turn))};
      if (longest == kNoWarp || refused_[warp].since < refused_[longest].since) longest = warp;
    });
  }
  if (longest == kNoWarp) return std::nullopt;
  const Cycle since = refused_[longest].since;
  const PolicyName& name = operands_ && operands_->holds(longest) ? operands_->name() : policy_name_;
  if (schedulers_[longest % scheduler_count_].free_at <= since)
    return HeldWork{since, name.blame("lets no warp issue, though some are ready")};
  return HeldWork{since,
                  name.blame("never lets warp " + std::to_string(longest) + " issue, though it is ready")};
}

void IssueStage::list_held_warps(std::vector<const isa::Warp*>& held) const {
  for_each_bit(warps_.view().live & ~within_limit_,
               [&](unsigned warp) { held.push_back(warps_[warp].warp); });
}

void IssueStage::apply_warp_limit() {
  const WarpView& view = warps_.view();
  WarpMask contending = view.live;
  for_each_bit(view.live, [&](unsigned warp) {
    const WarpSlot& slot = warps_[warp];
    if (slot.exited || slot.turn == pending(Wait::Barrier)) contending &= ~warp_bit(warp);
  });
  within_limit_ = view.ages.oldest(contending, warp_limit_);
  if (!split_warp_limit_) return;
  within_limit_ = 0;
  const auto share = static_cast<unsigned>(divide_up(warp_limit_, scheduler_count_));
  for (const Scheduler& scheduler : schedulers_)
    within_limit_ |= view.ages.oldest(contending & scheduler.warps, share);
}

}  // namespace fermisim::sim
