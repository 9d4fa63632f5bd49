#include "sim/partition/partition.h"

#include <utility>

#include "config/parameters/memory.h"
#include "sim/partition/dram_link_port.h"
#include "sim/partition/l2_controller_port.h"
#include "sim/partition/resized_tags.h"
#include "sim/stats/observer.h"

namespace fermisim::sim {

using enum Counter;

namespace {

CacheShape slice_shape(const config::Config& config) {
  return {static_cast<uint64_t>(config[config::kL2Size] / config[config::kDramChannels]),
          static_cast<uint32_t>(config[config::kL2Ways]),
          config[kL2SetIndex],
          config[kL2Replacement],
          "l2",
          static_cast<uint32_t>(config[config::kL2LineSize])};
}

std::unique_ptr<ResizedTags> resized_tags(const PolicySetup& setup) {
  const CacheShape shape = slice_shape(setup.config);
  if (shape.line_bytes == kLineBytes || shape.bytes == 0) return nullptr;
  return std::make_unique<ResizedTags>(setup, shape);
}

// A controller is told of lines, and takes and gives them, as 128 bytes.
const config::Rule kControllersLines{[](const config::Config& config) {
  for (const auto& [size, controller] :
       {std::pair(&config::kL1LineSize, &kL1Controller), std::pair(&config::kL2LineSize, &kL2Controller)}) {
    if (config[*size] != kLineBytes && config[*controller] != kNoController)
      config.reject(*size, "a cache controller (" + controller->key + ") works only with 128-byte lines");
  }
}};

}  // namespace

Partition::Partition(const PolicySetup& setup, const AddressMapping& mapping, Cycle each_way)
    : site_(*setup.site),
      addresses_(setup.config, mapping),
      resized_(resized_tags(setup)),
      tags_(setup, resized_ ? CacheShape{} : slice_shape(setup.config)),
      not_kept_(resized_ ? resized_->positions() : tags_.size()),
      states_(not_kept_ + 1),
      dirty_rows_(setup.config),
      dram_(setup, mapping),
      partial_write_time_(static_cast<FineTime>(setup.config[config::kL2PartialWrite]) * kFinePerCycle),
      latency_(std::max(static_cast<Cycle>(setup.config[config::kL2Latency]), 2 * each_way + kTick) -
               2 * each_way),
      atomic_interval_(static_cast<uint32_t>(setup.config[config::kAtomicInterval])),
      perfect_(setup.config[config::kPerfectL2]),
      ecc_(setup.config[config::kDramEcc]),
      masked_writes_(setup.config[config::kDramWriteMasks] && !ecc_),
      whole_lines_(setup.config[config::kL2WholeLines]),
      each_way_(each_way) {
  for (uint32_t sectors = 0; sectors <= kSectorsPerLine; ++sectors) {
    request_time_[sectors] =
        fine_time(std::max(sectors * kSectorBytes / setup.config[config::kL2Bandwidth],
                           static_cast<double>(setup.config[config::kL2RequestInterval])));
  }
  if (setup.config[kDramLink] != kPlainLink) link_ = std::make_unique<DramLinkPort>(setup, *this);
  if (setup.config[kL2Controller] != kNoController)
    controller_ = std::make_unique<L2ControllerPort>(setup, *this);
  stepwise_ = link_ || controller_ || setup.config[kDramPolicy] != kDefaultDramScheduler;
  if (stepwise_) site_.watch_for_loss([this] { return dram_.oldest_request(); });
}

Partition::~Partition() = default;

void Partition::begin_run(Cycle now, std::span<Observer* const> observers) {
  // Refresh is counted from when the first request could arrive, however l2.latency is divided.
  dram_.restart(now + each_way_);
  connect(observers);
}

void Partition::connect(std::span<Observer* const> observers) {
  stepwise_ = stepwise_ || site_.has_listeners(Topic::Requests) || site_.has_listeners(Topic::Dram) ||
              site_.chip().least_latency() != kNever;
  if (stepwise_) dram_.go_step_by_step();
  if (observers.empty() && !site_.has_listeners(Topic::Caches)) return events_.watch({}, 0);
  const auto tell = [this, observers](CacheEvent event) {
    event.warp = 0;
    event.level = CacheLevel::L2;
    event.unit = site_.index();
    site_.tell(Topic::Caches, &Listener::cache_event, event);
    for (Observer* observer : observers) observer->cache_event(event);
  };
  events_.watch(tell, not_kept_);
}

// What DRAM and the policies' alarms do before this cycle, in order of time.
inline void Partition::catch_up(Cycle until) {
  while (site_.next_alarm() < until) [[unlikely]] {
    while (dram_.next_decision() < site_.next_alarm()) serve_dram();
    site_.ring_alarms(site_.next_alarm());
  }
  while (dram_.next_decision() < until) serve_dram();
}

[[gnu::always_inline]] inline FineTime Partition::slice_time(const Request& request,
                                                             SectorMask sectors) const {
  const FineTime busy = request_time_[count_sectors(sectors)];
  if (request.kind != RequestKind::Write || whole_sectors_of(request.words) == sectors) return busy;
  // A check byte is of eight bytes of data, so the slice must read those of which only half is written.
  const SectorMask to_read = ecc_ ? sectors_of((request.words ^ request.words >> 1) & 0x5555'5555) : 0;
  return std::max(to_read != 0 ? busy + request_time_[count_sectors(to_read)] : busy, partial_write_time_);
}

[[gnu::always_inline]] inline SectorMask Partition::fetch_missing(const Request& request, SectorMask sectors,
                                                                  uint32_t position) {
  if (perfect_) return 0;
  if (request.kind == RequestKind::Write) {
    // With ECC a sector's byte mask makes way for its check bits, so one that is partly written is filled at
    // once. A line that is not kept is filled as it is written back.
    if (!ecc_ || position == not_kept_) return 0;
    sectors &= static_cast<SectorMask>(~whole_sectors_of(request.words));
  }
  const auto missing = static_cast<SectorMask>(sectors & ~states_[position].valid);
  if (missing == 0) return 0;
  fetch(request, position, missing);
  if (whole_lines_ && request.kind != RequestKind::Write && position != not_kept_) [[unlikely]]
    fetch_whole_line(request, position, missing);
  return missing;
}

// What no request has asked for yet counts as prefetched.
void Partition::fetch_whole_line(const Request& request, uint32_t position, SectorMask missing) {
  const SectorMask sectors = resized_ ? resized_->widen(missing) : kAllSectors;
  const uint32_t parts = resized_ ? resized_->parts() : 1;
  for (uint32_t part = 0; part < parts; ++part) {
    Request ahead = request;
    ahead.line += part - request.line % parts;
    const Location location = addresses_.locate(ahead.line);
    if (location.partition != site_.index()) continue;  // under a mapping that splits lines
    ahead.local = location.local;
    const uint32_t its = ahead.line == request.line ? position : resized_->position_of(ahead.line);
    const auto rest = static_cast<SectorMask>(sectors & ~states_[its].valid);
    if (rest == 0) continue;
    fetch(ahead, its, rest);
    states_[its].prefetched |= rest;
    request.kernel->counters[L2Prefetches] += count_sectors(rest);
  }
}

[[gnu::always_inline]] inline void Partition::answer(Waiter waiter, Cycle& line_ready) {
  const Cycle done = std::max(waiter.reply.time, line_ready) + waiter.atomic_cycles;
  if (waiter.atomic_cycles != 0) line_ready = done;
  waiter.reply.time = done + latency_;
  waiter.reply.trip.left_l2 = static_cast<uint32_t>(waiter.reply.time);
  replies_.emplace_back() = waiter.reply;
}

inline bool Partition::awaits_dram(const LineState& state, SectorMask sectors) {
  return state.fill != kNoId && (transfers_[state.fill].sectors & sectors) != 0;
}

[[gnu::always_inline]] inline void Partition::finish_read(const Request& request, SectorMask sectors,
                                                          LineState& state) {
  if (awaits_dram(state, sectors))
    return waiters_.append(transfers_[state.fill].waiters, {reply_to(request, now_)});
  Reply& reply = replies_.emplace_back();
  const Cycle ready = std::max(now_, state.ready);
  reply = reply_to(request, ready + latency_);
  reply.trip.dram_service = state.has_atomics ? 0 : static_cast<uint32_t>(ready - now_);
}

[[gnu::always_inline]] inline void Partition::finish(const Request& request, SectorMask sectors,
                                                     uint32_t position, SectorMask missing) {
  Counters& counters = request.kernel->counters;
  LineState& state = states_[position];
  ++counters[L2Requests];
  if (request.kind == RequestKind::Write) {
    counters[L2Writes] += count_sectors(sectors);
    counters[L2PartialFills] += count_sectors(missing);
    state.dirty |= request.words;
    state.valid |= whole_sectors_of(state.dirty);
    replies_.emplace_back() = {now_ + latency_, request.ticket, request.sm, request.partition, 0};
  } else {
    counters[L2ReadMisses] += count_sectors(missing);
    counters[L2ReadHits] += count_sectors(sectors & ~missing);
    if ((state.prefetched & sectors) != 0) [[unlikely]]
      count_prefetches(sectors, state, counters);
    if (request.kind == RequestKind::Read) {
      finish_read(request, sectors, state);
    } else {
      finish_atomic(request, sectors, state);
    }
    events_.read(missing == 0, request.line, request.origin, now_);
  }
  if (position == not_kept_) {
    write_back(std::exchange(state, {}), request.line, request);
  } else if (request.kind != RequestKind::Read) {
    note_dirty(position, request.local, &request);
  }
}

// The line's position, after making room for it in its set if need be.
[[gnu::always_inline]] inline uint32_t Partition::allocate(const Request& request, Guess guess) {
  const Cycle now = now_;
  const auto access = [&] { return CacheAccess{request.origin, request.line, now}; };
  if (tags_.size() == 0)
    return resized_ ? allocate_resized(access(), request.local, sectors_of(request.words), &request)
                    : not_kept_;
  uint32_t position =
      tags_.line_at(guess.position) == request.line ? guess.position : tags_.find(guess.set, request.line);
  if (position != TagArray::kAbsent) {
    tags_.touch(position, access());
    return position;
  }
  position = tags_.choose_victim(guess.set, access());
  events_.replaced(position, tags_.line_at(position), request.origin, now_);
  if (states_[position].dirty != 0) {
    write_back(std::exchange(states_[position], {}), tags_.line_at(position), request);
  } else {
    states_[position] = {};
  }
  tags_.put(position, access());
  return position;
}

void Partition::count_prefetches(SectorMask read, LineState& state, Counters& counters) {
  const auto useful = static_cast<SectorMask>(state.prefetched & read);
  state.prefetched &= static_cast<SectorMask>(~useful);
  counters[L2PrefetchesUseful] += count_sectors(useful);
  if (state.fill != kNoId || state.ready > now_) counters[L2PrefetchesLate] += count_sectors(useful);
}

[[gnu::always_inline]] inline void Partition::handle(const Request& request, Guess guess) {
  const SectorMask sectors = sectors_of(request.words);
  now_ = slice_.occupy(std::max(request.time, now_), slice_time(request, sectors));
  catch_up(now_);
  site_.set_now(now_);
  const uint32_t position = allocate(request, guess);
  finish(request, sectors, position, fetch_missing(request, sectors, position));
}

// The SMs have pushed the tags and the lines' states out of the host's cache since the last window, and
// fetching them for all requests at once is several times quicker than missing on each in turn.
void Partition::look_ahead(Window window) {
  const std::span<const Request> posted = inbox_.posted();
  if (guesses_.size() < posted.size()) guesses_.resize(posted.size());
  if (tags_.size() == 0) return;
  Guess* guess = guesses_.data();
  for (const Request& request : posted) {
    if (request.time < window.end) tags_.prefetch(guess->set = tags_.set_of(request.local));
    ++guess;
  }
  guess = guesses_.data();
  for (const Request& request : posted) {
    guess->position = tags_.guess_position(guess->set, request.line);
    const LineState& state = states_[guess++->position];
    __builtin_prefetch(&state.ready);
    __builtin_prefetch(&state.has_atomics);
  }
}

void Partition::run(Window window) {
  if (stepwise_) return run_steps(window);
  if (inbox_.earliest() < window.end) {
    look_ahead(window);
    const Request* const first = inbox_.posted().data();
    inbox_.take(window,
                [this, first](const Request& request) { handle(request, guesses_[&request - first]); });
  }
  catch_up(window.end);
}

// These three are handle() in parts, for running step by step.
void Partition::occupy_slice(const Request& request) {
  slice_.occupy(now_, slice_time(request, sectors_of(request.words)));
}

void Partition::serve(const Request& request, uint32_t position) {
  const uint32_t fill = states_[position].fill;
  const SectorMask missing = fetch_missing(request, sectors_of(request.words), position);
  if ((request.kind != RequestKind::Write || missing != 0) && fill != kNoId) note_merge(request, fill);
  stalled_ = {request, position, missing, outgoing_.size()};
  admit_transfers();
}

void Partition::end_stall() {
  const Stalled stalled = *std::exchange(stalled_, std::nullopt);
  finish(stalled.request, sectors_of(stalled.request.words), stalled.position, stalled.missing);
}

uint32_t Partition::allocate(const Request& request) {
  const uint32_t set = tags_.size() != 0 ? tags_.set_of(request.local) : 0;
  return allocate(request, {set, set});
}

// Without a cause, what it evicts takes no time.
uint32_t Partition::allocate_resized(const CacheAccess& access, Line local, SectorMask sectors,
                                     const Request* cause) {
  const auto evict = [&](uint32_t position, SectorMask lost, bool all) {
    LineState& state = states_[position];
    LineState evicted = state;
    evicted.dirty &= words_in(lost);
    state.dirty &= ~words_in(lost);
    state.valid &= static_cast<SectorMask>(~lost);
    state.prefetched &= static_cast<SectorMask>(~lost);
    if (all) state = {};
    if (evicted.dirty == 0) return;
    if (cause != nullptr) return write_back(evicted, line_at(position), *cause);
    if (evicted.row != kNoId) write_row(evicted.row, nullptr, Written::Stay);
  };
  return resized_->allocate(access, local, sectors, cause != nullptr ? &events_ : nullptr, evict);
}

Line Partition::line_at(uint32_t position) const {
  return resized_ ? resized_->line_at(position) : tags_.line_at(position);
}

void Partition::fetch(const Request& request, uint32_t position, SectorMask sectors) {
  LineState& state = states_[position];
  state.valid |= sectors;
  if (state.fill != kNoId) {
    transfers_[state.fill].sectors |= sectors;
  } else {
    state.fill = send_to_dram({request.kernel, position, sectors, {}}, request.line, request.local, false,
                              request.origin);
  }
}

// The line at this position has been written. Without a cause, the row that makes way takes no time.
void Partition::note_dirty(uint32_t position, Line local, const Request* cause) {
  if (states_[position].row != kNoId || !dirty_rows_.exists()) return;
  const BankRow place = dram_.place_of(local);
  const uint32_t row = dirty_rows_.entry_for(place);
  if (!dirty_rows_.has_room(row, place)) write_row(row, cause, Written::Leave);
  dirty_rows_.add(row, place, position);
  states_[position].row = row;
}

void Partition::write_row(uint32_t row, const Request* cause, Written written) {
  // Sending can make DRAM run ahead and finish a fill, so all lines are dealt with before any is sent.
  row_in_hand_.clear();
  dirty_rows_.release(row, [&](uint32_t position) {
    LineState& state = states_[position];
    if (state.row != row) return;  // the line has left since
    row_in_hand_.emplace_back(state, line_at(position));
    if (written == Written::Leave && state.fill == kNoId)
      state.valid &= static_cast<SectorMask>(~sectors_of(state.dirty));
    state.dirty = 0;
    state.row = kNoId;
  });
  if (cause == nullptr) return;
  for (const auto& [state, line] : row_in_hand_) write_line(state, line, *cause);
}

// The line has been evicted, and the others of its row are written back with it.
void Partition::write_back(const LineState& state, Line line, const Request& cause) {
  write_line(state, line, cause);
  if (state.row != kNoId) write_row(state.row, &cause, Written::Stay);
}

// DRAM takes whole sectors unless it has masks, so one that is partly written may have to be read first.
void Partition::write_line(const LineState& state, Line line, const Request& cause) {
  const SectorMask dirty = sectors_of(state.dirty);
  if (dirty == 0 || perfect_) return;
  Counters& counters = cause.kernel->counters;
  const Line local = addresses_.locate(line).local;
  Origin origin = cause.origin;
  origin.cause = Cause::WriteBack;
  if (const auto partial = static_cast<SectorMask>(dirty & ~state.valid); partial != 0 && !masked_writes_) {
    counters[L2PartialFills] += count_sectors(partial);
    send_to_dram({cause.kernel, TagArray::kAbsent, partial, {}}, line, local, false, origin);
  }
  counters[L2Writebacks] += count_sectors(dirty);
  send_to_dram({cause.kernel, TagArray::kAbsent, dirty, {}}, line, local, true, origin);
}

[[gnu::always_inline]] inline uint32_t Partition::send_to_dram(const Transfer& transfer, Line line,
                                                               Line local, bool write, const Origin& origin) {
  if (dram_.is_full() && !stepwise_) {
    // Nothing else can enter the queue meanwhile, so DRAM may run ahead of the window to free a place.
    const Cycle stalled = std::exchange(now_, std::max(now_, dram_.next_decision()));
    transfer.kernel->counters[L2DramFullCycles] += now_ - stalled;
    serve_dram();
  }
  ++transfer.kernel->counters[DramRequests];
  ++transfer.kernel->in_dram;
  const uint32_t id = transfers_.add(transfer);
  if (stepwise_) [[unlikely]] {
    outgoing_.push_back(dram_.request(id, line, local, write, origin, now_));
  } else {
    dram_.add_to_stream(id, line, local, write, origin, now_);
  }
  return id;
}

[[gnu::flatten, gnu::noinline]] void Partition::serve_dram() {
  site_.set_now(std::max(site_.now(), dram_.next_decision()));
  dram_.serve_next([this](DramRequest& request) {
    const Transfer& transfer = transfers_[request.id];
    if (transfer.position != TagArray::kAbsent) {
      __builtin_prefetch(&states_[transfer.position]);
      waiters_.prefetch(transfer.waiters);
    }
    request.sectors = transfer.sectors;
    const unsigned bytes = count_sectors(transfer.sectors) * kSectorBytes;
    const DramChannel::Served served = dram_.transfer(request, bytes, transfer.kernel->counters);
    complete(request.id, served.data, served.column);
  });
}

// The transfer is over, and a read's data is in the L2 at cycle `data`. It left the queue at `column`.
void Partition::complete(uint32_t id, Cycle data, Cycle column) {
  const Transfer transfer = transfers_.take(id);
  --transfer.kernel->in_dram;
  if (transfer.position == TagArray::kAbsent) return;
  Cycle ready = data;
  waiters_.release(transfer.waiters, [&](Waiter waiter) {
    const Cycle since = waiter.reply.time;
    const Cycle served = std::max(column, since);
    waiter.reply.trip.dram_queue = static_cast<uint32_t>(served - since);
    waiter.reply.trip.dram_service = static_cast<uint32_t>(std::max(data, served) - served);
    answer(waiter, ready);
  });
  // Unless the line was evicted while it waited.
  if (LineState& state = states_[transfer.position]; state.fill == id) {
    state.fill = kNoId;
    state.ready = std::max(state.ready, ready);
  }
}

// The unit is pipelined over sectors of different lines, but an operation on a word must wait for the one
// before it.
void Partition::finish_atomic(const Request& request, SectorMask sectors, LineState& state) {
  Waiter waiter{reply_to(request, now_)};
  const uint32_t in_unit = (request.rounds - 1U) * kSectorsPerLine + count_sectors(sectors);
  const FineTime busy = FineTime{in_unit} * atomic_interval_ * kFinePerCycle / kSectorsPerLine;
  waiter.reply.time = atomic_unit_.occupy(waiter.reply.time, busy);
  waiter.atomic_cycles = request.rounds * atomic_interval_;
  request.kernel->counters[L2Atomics] += count_sectors(sectors);
  request.kernel->counters[L2AtomicCycles] += atomic_unit_.free_at() - waiter.reply.time;
  state.dirty |= request.words;
  state.has_atomics = true;
  if (awaits_dram(state, sectors)) {
    waiters_.append(transfers_[state.fill].waiters, waiter);
  } else {
    answer(waiter, state.ready);
  }
}

}  // namespace fermisim::sim
