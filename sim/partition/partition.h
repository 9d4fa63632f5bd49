// A memory partition: a slice of the sectored, write-back L2, its atomic unit, and a DRAM channel. It takes
// requests strictly in order of arrival, and stalls while the DRAM queue is full.
//
// It has two ways to run, which give the same cycles. By default each request is worked out as soon as it is
// known, even if its turn lies beyond the window. When a policy could tell the difference, the partition goes
// step by step instead, doing everything in its own cycle: see partition_steps.cpp.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "sim/cache/cache_events.h"
#include "sim/cache/tag_array.h"
#include "sim/partition/dirty_rows.h"
#include "sim/partition/dram_channel.h"
#include "sim/partition/messages.h"
#include "sim/support/mailbox.h"
#include "sim/support/pool.h"

namespace fermisim::sim {

class DramLinkPort;
class L2ControllerPort;
class Observer;
class ResizedTags;

class alignas(64) Partition {
 public:
  // `setup` is at the partition's site. `each_way` is what a network that is timed elsewhere takes of
  // l2.latency, in each direction.
  Partition(const PolicySetup& setup, const AddressMapping& mapping, Cycle each_way = 0);
  ~Partition();
  void begin_run(Cycle now, std::span<Observer* const> observers);
  // The part of that which has its events told to the observers and to its site's listeners.
  void connect(std::span<Observer* const> observers);
  // All its requests are answered. The controller may send DRAM no more for it, or a chain of prefetches
  // could keep its report waiting for ever.
  void end_kernel(uint32_t kernel);

  void post(const Request& request) { inbox_.post(request); }
  Cycle latency() const { return latency_; }
  // Every reply that this makes is for a time at least latency() after the window's start.
  void run(Window window);
  std::vector<Reply>& replies() { return replies_; }
  Cycle next_event() const {
    return std::min({inbox_.earliest(), stepwise_ ? next_step() : dram_.next_decision(), site_.next_alarm()});
  }

  // Between runs, and in no time.
  void warm(Line line, Line local, SectorMask read, WordMask written);
  // A write of some words, or else a read of the whole line.
  void warm(Line line, Line local, WordMask written) {
    warm(line, local, written == 0 ? kAllSectors : 0, written);
  }
  void invalidate(Line line, Line local);
  void invalidate_range(Line first, Line last);
  uint32_t capacity_in_lines() const { return not_kept_; }

 private:
  friend class DramLinkPort;
  friend class L2ControllerPort;

  struct LineState {
    Cycle ready = 0;  // when its latest fill or atomic is complete
    WordMask dirty = 0;
    uint32_t fill = kNoId;      // a read that DRAM has not yet served
    uint32_t row = kNoId;       // its entry in dirty_rows_
    SectorMask valid = 0;       // present or in flight
    SectorMask prefetched = 0;  // and not yet read
    bool has_atomics = false;   // so a read that waits for `ready` is counted as waiting in the L2
  };

  struct Waiter {
    Reply reply;  // with the earliest time at which the slice could start on it
    uint32_t atomic_cycles = 0;
  };

  struct Transfer {
    KernelOnPartition* kernel = nullptr;
    uint32_t position = TagArray::kAbsent;  // of the line that it fills
    SectorMask sectors = 0;
    WaitLists<Waiter>::List waiters;
  };

  // A request that has found its place, and is answered once the DRAM queue has taken its transfers.
  struct Stalled {
    Request request;
    uint32_t position = 0;
    SectorMask missing = 0;
    size_t transfers = 0;
  };

  // A request's set, and the position that look_ahead() expects its line to have.
  struct Guess {
    uint32_t set = 0;
    uint32_t position = 0;
  };

  // Whether sectors remain in the L2 once they are written back.
  enum class Written : uint8_t { Stay, Leave };

  void look_ahead(Window window);
  void handle(const Request& request, Guess guess);
  void catch_up(Cycle until);
  FineTime slice_time(const Request& request, SectorMask sectors) const;
  uint32_t allocate(const Request& request);
  uint32_t allocate(const Request& request, Guess guess);
  SectorMask fetch_missing(const Request& request, SectorMask sectors, uint32_t position);
  void finish(const Request& request, SectorMask sectors, uint32_t position, SectorMask missing);
  void finish_read(const Request& request, SectorMask sectors, LineState& state);
  void finish_atomic(const Request& request, SectorMask sectors, LineState& state);
  bool awaits_dram(const LineState& state, SectorMask sectors);
  void fetch(const Request& request, uint32_t position, SectorMask sectors);
  void fetch_whole_line(const Request& request, uint32_t position, SectorMask missing);
  uint32_t allocate_resized(const CacheAccess& access, Line local, SectorMask sectors, const Request* cause);
  uint32_t allocate_at_once(Line line, Line local);
  Line line_at(uint32_t position) const;
  void note_dirty(uint32_t position, Line local, const Request* cause);
  void write_row(uint32_t row, const Request* cause, Written written);
  void write_back(const LineState& state, Line line, const Request& cause);
  void write_line(const LineState& state, Line line, const Request& cause);
  uint32_t send_to_dram(const Transfer& transfer, Line line, Line local, bool write, const Origin& origin);
  void serve_dram();
  void complete(uint32_t id, Cycle data, Cycle column);
  void answer(Waiter waiter, Cycle& line_ready);
  void count_prefetches(SectorMask read, LineState& state, Counters& counters);

  // Step by step.
  Cycle next_step() const;
  Cycle next_turn() const;
  bool is_stalled() const { return stalled_ || !outgoing_.empty(); }
  void run_steps(Window window);
  void steps_before(Cycle until);
  void advance(Cycle now);
  void occupy_slice(const Request& request);
  void serve(const Request& request, uint32_t position);
  void end_stall();
  void admit_transfers();
  DramRequest as_of_now(DramRequest request);
  void enqueue(const DramRequest& request);
  void note_merge(const Request& request, uint32_t id);
  void step_dram();
  void end_transfer(const DramRequest& request, Cycle data, Cycle column);

  Site& site_;
  bool stepwise_ = false;
  Mailbox<Request> inbox_;
  std::vector<Guess> guesses_;  // of the posted requests that fall in this window
  std::vector<Reply> replies_;
  AddressDecoder addresses_;
  std::unique_ptr<ResizedTags>
      resized_;  // in place of tags_, which is then empty, unless lines are 128 bytes
  TagArray tags_;
  uint32_t not_kept_;  // the position after the last, for a request in hand whose line is not kept
  std::vector<LineState> states_;  // by position
  DirtyRows dirty_rows_;
  std::vector<std::pair<LineState, Line>> row_in_hand_;
  DramChannel dram_;
  Pool<Transfer> transfers_;
  WaitLists<Waiter> waiters_;
  Resource slice_;
  Resource atomic_unit_;
  Cycle now_ = 0;  // when the slice works on the request in hand

  std::array<FineTime, kSectorsPerLine + 1> request_time_{};  // by sectors
  FineTime partial_write_time_;
  Cycle latency_;
  uint32_t atomic_interval_;
  bool perfect_;
  bool ecc_;
  bool masked_writes_;
  bool whole_lines_;
  CacheEvents events_;

  Cycle each_way_;
  std::deque<Request> arrived_;       // that wait for the slice
  std::deque<DramRequest> outgoing_;  // that wait for a place in the DRAM queue
  std::optional<Stalled> stalled_;
  Cycle admitted_at_ = 0;               // the latest of outgoing_
  std::unique_ptr<DramLinkPort> link_;  // these two are null by default
  std::unique_ptr<L2ControllerPort> controller_;
};

}  // namespace fermisim::sim
