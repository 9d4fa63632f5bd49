#include "sim/engine/chip.h"

#include "config/parameters/memory.h"
#include "config/parameters/reply_switch.h"
#include "config/split.h"
#include "isa/exec/device_memory.h"
#include "sim/engine/workers.h"
#include "sim/partition/host_link.h"

namespace fermisim::sim {
namespace {

// With fewer, handing the partitions to other threads costs more than it saves.
constexpr size_t kRequestsWorthSharing = 192;

Cycle window_length(const config::Config& config) {
  int64_t length =
      std::min({config[config::kL2Latency], config[config::kDispatchLatency], int64_t{kLongestWindow}});
  if (const int64_t asked = config[config::kWindow]; asked != 0) length = std::min(length, asked);
  return std::max(tick_of(static_cast<Cycle>(length)), kTick);
}

// Calls run(part) for those that have anything to do in the window.
template <typename Part, typename Run>
void run_parts(const std::vector<std::unique_ptr<Part>>& parts, Window window, Workers* workers, Run run) {
  const auto job = [&](unsigned index) {
    if (parts[index]->next_event() < window.end) run(*parts[index]);
  };
  const auto count = static_cast<unsigned>(parts.size());
  if (workers != nullptr) return workers->run(count, job);
  for (unsigned index = 0; index < count; ++index) job(index);
}

void run_parts(const std::vector<std::unique_ptr<Partition>>& parts, Window window, Workers* workers) {
  run_parts(parts, window, workers, [&](Partition& partition) { partition.run(window); });
}

// Calls run(piece) for each piece of the window between its pauses. A pause may also lie in the idle time
// before the window.
template <typename Run>
void run_pieces(Window window, Pauses* pauses, Pauses::Side side, Run run) {
  while (pauses != nullptr && pauses->next(side) <= window.end) {
    const Cycle pause = pauses->next(side);
    if (pause > window.start) run(Window{std::exchange(window.start, pause), pause});
    pauses->reached(side, pause);
  }
  if (window.start < window.end) run(window);
}

}  // namespace

Chip::Chip(const config::Config& config)
    : config_(config),
      site_(static_cast<unsigned>(config[config::kSmCount]),
            static_cast<unsigned>(config[config::kDramChannels])),
      mapping_(kAddressMapping.make(setup_at(site_))),
      addresses_(config, *mapping_),
      op_timer_(config),
      window_(window_length(config)),
      has_l1_(config[config::kL1Size] != 0),
      l1_line_(config[config::kL1LineSize]) {
  for (unsigned id = 0; id < config[config::kSmCount]; ++id) {
    logs_.push_back(&sms_.emplace_back(std::make_unique<Sm>(setup_at(site_.sm(id)), *mapping_))->store_log());
  }
  const bool has_network = config[kInterconnect] != kCrossbar;
  for (unsigned id = 0; id < config[config::kDramChannels]; ++id) {
    partitions_.push_back(std::make_unique<Partition>(setup_at(site_.partition(id)), *mapping_,
                                                      has_network ? crossbar_latency(config) : 0));
  }
  if (!has_network) {
    if (config[config::kReplyQueues] != 0) reply_switch_ = std::make_unique<ReplySwitch>(config);
    return;
  }
  network_ = std::make_unique<Network>(
      setup_at(site_.network()), [this](const Request& request) { post(request); },
      [this](const Reply& reply) { sms_[reply.sm]->port().post(reply); });
  window_ = std::min({window_, tick_of(network_->least_latency()), tick_of(partitions_[0]->latency())});
}

Chip::~Chip() = default;

void Chip::set_memory(const isa::DeviceMemory* memory) {
  site_.set_memory(memory_ = memory);
  if (memory == nullptr || !memory->maps_host()) return host_link_.reset();
  if (!host_link_) host_link_ = std::make_unique<HostLink>(config_);
}

void Chip::exchange_split() {
  if (!exchanged_) exchanged_ = config::with_split_exchanged(config_);
  split_is_exchanged_ = !split_is_exchanged_;
  const std::deque<Tally> before = std::exchange(l1_tallies_, {});
  for (unsigned id = 0; id < sms_.size(); ++id) {
    Site& site = site_.sm(id);
    site.set_now(std::max({site.now(), site_.now(), now_}));  // for a policy that sets a Timer as it is made
    sms_[id]->rebuild_l1({config(), l1_tallies_, &site}, observed_);
  }
  // The last kernel's report may still be waiting for DRAM.
  for (const Tally& tally : before) {
    if (!tally.is_zero()) l1_tallies_.push_back(tally);
  }
}

inline void Chip::post(const Request& request) {
  if (host_link_ && host_link_->take(request, *memory_)) [[unlikely]]
    return;
  partitions_[request.partition]->post(request);
}

void Chip::begin_run(std::span<Observer* const> observers, bool watched) {
  observed_ = !observers.empty();
  for (const auto& sm : sms_) sm->begin_run(observers, watched);
  for (const auto& partition : partitions_) partition->begin_run(now_, observers);
}

void Chip::connect(std::span<Observer* const> observers, bool watched) {
  for (const auto& sm : sms_) sm->connect(observers, watched);
  for (const auto& partition : partitions_) partition->connect(observers);
}

void Chip::end_kernel(uint32_t kernel) {
  for (const auto& partition : partitions_) partition->end_kernel(kernel);
}

bool Chip::watches_instructions() {
  bool any = false;
  site_.for_each_site([&](const Site& site) { any |= site.has_listeners(Topic::Instructions); });
  return any;
}

Cycle Chip::next_event() const {
  Cycle next = std::min(site_.next_alarm(), network_ ? network_->next_event() : site_.network().next_alarm());
  for (const auto& sm : sms_) next = std::min(next, sm->next_event());
  for (const auto& partition : partitions_) next = std::min(next, partition->next_event());
  if (host_link_) next = std::min(next, host_link_->next_event());
  // A reply must leave the switch a window before its SM comes to it.
  if (reply_switch_ && reply_switch_->next_departure() != kNever)
    next = std::min(next, reply_switch_->next_departure() - window_);
  return next;
}

Window Chip::run_window(Workers* workers, Pauses* pauses) {
  const Cycle start = std::max(now_, tick_of(next_event()));
  site_.set_now(start);
  site_.ring_alarms(start);
  site_.deliver_messages();
  // The chip's own alarms ring between windows, when every part has come just as far.
  now_ = std::min(start + std::min(window_, tick_of(site_.least_latency())), site_.next_alarm());
  const Window window{start, now_};
  run_pieces(window, pauses, Pauses::Side::Sms, [&](Window piece) {
    run_parts(sms_, window, workers, [&](Sm& sm) { sm.run_until(piece.end, window); });
  });
  if (undo_ != nullptr) {
    for (const isa::StoreLog* log : logs_) log->keep_overwritten(*undo_);
  }
  isa::commit(logs_);
  if (observed_) {
    for (const auto& sm : sms_) sm->end_window();
  }
  if (counts_by_op_) {
    for (const auto& sm : sms_) {
      for (Request& request : sm->port().sent()) request.kernel = &request.kernel->by_op[request.origin.pc];
    }
  }
  run_pieces(window, pauses, Pauses::Side::Partitions, [&](Window piece) { run_memory(piece, workers); });
  site_.deliver_messages();
  return window;
}

void Chip::run_memory(Window window, Workers* workers) {
  if (network_) return run_network_and_partitions(window, workers);
  if (site_.network().next_alarm() < window.end) site_.network().ring_alarms(window.end - 1);
  run_partitions(window, workers);
}

void Chip::run_partitions(Window window, Workers* workers) {
  size_t requests = 0;
  for (const auto& sm : sms_) {
    std::vector<Request>& sent = sm->port().sent();
    for (const Request& request : sent) post(request);
    if (reply_switch_) {
      for (const Request& request : sent) reply_switch_->expect(request);
    }
    requests += sent.size();
    sent.clear();
  }
  run_parts(partitions_, window, requests >= kRequestsWorthSharing ? workers : nullptr);
  if (host_link_) host_link_->run(window, partitions_);
  if (reply_switch_) switch_replies(window);
  for (const auto& partition : partitions_) {
    for (const Reply& reply : partition->replies()) sms_[reply.sm]->port().post(reply);
    partition->replies().clear();
  }
}

// The replies that enter the network in this window were made in an earlier one, since the L2 takes at least
// a window to answer. So the network sees packets of both directions in order of time.
void Chip::run_network_and_partitions(Window window, Workers* workers) {
  size_t requests = 0;
  for (const auto& sm : sms_) {
    std::vector<Request>& sent = sm->port().sent();
    for (const Request& request : sent) network_->post(request);
    requests += sent.size();
    sent.clear();
  }
  network_->run(window);
  if (host_link_) host_link_->run(window, partitions_);
  run_parts(partitions_, window, requests >= kRequestsWorthSharing ? workers : nullptr);
  for (const auto& partition : partitions_) {
    for (const Reply& reply : partition->replies()) network_->post(reply);
    partition->replies().clear();
  }
}

// Leaves those that have crossed the switch with the first partition. Any that are yet to be made are for
// later than the end of the next window.
void Chip::switch_replies(Window window) {
  for (const auto& partition : partitions_) {
    for (const Reply& reply : partition->replies()) reply_switch_->enter(reply);
    partition->replies().clear();
  }
  reply_switch_->run(window.end + window_, partitions_.front()->replies());
}

void Chip::for_each_tally(const std::function<void(Tally&)>& visit) {
  for (std::deque<Tally>* tallies : {&site_.tallies(), &l1_tallies_}) std::ranges::for_each(*tallies, visit);
}

void Chip::harvest_tallies(Figures<uint64_t>& counters) {
  for_each_tally([&](Tally& tally) {
    if (tally.counter != nullptr) counters[tally.counter->name] += std::exchange(tally.value, 0);
  });
}

Line Chip::place_code(const isa::Kernel& kernel) {
  const auto [place, is_new] =
      code_.try_emplace({kernel.name, kernel.code.size()}, kCodeLines + code_lines_used_);
  constexpr Line kRoom = (kNoLine - kCodeLines) / 2;
  if (is_new)
    code_lines_used_ =
        static_cast<Line>((code_lines_used_ + divide_up(kernel.code.size(), kOpsPerLine)) % kRoom);
  return place->second;
}

void Chip::warm_l2(Line line, SectorMask read, WordMask written) {
  if (memory_ != nullptr && line < kPrivateLines && memory_->is_on_host(line * kLineBytes)) return;
  const Location location = addresses_.locate(line);
  partitions_[location.partition]->warm(line, location.local, read, written);
}

void Chip::warm_l2(const isa::Op& op, const isa::Access& access) {
  using isa::CacheHint, isa::Opcode;
  const bool stores = op.opcode == Opcode::St || op.opcode == Opcode::Sust;
  const bool loads = op.opcode == Opcode::Ld || op.opcode == Opcode::Suld || op.opcode == Opcode::Prefetch;
  // The L1 asks for whole lines. Atomics, and loads that pass it by, fetch only the sectors that they need.
  const bool whole_lines =
      loads && has_l1_ && op.cache != CacheHint::Global && op.cache != CacheHint::Volatile;
  coalescer_.coalesce_global(access);
  for (const Transaction& asked : coalescer_.transactions()) {
    if (whole_lines) {
      l1_line_.for_each_fetch(asked,
                              [&](Transaction part) { warm_l2(part.line, sectors_of(part.words), 0); });
    } else {
      warm_l2(asked.line, stores ? 0 : sectors_of(asked.words), loads ? 0 : asked.words);
    }
  }
}

void Chip::invalidate_l2(uint32_t address, uint64_t bytes) {
  if (bytes == 0) return;
  const Line first = address / kLineBytes;
  const auto last = static_cast<Line>((address + bytes - 1) / kLineBytes);
  if (last - first >= partitions_[0]->capacity_in_lines()) {
    for (const auto& partition : partitions_) partition->invalidate_range(first, last);
    return;
  }
  for (Line line = first; line <= last; ++line) {
    const Location location = addresses_.locate(line);
    partitions_[location.partition]->invalidate(line, location.local);
  }
}

}  // namespace fermisim::sim
