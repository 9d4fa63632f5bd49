#include "sim/engine/timed_run.h"

#include "config/parameters/sm.h"
#include "isa/exec/float_environment.h"
#include "sim/engine/launches.h"
#include "sim/stats/observer.h"

namespace fermisim::sim {
namespace {

// Host threads pay only for a run of some length, and for windows with some work in them.
constexpr uint64_t kInstructionsBeforeThreads = 50'000;
constexpr uint64_t kWindowWorthSharing = 150;
constexpr unsigned kSmsForEachThread = 2;
constexpr uint64_t kWindowsBetweenProgress = 64;
constexpr Cycle kCyclesBetweenSearches = 1 << 16;

// This changes when a policy starts to listen somewhere, or to send messages.
std::pair<uint64_t, Cycle> listeners_of(Chip& chip) {
  return {chip.site().subscriptions(), chip.site().least_latency()};
}

unsigned useful_threads(const RunOptions& options, size_t sms) {
  if (options.check_races || !options.observers.empty()) return 1;
  if (options.threads != 0) return std::min(options.threads, static_cast<unsigned>(sms));
  return std::clamp(static_cast<unsigned>(sms) / kSmsForEachThread, 1U, Workers::most_by_default());
}

}  // namespace

TimedRun::TimedRun(const config::Config& config, Chip& chip, Batch& batch, const RunOptions& options,
                   const isa::Placement& placement)
    : config_(config),
      chip_(chip),
      batch_(batch),
      options_(options),
      placement_(placement),
      dispatcher_(chip.config(), chip.site(), chip.sms(), chip.now()),
      start_(chip.now()),
      watched_(options.profile || options.interval != 0 || options.check_races ||
               !options.observers.empty() || chip.watches_instructions()),
      connected_(listeners_of(chip)),
      places_(batch.size()),
      most_running_(config[config::kConcurrentKernels]),
      last_progress_(start_),
      hold_limit_(static_cast<Cycle>(config[config::kHoldLimit])),
      next_search_(start_ + kCyclesBetweenSearches),
      threads_(useful_threads(options, chip.sms().size())) {}

TimedRun::TimedRun(const config::Config& config, Chip& chip, std::unique_ptr<HeldBatch> held,
                   const RunOptions& options, const isa::Placement& placement)
    : TimedRun(config, chip, *held, options, placement) {
  held_ = std::move(held);
}

TimedRun::TimedRun(const config::Config& config, Chip& chip, std::span<const Submission> submissions,
                   const RunOptions& options, const isa::Placement& placement)
    : TimedRun(config, chip, std::make_unique<HeldBatch>(submissions), options, placement) {}

std::vector<KernelResult> TimedRun::run() {
  run_batch();
  return held_ ? held_->take_results() : std::vector<KernelResult>();
}

bool TimedRun::run_batch() {
  const isa::FloatEnvironment environment;
  chip_.begin_run(options_.observers, watched_);
  chip_.count_by_op(options_.profile && options_.counts_by_op);
  chip_.keep_overwritten(options_.undo);
  order_submissions();
  launch_ready_kernels(start_);
  while (!kernels_.empty() || delayed_ != 0) {
    if (find_standstill()) break;
    dispatcher_.refill(chip_.run_window(workers(), options_.interval != 0 ? &marks_ : nullptr));
    gather_messages();
    note_progress();
    if (chip_.now() >= next_search_) {
      next_search_ = chip_.now() + kCyclesBetweenSearches;
      find_lost_work(chip_.now());
      if (find_empty_chip(chip_.now())) break;
    }
    if (find_fault() || find_race() || find_overrun() || find_livelock()) break;
    end_kernels();
    if (must_stop()) break;
  }
  abandon();
  return finished_ == places_.size();
}

Workers* TimedRun::workers() {
  if (threads_ == 1 || instructions_ < kInstructionsBeforeThreads ||
      window_instructions_ < kWindowWorthSharing)
    return nullptr;
  if (!workers_) {
    workers_ = std::make_unique<Workers>(threads_, std::max(chip_.sms().size(), chip_.partition_count()));
  }
  return workers_.get();
}

void TimedRun::order_submissions() {
  for (size_t index = 0; index < places_.size(); ++index) {
    for (const size_t earlier : batch_.after(index)) {
      places_[earlier].followers.push_back(index);
      ++places_[index].awaited;
    }
    if (places_[index].awaited == 0) make_ready(index);
  }
}

void TimedRun::make_ready(size_t submission, Cycle not_before) {
  const Cycle earliest = std::max<Cycle>(start_ + batch_.earliest_cycle(submission), not_before);
  if (earliest <= chip_.now()) return ready_.push(submission);
  ++delayed_;
  chip_.site().set_alarm(next_tick(earliest), [this, submission](Cycle now) {
    --delayed_;
    ready_.push(submission);
    launch_ready_kernels(std::max(now, next_launch_));
  });
}

void TimedRun::launch_ready_kernels(Cycle time) {
  std::vector<RunningKernel*> launched;
  for (; !ready_.empty() && running_ < most_running_; ready_.pop()) {
    if (const bool exchanged = batch_.exchanges_split(ready_.top());
        exchanged != chip_.split_is_exchanged()) {
      if (running_ != 0) break;
      exchange_split();
    }
    launched.push_back(&load(ready_.top(), time));
  }
  if (launched.empty()) return;
  dispatcher_.launch(launched, time);
  if (running_ == std::ssize(launched)) connect_listeners(launched);
}

// The L1's policies go, so they hear now of the kernels that have ended and only wait for DRAM.
void TimedRun::exchange_split() {
  for (const auto& kernel : kernels_) announce_end(*kernel, kernel->end(), true);
  chip_.exchange_split();
  dispatcher_.reconfigure(chip_.config());
}

// A dispatch policy is made at a launch, and may bring listeners and timers for any site. No block of the
// `launched` kernels has started yet, and no other kernel runs.
void TimedRun::connect_listeners(std::span<RunningKernel* const> launched) {
  const auto wanted = listeners_of(chip_);
  if (std::exchange(connected_, wanted) == wanted) return;
  if (!watched_ && chip_.watches_instructions()) {
    watched_ = true;
    for (RunningKernel* kernel : launched)
      kernel->code = chip_.op_timer().decode(*kernel->launch.kernel, true);
  }
  chip_.connect(options_.observers, watched_);
}

RunningKernel& TimedRun::load(size_t submission, Cycle time) {
  const isa::Launch& launch = batch_.start(submission);
  isa::Placement placement = placement_;
  placement.grid_id += static_cast<uint32_t>(submission);
  RunningKernel& kernel = *kernels_.emplace_back(
      std::make_unique<RunningKernel>(launch, placement, dispatcher_.free_resources()));
  kernel.submission = submission;
  kernel.start = time;
  kernel.stretches = options_.stretches;
  kernel.profiled = options_.profile;
  kernel.has_intervals = options_.interval != 0;
  kernel.code = chip_.op_timer().decode(*launch.kernel, watched_);
  if (options_.check_races) kernel.races.emplace(launch);
  kernel.first_code_line = chip_.place_code(*launch.kernel);
  kernel.sms.resize(chip_.sms().size());
  for (KernelOnSm& on_sm : kernel.sms) {
    on_sm.kernel = &kernel;
    on_sm.counts_by_op = options_.profile && options_.counts_by_op;
  }
  kernel.partitions.resize(chip_.partition_count());
  kernel.result.occupancy = occupancy(chip_.config(), shape_of(launch));
  kernel.placed.footprint = block_footprint(config_, shape_of(launch));

  ++running_;
  chip_.set_memory(launch.memory);
  for (Observer* observer : options_.observers) observer->kernel_started(launch);
  return kernel;
}

void TimedRun::gather_messages() {
  std::vector<isa::Message> messages;
  for (const auto& sm : chip_.sms()) {
    std::ranges::move(sm->messages(), std::back_inserter(messages));
    sm->messages().clear();
  }
  if (messages.empty()) return;
  std::ranges::stable_sort(messages, {}, &isa::Message::clock);
  for (const isa::Message& message : messages) {
    for (const auto& kernel : kernels_) {
      if (kernel->grid.id() == message.grid_id) add_message(message, kernel->result);
    }
  }
}

void TimedRun::note_progress() {
  const uint64_t before = std::exchange(instructions_, concluded_instructions_);
  blocks_done_ = concluded_blocks_;
  uint64_t blocks = concluded_blocks_;
  for (const auto& kernel : kernels_) {
    for (const KernelOnSm& on_sm : kernel->sms) instructions_ += on_sm.counters[Counter::SlotsIssued];
    blocks_done_ += kernel->view.blocks_ended;
    blocks += kernel->launch.block_count();
    if (kernel->profiled) kernel->sample(chip_.now());
  }
  window_instructions_ = instructions_ - before;
  if (window_instructions_ != 0) last_progress_ = chip_.now();
  if (options_.progress && ++windows_ % kWindowsBetweenProgress == 0) options_.progress(blocks_done_, blocks);
}

// A run whose kernels have all ended only waits for DRAM, and is let finish.
bool TimedRun::must_stop() {
  const bool asked = (options_.instruction_budget != 0 && instructions_ >= options_.instruction_budget) ||
                     (options_.interrupt != nullptr && *options_.interrupt);
  return asked && running_ != 0;
}

void TimedRun::end_kernels() {
  // Launching adds to the list.
  for (size_t index = 0; index < kernels_.size();) {
    RunningKernel& kernel = *kernels_[index];
    Place& place = places_[kernel.submission];
    if (!place.ended && kernel.has_ended()) {
      place.ended = true;
      --running_;
      chip_.end_kernel(kernel.id);
      for (const size_t follower : place.followers) {
        if (--places_[follower].awaited != 0) continue;
        const Cycle latency = batch_.latency_cycles(follower);
        make_ready(follower, latency != 0 ? kernel.end() + latency : 0);
      }
      const Cycle next = next_tick(kernel.end() + static_cast<Cycle>(config_[config::kDispatchLatency]));
      next_launch_ = std::max(next, chip_.now());
      launch_ready_kernels(next_launch_);
    }
    if (place.ended && kernel.has_left_dram()) {
      conclude(kernel, kernel.end());
      kernels_.erase(kernels_.begin() + static_cast<ptrdiff_t>(index));
    } else {
      ++index;
    }
  }
}

void TimedRun::announce_end(RunningKernel& kernel, Cycle end, bool to_sms_only) {
  const bool sms_have_heard = std::exchange(kernel.sms_heard_of_end, true);
  chip_.site().for_each_site([&](Site& site) {
    if (!site.has_listeners(Topic::Kernels) || kernel.view.blocks_placed == 0) return;
    if (site.kind() == Site::Kind::Sm ? sms_have_heard : to_sms_only) return;
    site.set_now(std::max(site.now(), chip_.now()));
    site.tell(Topic::Kernels, &Listener::kernel_ended, {end, kernel.id, kernel.launch});
  });
  chip_.site().deliver_messages();
}

void TimedRun::conclude(RunningKernel& kernel, Cycle end) {
  concluded_instructions_ += kernel.total(Counter::SlotsIssued);
  concluded_blocks_ += kernel.view.blocks_ended;
  announce_end(kernel, end, false);
  chip_.for_each_tally([&](Tally& tally) {
    kernel.tallies.push_back(tally);
    tally.value = 0;
    std::ranges::fill(tally.histogram.counts, 0);
  });
  KernelResult result = kernel.conclude(config_, start_, end);
  if (kernel.has_intervals) marks_.divide(kernel, result);
  for (Observer* observer : options_.observers) observer->kernel_finished(kernel.launch, result);
  if (result.ending == Ending::Finished) ++finished_;
  batch_.finish(kernel.submission, std::move(result));
}

// Reports on the kernels that were still on the chip when the run stopped.
void TimedRun::abandon() {
  if (kernels_.empty()) return;
  for (const auto& sm : chip_.sms()) sm->abandon(chip_.now());
  for (const auto& kernel : kernels_) {
    const bool ended = places_[kernel->submission].ended;
    if (!ended && kernel->result.ending == Ending::Finished) kernel->result.ending = Ending::Stopped;
    conclude(*kernel, ended ? kernel->end() : chip_.now());
  }
}

}  // namespace fermisim::sim
