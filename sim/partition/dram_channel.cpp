#include "sim/partition/dram_channel.h"

#include <utility>

namespace fermisim::sim {

DramChannel::DramChannel(const PolicySetup& setup, const AddressMapping& mapping)
    : addresses_(setup.config, mapping),
      timing_(setup.config),
      scheduler_(kDramPolicy.make(setup)),
      scheduler_name_(kDramPolicy.chosen(setup.config)),
      first_ready_(dynamic_cast<FirstReady*>(scheduler_.get())),
      bank_use_(static_cast<size_t>(setup.config[config::kDramBanks])),
      streams_(static_cast<size_t>(setup.config[config::kDramQueue])),
      capacity_(static_cast<size_t>(setup.config[config::kDramQueue])),
      latency_(static_cast<Cycle>(setup.config[config::kDramLatency])),
      fixed_latency_(setup.config[config::kDramFixedLatency]) {
  if (setup.config[config::kDramEcc]) ecc_.emplace(setup.config);
}

void DramChannel::restart(Cycle now) {
  timing_.restart(now * kFinePerCycle);
  plan_decision();
}

void DramChannel::go_step_by_step() {
  while (!streams_.heads().empty()) queue_.push_back(streams_.pop(0));
  plan_decision();
}

void DramChannel::merge(uint32_t id, SectorMask sectors, Cycle now) {
  for (DramRequest& request : std::span(queue_).subspan(front_)) {
    if (request.id != id) continue;
    request.sectors = sectors;
    request.bytes = static_cast<uint16_t>(count_sectors(sectors) * kSectorBytes);
    ++request.merged;
    return wake(now);
  }
}

std::optional<DramRequest> DramChannel::take_next_or_idle() {
  const FineTime now = std::max(decision_time(), idle_until_ * kFinePerCycle);
  if (std::exchange(idle_until_, 0) != 0) timing_.wait_until(now);
  const size_t index = pick(now);
  if (index != DramScheduler::kIdle) {
    idle_since_ = kNever;
    passed_over_ = index == 0 ? 0 : passed_over_ + 1;
    return take(index);
  }
  idle_since_ = std::min(idle_since_, now / kFinePerCycle);
  timing_.wait_until(now);
  idle_until_ = std::min(blaming(scheduler_name_, [&] { return scheduler_->ask_again(); }), kNever);
  if (idle_until_ * kFinePerCycle <= now)
    scheduler_name_.refuse("asked to choose again at a time in the past");
  return std::nullopt;
}

// A request may wait long because DRAM is slow. The scheduler is to blame only if it idles, or starves one.
std::optional<HeldWork> DramChannel::oldest_request() const {
  constexpr uint64_t kStarved = 100'000;
  const Cycle since = passed_over_ >= kStarved ? queue_[front_].arrival / kFinePerCycle : idle_since_;
  if (since == kNever) return std::nullopt;
  return HeldWork{since, scheduler_name_.blame("has not served a request"), HeldWork::Depth::Dram};
}

unsigned DramChannel::check_bytes(const DramRequest& request, unsigned bytes, Counters& counters) {
  // With a fixed latency every row counts as open.
  if (!fixed_latency_) timing_.refresh_before(request);
  const unsigned added = ecc_->bytes_for(request, bytes, fixed_latency_ || timing_.is_open(request.stream));
  counters[request.stream.write != 0 ? Counter::DramEccWriteBytes : Counter::DramEccReadBytes] += added;
  return added;
}

}  // namespace fermisim::sim
