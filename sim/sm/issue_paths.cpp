// The issue stage's part in running the paths of a reconvergence policy.
#include "config/parameters/sm.h"
#include "sim/sm/issue_stage.h"
#include "sim/sm/path_unit.h"

namespace fermisim::sim {

void IssueStage::connect_paths(const PolicySetup& setup) {
  if (setup.config[kReconvergencePolicy] == kPostDominatorStack) return;
  paths_ = std::make_shared<PathUnit>(
      setup, PathContext{site_, warps_, executor_, code_, warp_interval_, branch_latency_, untaken_latency_,
                         barrier_latency_, static_cast<Cycle>(setup.config[config::kHoldLimit]),
                         [this](unsigned warp, Cycle now) { retire(warp, now); },
                         [this] {
                           if (warp_limit_ != 0) apply_warp_limit();
                         }});
}

bool IssueStage::start_paths(WarpMask warps) {
  if (!paths_) return false;
  blocks_.before_listing([this] { paths_->show_in_warps(); });
  return paths_->start_block(warps);
}

WarpMask IssueStage::code_arrived_for_paths(WarpMask warps, Cycle now) {
  return paths_->code_arrived(warps, now);
}

void IssueStage::issue_path(Scheduler& scheduler, PipeState& pipe, unsigned warp, Cycle now) {
  BlockPaths* const block = paths_->block_in(warp);
  if (block == nullptr) return issue_other<true>(scheduler, warp, now);
  WarpSlot& slot = warps_[warp];
  const TimedOp& op = *slot.next;
  if (!block->execute(warp, now)) {
    --slot.on_sm->counters[Counter::SlotsIssued];
    ++slot.on_sm->counters[Counter::SlotsReplay];
    return warps_.sleep(warp, op, ready_at(window_end_, Wait::Memory), now);
  }
  if (op.kind == OpKind::Control) {
    if (IssueWatcher* watcher = executor_.watcher()) watcher->issued(slot, op, now);
    issue_path_control(pipe, warp, op, now);
    return block->issued(warp, op, ready_at(now), now);
  }
  // The rest is as for any warp whose op has its values, and whose next op has been fetched.
  slot.computed_end = nullptr;
  slot.code_line = (op.pc + 1) / kOpsPerLine;
  issue_other<true>(scheduler, warp, now);
  const bool replays = slot.next == &op;
  if (replays) return;
  if (operands_) operands_->ran_for(warp, op, block->issuing(warp));
  block->issued(warp, op, slot.turn, now);
}

}  // namespace fermisim::sim
