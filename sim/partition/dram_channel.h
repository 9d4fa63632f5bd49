// The controller of one channel: a finite queue, and a policy that chooses from it.
#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "sim/partition/address_decoder.h"
#include "sim/partition/check_bits.h"
#include "sim/partition/first_ready.h"
#include "sim/partition/stream_queue.h"
#include "sim/stats/counters.h"

namespace fermisim::sim {

class DramChannel {
 public:
  struct Served {
    Cycle data = 0;  // when a read's data is back in the L2
    bool row_hit = false;
    Cycle column = 0;  // its first column command
  };

  DramChannel(const PolicySetup& setup, const AddressMapping& mapping);
  void restart(Cycle now);

  // `promised` places are taken by requests that have yet to come.
  bool is_full(size_t promised = 0) const { return waiting_ + promised >= capacity_; }
  BankRow place_of(Line local) const { return addresses_.bank_row(ecc_ ? ecc_->spread(local) : local); }
  // `id` is the caller's.
  DramRequest request(uint32_t id, Line line, Line local, bool write, const Origin& origin, Cycle now) const {
    return {now * kFinePerCycle, stream_of(local, write), id, origin, line, local};
  }
  // `bytes` are those of its data, to which ECC adds check bits.
  Served transfer(const DramRequest& request, unsigned bytes, Counters& counters);

  // With the default scheduler, and while nobody else looks at the queue, it is kept by stream. Requests come
  // in order of time, with ids below the queue's capacity.
  [[gnu::always_inline]] void add_to_stream(uint32_t id, Line line, Line local, bool write,
                                            const Origin& origin, Cycle now) {
    // Field by field: a copy of a record that has just been put together stalls the host.
    streams_[id].origin = origin;
    streams_[id].line = line;
    streams_[id].local = local;
    streams_[id].sectors = 0;
    const DramStream stream = stream_of(local, write);
    streams_.push(id, stream, now * kFinePerCycle);
    note_arrival(stream, now * kFinePerCycle);
    if (waiting_ == 1) plan_decision();
  }
  Cycle next_decision() const { return next_decision_; }
  // Takes the next request from the queue, and calls serve(request), which must transfer() it.
  void serve_next(auto serve) {
    const auto heads = streams_.heads();
    const size_t index = first_ready_->choose(heads, timing_, std::max(timing_.free_at(), heads[0].arrival));
    DramRequest& request = streams_.pop(index);
    --waiting_;
    serve(request);
    plan_decision();
  }

  // From now on it is one list, for any scheduler. That may leave the channel idle, until a time of its
  // choice or until it is woken.
  void go_step_by_step();
  void enqueue(const DramRequest& request) {
    queue_.push_back(request);
    note_arrival(request.stream, request.arrival);
  }
  Cycle next_decision_after_idling() const {
    return queue_.empty() ? kNever : std::max(decision_time() / kFinePerCycle, idle_until_);
  }
  std::optional<DramRequest> take_next_or_idle();
  void wake(Cycle now) { idle_until_ = std::min(idle_until_, now); }
  // Another request waits for this one, which now reads these sectors. It need not be in the queue yet.
  void merge(uint32_t id, SectorMask sectors, Cycle now);
  std::optional<HeldWork> oldest_request() const;

 private:
  // Measures the time in which a channel or a bank has a request, from its arrival to the end of its data.
  struct Use {
    void arrive(FineTime now) {
      if (waiting++ == 0) counted_until = std::max(counted_until, now / kFinePerCycle);
    }
    // Returns the cycles that were not counted before.
    Cycle leave(Cycle done) {
      --waiting;
      const Cycle before = std::exchange(counted_until, std::max(counted_until, done));
      return counted_until - before;
    }

    Cycle counted_until = 0;
    uint32_t waiting = 0;
  };

  DramStream stream_of(Line local, bool write) const {
    const BankRow place = place_of(local);
    return {place.row, static_cast<uint16_t>(place.bank), write};
  }
  void note_arrival(DramStream stream, FineTime arrival) {
    ++waiting_;
    channel_use_.arrive(arrival);
    bank_use_[stream.bank].arrive(arrival);
  }
  void plan_decision() {
    const auto heads = streams_.heads();
    next_decision_ = heads.empty() ? kNever : std::max(timing_.free_at(), heads[0].arrival) / kFinePerCycle;
  }
  unsigned check_bytes(const DramRequest& request, unsigned bytes, Counters& counters);

  std::span<const DramRequest> queue() const {
    return {queue_.begin() + static_cast<ptrdiff_t>(front_), queue_.end()};
  }
  FineTime decision_time() const { return std::max(timing_.free_at(), queue_[front_].arrival); }
  size_t pick(FineTime now) {
    return blaming(scheduler_name_, [&] { return scheduler_->pick(queue(), timing_, now); });
  }

  // The chosen request is usually among the oldest, so the gap is closed from that side.
  DramRequest take(size_t index) {
    if (index >= queue().size()) scheduler_name_.refuse("chose a request beyond the queue's end");
    const auto front = queue_.begin() + static_cast<ptrdiff_t>(front_);
    const auto chosen = front + static_cast<ptrdiff_t>(index);
    const DramRequest request = *chosen;
    --waiting_;
    std::move_backward(front, chosen, chosen + 1);
    if (++front_ == queue_.size() || front_ == capacity_) {
      queue_.erase(queue_.begin(), front + 1);
      front_ = 0;
    }
    return request;
  }

  AddressDecoder addresses_;
  DramTiming timing_;
  std::optional<CheckBits> ecc_;
  std::unique_ptr<DramScheduler> scheduler_;
  PolicyName scheduler_name_;
  FirstReady* first_ready_;  // the scheduler, if it is that
  Use channel_use_;
  std::vector<Use> bank_use_;
  size_t waiting_ = 0;
  StreamQueue streams_;  // the queue, until it goes step by step
  Cycle next_decision_ = kNever;
  std::vector<DramRequest> queue_;  // step by step, from front_; empty if none waits
  size_t front_ = 0;
  size_t capacity_;
  Cycle latency_;
  Cycle idle_until_ = 0;
  Cycle idle_since_ = kNever;
  uint64_t passed_over_ = 0;  // choices in a row that were not the oldest request
  bool fixed_latency_;
};

inline DramChannel::Served DramChannel::transfer(const DramRequest& request, unsigned bytes,
                                                 Counters& counters) {
  if (ecc_) bytes += check_bytes(request, bytes, counters);
  const auto at_once = [&] {
    const FineTime start = std::max(request.arrival, timing_.free_at());
    return DramTiming::Service{start, start, true};
  };
  const DramTiming::Service service = fixed_latency_ ? at_once() : timing_.serve(request, bytes);
  counters[request.stream.write != 0 ? Counter::DramWriteBytes : Counter::DramReadBytes] += bytes;
  ++counters[service.row_hit ? Counter::DramRowHits : Counter::DramRowMisses];
  counters[Counter::DramTurnarounds] += service.turned_bus ? 1 : 0;
  counters[Counter::DramQueueCycles] += (service.column - request.arrival) / kFinePerCycle;
  const Cycle done = whole_cycles(service.done);
  counters[Counter::DramActiveCycles] += channel_use_.leave(done);
  counters[Counter::DramBankCycles] += bank_use_[request.stream.bank].leave(done);
  return {done + latency_, service.row_hit, service.column / kFinePerCycle};
}

}  // namespace fermisim::sim
