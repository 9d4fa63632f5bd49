#include "sim/partition/l2_controller_port.h"

#include <utility>

#include "config/parameters/sm.h"
#include "sim/partition/dram_link_port.h"

namespace fermisim::sim {
namespace {

constexpr uint32_t kAbsent = TagArray::kAbsent;

CacheRequest::Kind kind_of(const Request& request) {
  using enum CacheRequest::Kind;
  return request.kind == RequestKind::Read ? Read : request.kind == RequestKind::Write ? Write : Atomic;
}

}  // namespace

L2ControllerPort::L2ControllerPort(const PolicySetup& setup, Partition& partition)
    : partition_(partition),
      tags_(partition.tags_),
      held_(*setup.site, kL2Controller.chosen(setup.config), HeldWork::Depth::L2),
      brought_by_(tags_.size()),
      name_(kL2Controller.chosen(setup.config)) {
  const uint32_t sets = tags_.size() == 0 ? 0 : tags_.size() / tags_.ways();
  controller_ = kL2Controller.make({setup, *this, CacheLevel::L2, sets, tags_.ways()});
}

bool L2ControllerPort::is_dram_full() const {
  return partition_.dram_.is_full(partition_.link_ ? partition_.link_->held() : 0);
}

Cycle L2ControllerPort::next_room() const {
  return partition_.is_stalled() ? kNever : std::max({room_at_, now(), partition_.slice_.free_at()});
}

Cycle L2ControllerPort::next_turn() const {
  if (refused_ || partition_.arrived_.empty()) return next_room();
  return std::min(next_room(), std::max(partition_.arrived_.front().time, now()));
}

void L2ControllerPort::take_turn() {
  if (next_room() <= now()) {
    room_at_ = kNever;
    refused_ = false;
    return blaming(name_, [&] { controller_->room(now()); });
  }
  const Request request = partition_.arrived_.front();
  kernels_[request.origin.kernel] = request.kernel;
  // Serving another request meanwhile clears this, so that a refused one is offered again at once.
  refused_ = true;
  if (!held_.offer(*controller_, {0, kind_of(request), request.line, request.words, request.origin, now()},
                   request))
    return;
  partition_.arrived_.pop_front();
  refused_ = false;
}

void L2ControllerPort::transfer_ended(const DramRequest& request, bool is_fill, Cycle data) {
  room_at_ = std::min(room_at_, now());
  if (!is_fill) return;
  partition_.site_.set_alarm(next_tick(data), [this, request](Cycle) { fill(request.line, request.origin); });
}

void L2ControllerPort::fill(Line line, const Origin& origin) {
  if (const auto found = mshrs_.find(line); found != mshrs_.end()) {
    const Mshr mshr = found->second;
    const Partition::LineState state = partition_.states_[mshr.position];
    if (state.fill != kNoId || state.ready > now()) return;  // further sectors are still to come
    mshrs_.erase(found);
    free_positions_.push_back(mshr.position);
    changing_ = true;
    const bool kept =
        mshr.allocates && blaming(name_, [&] { return controller_->keeps(line, origin, now()); });
    changing_ = false;
    if (kept && install(line, origin, 0, state.valid))
      partition_.states_[way_of(line)].prefetched |= state.prefetched;
  }
  room_at_ = std::min(room_at_, now());
  blaming(name_, [&] { controller_->filled(line, origin, now()); });
}

void L2ControllerPort::dropped(Line first, Line last) {
  changing_ = true;
  blaming(name_, [&] { controller_->dropped(first, last); });
  changing_ = false;
}

void L2ControllerPort::check_not_changing() const {
  if (changing_) name_.refuse("changed the cache from keeps(), evicted() or dropped()");
}

Request L2ControllerPort::release(const CacheRequest& request) {
  Request released = held_.find(request).sender;
  released.origin.word = request.origin.word;
  held_.served(request);
  refused_ = false;
  room_at_ = std::min(room_at_, now());
  partition_.advance(now());
  return released;
}

// Why the slice cannot start on a request now, if it cannot.
std::optional<AccessResult> L2ControllerPort::blockage(const CacheRequest& request) {
  check_not_changing();
  held_.find(request);
  const bool stalled = partition_.is_stalled();
  if (!stalled && partition_.slice_.free_at() <= now()) return std::nullopt;
  room_at_ = std::min(room_at_, now());
  return stalled ? AccessResult::MissQueueFull : AccessResult::Busy;
}

bool L2ControllerPort::is_here(Line line) const {
  return line != kNoLine && partition_.addresses_.locate(line).partition == partition_.site_.index();
}

uint32_t L2ControllerPort::way_of(Line line) const {
  if (tags_.size() == 0 || !is_here(line)) return kAbsent;
  return tags_.find(tags_.set_of(partition_.addresses_.locate(line).local), line);
}

// Where the state of the request's line is, if anywhere. Only reads wait at an MSHR.
uint32_t L2ControllerPort::state_of(const Request& request) const {
  const uint32_t way = way_of(request.line);
  if (way != kAbsent || request.kind != RequestKind::Read) return way;
  const auto found = mshrs_.find(request.line);
  return found == mshrs_.end() ? kAbsent : found->second.position;
}

AccessResult L2ControllerPort::outcome(const Request& request, Allocation allocation) const {
  if (partition_.perfect_) return AccessResult::Hit;
  const uint32_t position = state_of(request);
  if (position == kAbsent) {
    const bool kept = request.kind == RequestKind::Read || allocation != Allocation::Never;
    return tags_.size() != 0 && kept ? AccessResult::Miss : AccessResult::PassedOn;
  }
  if (request.kind == RequestKind::Write) return AccessResult::Hit;
  const Partition::LineState& state = partition_.states_[position];
  const SectorMask sectors = sectors_of(request.words);
  if ((sectors & ~state.valid) != 0) return AccessResult::Miss;
  const bool unserved = state.fill != kNoId && (partition_.transfers_[state.fill].sectors & sectors) != 0;
  return unserved || state.ready > now() ? AccessResult::InFlight : AccessResult::Hit;
}

// The position at which the request is served, which it is given if need be.
uint32_t L2ControllerPort::place(const Request& request, Allocation allocation) {
  if (const uint32_t position = state_of(request); position != kAbsent) {
    if (position < tags_.size()) {
      tags_.touch(position, {request.origin, request.line, now()});
    } else if (allocation != Allocation::Never) {
      mshrs_[request.line].allocates = true;
    }
    return position;
  }
  const bool is_read = request.kind == RequestKind::Read && !partition_.perfect_;
  if (tags_.size() == 0 || (allocation == Allocation::Never && !is_read)) return tags_.size();
  if (!is_read || allocation == Allocation::Default || allocation == Allocation::OnMiss)
    return take_way(request);
  if (free_positions_.empty()) {
    free_positions_.push_back(static_cast<uint32_t>(partition_.states_.size()));
    partition_.states_.emplace_back();
  }
  const uint32_t position = free_positions_.back();
  free_positions_.pop_back();
  partition_.states_[position] = {};
  mshrs_[request.line] = {position, allocation == Allocation::OnFill};
  return position;
}

// Returns kAbsent if the victim is the way of the request for which the slice is stalled.
uint32_t L2ControllerPort::take_way(const Request& request) {
  const CacheAccess access{request.origin, request.line, now()};
  const uint32_t position = tags_.choose_victim(tags_.set_of(request.local), access);
  if (is_reserved(position)) return kAbsent;
  const Line victim = tags_.line_at(position);
  partition_.events_.replaced(position, victim, request.origin, now());
  const Partition::LineState state = std::exchange(partition_.states_[position], {});
  const Origin brought_by = std::exchange(brought_by_[position], request.origin);
  tags_.put(position, access);
  if (victim == kNoLine) return position;
  // Sectors that DRAM has yet to serve are not there for the controller to keep.
  const SectorMask coming = state.fill != kNoId ? partition_.transfers_[state.fill].sectors : 0;
  const EvictedLine evicted{victim, state.dirty, static_cast<SectorMask>(state.valid & ~coming), brought_by,
                            request.origin};
  changing_ = true;
  const bool taken = blaming(name_, [&] { return controller_->evicted(evicted, now()); });
  changing_ = false;
  if (!taken) send_back(state, victim, request);
  return position;
}

bool L2ControllerPort::is_reserved(uint32_t position) const {
  return partition_.stalled_ && partition_.stalled_->position == position;
}

void L2ControllerPort::send_back(const Partition::LineState& state, Line line, const Request& cause) {
  if (cause.kernel != nullptr) partition_.write_back(state, line, cause);
}

// A read of the whole line that no SM waits for. It has no kernel if none is running here.
Request L2ControllerPort::request_for(Line line, const Origin& origin) const {
  Request request{
      .origin = origin, .line = line, .local = partition_.addresses_.locate(line).local, .words = kAllWords};
  if (!running_ || kernels_.empty()) return request;
  const auto own = kernels_.find(origin.kernel);
  request.kernel = own != kernels_.end() ? own->second : kernels_.rbegin()->second;
  return request;
}

AccessResult L2ControllerPort::access(const CacheRequest& request, Allocation allocation) {
  if (const auto blocked = blockage(request)) return *blocked;
  const Request served = release(request);
  const AccessResult result = outcome(served, allocation);
  partition_.occupy_slice(served);
  partition_.serve(served, place(served, allocation));
  return result;
}

AccessResult L2ControllerPort::bypass(const CacheRequest& request) {
  if (const auto blocked = blockage(request)) return *blocked;
  const Request served = release(request);
  if (served.kind != RequestKind::Read) invalidate(served.line, served.origin);
  partition_.occupy_slice(served);
  partition_.serve(served, tags_.size());
  return AccessResult::PassedOn;
}

void L2ControllerPort::answer(const CacheRequest& request, Cycle extra_latency) {
  check_not_changing();
  const Request served = release(request);
  if (served.kind == RequestKind::Atomic) name_.refuse("answered an atomic");
  if (extra_latency > static_cast<Cycle>(config::kLongestLatency))
    name_.refuse("answered with a latency that is negative or longer than any cache's");
  Counters& counters = served.kernel->counters;
  ++counters[Counter::L2Requests];
  counters[served.kind == RequestKind::Read ? Counter::L2ReadHits : Counter::L2Writes] +=
      count_sectors(sectors_of(served.words));
  partition_.replies_.push_back(reply_to(served, now() + extra_latency + partition_.latency_));
}

AccessResult L2ControllerPort::probe(const CacheRequest& request, Allocation allocation) const {
  const AccessResult result = outcome(held_.find(request).sender, allocation);
  const bool needs_dram = result == AccessResult::Miss || result == AccessResult::PassedOn;
  return partition_.is_stalled() || (needs_dram && is_dram_full()) ? AccessResult::MissQueueFull : result;
}

bool L2ControllerPort::contains(Line line) const {
  const uint32_t way = way_of(line);
  if (way == kAbsent) return false;
  const Partition::LineState& state = partition_.states_[way];
  return state.fill == kNoId && state.ready <= now();
}

uint32_t L2ControllerPort::set_of(Line line) const {
  return tags_.size() == 0 ? 0 : tags_.set_of(partition_.addresses_.locate(line).local) / tags_.ways();
}

bool L2ControllerPort::prefetch(Line line, const Origin& origin, Allocation allocation) {
  check_not_changing();
  if (!is_here(line) || tags_.size() == 0 || partition_.perfect_) return false;
  Request request = request_for(line, origin);
  request.origin.cause = Cause::Prefetch;
  if (request.kernel == nullptr || state_of(request) != kAbsent || partition_.is_stalled() || is_dram_full())
    return false;
  const uint32_t position = place(request, allocation);
  partition_.fetch(request, position, kAllSectors);
  partition_.states_[position].prefetched = kAllSectors;
  request.kernel->counters[Counter::L2Prefetches] += kSectorsPerLine;
  partition_.admit_transfers();
  return true;
}

bool L2ControllerPort::install(Line line, const Origin& origin, WordMask dirty, SectorMask valid) {
  check_not_changing();
  if (!is_here(line) || tags_.size() == 0) return false;
  uint32_t way = way_of(line);
  if (way == kAbsent) way = take_way(request_for(line, origin));
  if (way == kAbsent) return false;
  Partition::LineState& state = partition_.states_[way];
  state.dirty |= dirty;
  state.valid |= (valid & kAllSectors) | whole_sectors_of(state.dirty);
  return true;
}

void L2ControllerPort::invalidate(Line line, const Origin& origin) {
  check_not_changing();
  const uint32_t way = way_of(line);
  if (way == kAbsent || is_reserved(way)) return;
  tags_.remove(way);
  send_back(std::exchange(partition_.states_[way], {}), line, request_for(line, origin));
}

void L2ControllerPort::write_back(Line line, WordMask dirty, const Origin& origin) {
  if (is_here(line))
    send_back({.dirty = dirty, .valid = whole_sectors_of(dirty)}, line, request_for(line, origin));
}

void L2ControllerPort::offer_again() { room_at_ = std::min(room_at_, now() + 1); }

}  // namespace fermisim::sim
