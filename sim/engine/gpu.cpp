#include "sim/engine/gpu.h"

#include <optional>
#include <stdexcept>

#include "config/split.h"
#include "isa/exec/functional.h"
#include "isa/exec/grid_splitter.h"
#include "sim/engine/held_batch.h"
#include "sim/engine/kernel_budget.h"
#include "sim/engine/l2_warmer.h"
#include "sim/engine/launches.h"
#include "sim/engine/sampler.h"
#include "sim/engine/timed_run.h"
#include "sim/engine/workers.h"

namespace fermisim::sim {
namespace {

// As in "l1.replacement=lru, tlb.policy=mine".
std::string chosen_policies(const config::Config& config) {
  std::string list;
  for (const config::Parameter* parameter : config::parameters()) {
    if (parameter->kind != config::Parameter::Kind::Choice || !parameter->fallback) continue;
    if (const config::Value& value = config.value(*parameter); value != *parameter->fallback)
      list += (list.empty() ? "" : ", ") + parameter->key + "=" + std::get<std::string>(value);
  }
  return list;
}

}  // namespace

Gpu::Gpu(const config::Config& config) : config_(std::make_unique<config::Config>(config)) {}
Gpu::~Gpu() = default;

Chip& Gpu::chip() {
  if (!chip_) chip_ = std::make_unique<Chip>(*config_);
  return *chip_;
}

isa::Placement Gpu::placement() const {
  return {static_cast<uint32_t>((*config_)[config::kSmCount]),
          static_cast<uint32_t>((*config_)[config::kMaxWarps]), launches_};
}

void Gpu::run(Batch& batch, const RunOptions& options) try {
  if (options.functional) return run_functional(batch, options);
  const auto run_part = [this, number = launches_](Batch& part, const RunOptions& how) {
    launches_ = number;  // all parts have the same %gridid
    run(part, how);
  };
  if (options.sample) {
    if (!options.observers.empty() || options.interval != 0 || options.kernel_budget != 0 ||
        options.instruction_budget != 0 || options.check_races)
      throw std::runtime_error(
          "sampling does not go with observers, intervals, budgets or a check for races");
    if (!sampler_) sampler_ = std::make_unique<Sampler>(*config_);
    if (batch.size() == 1)
      return sampler_->run(batch, options, {run_part, [this]() -> Chip& { return chip(); }});
    sampler_->warm(chip());
  }
  if (options.kernel_budget != 0 && batch.size() == 1) {
    if (!budget_) budget_ = std::make_unique<KernelBudget>();
    return budget_->run(*config_, batch, options, run_part);
  }
  chip();  // makes one if there is none
  // A chip that stops in mid-flight, by a failure or an exception, is not put back.
  std::unique_ptr<Chip> borrowed = std::move(chip_);
  const bool finished = TimedRun(*config_, *borrowed, batch, options, placement()).run_batch();
  launches_ += static_cast<uint32_t>(batch.size());
  if (finished) chip_ = std::move(borrowed);
} catch (const std::logic_error& error) {
  // As from map::at(). It does not say who threw it, but a policy is likelier than the simulator.
  const std::string policies = options.functional ? "" : chosen_policies(*config_);
  if (policies.empty()) throw;
  throw std::runtime_error("an exception was thrown, perhaps by a policy (" + policies +
                           "): " + error.what());
}

std::vector<KernelResult> Gpu::run(std::span<const Submission> submissions, const RunOptions& options) {
  HeldBatch batch(submissions);
  run(batch, options);
  return batch.take_results();
}

KernelResult Gpu::run(const isa::Launch& launch, const RunOptions& options) {
  const Submission submission{&launch, {}};
  return std::move(run({&submission, 1}, options).front());
}

// Null for one thread.
isa::GridSplitter* Gpu::splitter(unsigned threads) {
  constexpr unsigned kMost = 64;
  static const unsigned by_default = Workers::most_by_default();
  threads = threads == 0 ? by_default : std::min(threads, kMost);
  if (threads == 1) return nullptr;
  if (!splitter_ || splitter_->threads() != threads) splitter_ = std::make_unique<isa::GridSplitter>(threads);
  return splitter_.get();
}

void Gpu::run_functional(Batch& batch, const RunOptions& options) {
  isa::FunctionalOptions functional;
  functional.instruction_budget = options.instruction_budget;
  functional.max_cycles = options.max_cycles;
  functional.check_races = options.check_races;
  functional.interrupt = options.interrupt;
  functional.progress = options.progress;
  functional.on_stall = options.on_stall;
  functional.survey = options.survey;
  functional.undo = options.undo;
  functional.splitter = splitter(options.threads);

  bool stopped = false;
  for (size_t index = 0; index < batch.size() && !stopped; ++index) {
    const isa::Launch& launch = batch.start(index);
    KernelResult result;
    std::optional<config::Config> exchanged;
    const config::Config& config =
        launch.exchanges_split ? exchanged.emplace(config::with_split_exchanged(*config_)) : *config_;
    result.occupancy = occupancy(config, shape_of(launch));
    functional.placement = placement();
    functional.blocks_per_sm = result.occupancy.blocks;
    ++launches_;
    std::optional<L2Warmer> warmer;
    if (options.warm_l2) functional.watcher = &warmer.emplace(config, chip(), launch, result.occupancy);
    isa::FunctionalResult ran = isa::run_functional(launch, functional);
    if (warmer) warmer->warm_code();

    using enum isa::FunctionalResult::Ending;
    result.ending = ran.ending == Finished  ? Ending::Finished
                    : ran.ending == Stopped ? Ending::Stopped
                                            : Ending::Failed;
    result.diagnosis = std::move(ran.diagnosis);
    if (ran.livelock && index + 1 < batch.size()) {
      result.diagnosis +=
          "\n  A functional run takes one launch at a time. If this one waits for another queue's, time "
          "both.";
    }
    result.warp_instructions = ran.warp_instructions;
    result.thread_instructions = ran.thread_instructions;
    for (const isa::Message& message : ran.messages) add_message(message, result);
    stopped = result.ending != Ending::Finished;
    if (options.instruction_budget != 0) {
      functional.instruction_budget -= std::min(functional.instruction_budget, ran.warp_instructions);
      stopped |= functional.instruction_budget == 0;
    }
    batch.finish(index, std::move(result));
  }
}

void Gpu::invalidate(uint32_t address, uint64_t bytes) {
  if (sampler_) sampler_->invalidate(address, bytes);
  if (chip_) chip_->invalidate_l2(address, bytes);
}

}  // namespace fermisim::sim
