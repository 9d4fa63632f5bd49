// An SM's end of the crossbar: a link each way, and credits that limit its unanswered requests. A partition
// that falls behind holds on to the credits, which is how it pushes back. With another Interconnect than the
// default the credits stay, and the links are the policy's to model.
#pragma once

#include <vector>

#include "sim/network/interconnect.h"
#include "sim/network/timing_wheel.h"
#include "sim/partition/address_decoder.h"
#include "sim/partition/messages.h"

namespace fermisim::sim {

// Who in the SM gets a reply.
enum class Client : uint8_t { L1, Constant, Texture, Code, DirectLoad, Atomic, Store, PageWalk, Nobody };

// A Ticket is what the port keeps of a request until the reply comes, as a cloakroom keeps the other half of
// a ticket: whose it is, and who gets the reply.
struct Ticket {
  KernelOnSm* on_sm = nullptr;
  Client client = Client::Nobody;
  uint32_t id = 0;  // the client's

  // The rest is the port's.
  uint16_t written_bytes = 0;
  bool is_load = false;
  uint32_t pc = 0;
  Cycle sent = 0;
};

// Some words of one line.
struct Transaction {
  Line line = 0;
  WordMask words = 0;
  uint32_t rounds = 0;  // of an atomic: the most lanes that share a word
};

class CrossbarPort {
 public:
  CrossbarPort(const config::Config& config, const AddressMapping& mapping, unsigned sm);
  CrossbarPort(const CrossbarPort&) = delete;
  CrossbarPort& operator=(const CrossbarPort&) = delete;

  // Write-backs and instruction fetches may overdraw, as they have buffers of their own.
  bool has_credit() const { return in_flight_.size() < credits_; }
  bool has_write_credit() const { return has_credit() && written_bytes_ < write_credits_; }
  // The reply goes to `client`, with the `id` that it gave.
  void read(Transaction what, const Requester& from, Client client, uint32_t id, Cycle now) {
    send<RequestKind::Read>(what.line, what.words, from,
                            {client, bytes_of(what), static_cast<uint8_t>(what.rounds), id}, now);
  }
  void write(Transaction what, const Requester& from, Client client, uint32_t id, Cycle now) {
    send<RequestKind::Write>(what.line, what.words, from,
                             {client, bytes_of(what), static_cast<uint8_t>(what.rounds), id}, now);
  }
  // Only Client::Atomic gets the old values back.
  void atomic(Transaction what, const Requester& from, Client client, uint32_t id, Cycle now) {
    send<RequestKind::Atomic>(what.line, what.words, from,
                              {client, bytes_of(what), static_cast<uint8_t>(what.rounds), id}, now);
  }

  // From now on the listeners at the SM's site hear of its requests and replies.
  void tell_listeners_at(Site& site) { site_ = &site; }

  // Between windows.
  std::vector<Request>& sent() { return sent_; }
  void post(const Reply& reply) {
    posted_.push_back(reply);
    next_posted_ = std::min(next_posted_, reply.time);
  }
  Cycle next_posted() const { return next_posted_; }

  // Puts the window's replies through the link, in order.
  void open(Window window) {
    if (next_posted_ < window.end) pass_replies(window);
  }
  Cycle next_arrival() const { return next_arrival_->time; }
  // Calls visit(ticket) for the replies that have been put through the link and are yet to be received.
  template <typename Visit>
  void for_each_arrival(Visit visit) {
    for (const Arrival* arrival = next_arrival_; arrival != last_arrival_; ++arrival)
      visit(in_flight_[arrival->ticket].ticket);
  }
  Ticket receive() {
    const uint32_t number = next_arrival_++->ticket;
    const InFlight& reply = in_flight_[number];
    const Ticket ticket = in_flight_.take(number).ticket;
    in_flight_.prefetch(next_arrival_->ticket);
    written_bytes_ -= ticket.written_bytes;
    KernelOnSm& on_sm = *ticket.on_sm;
    --on_sm.unanswered;
    Counters& counters = on_sm.counters_of(ticket.pc);
    ++counters[Counter::CrossbarReplies];
    counters[Counter::CrossbarReplyBytes] += reply.bytes;
    if (ticket.is_load) count_latency(ticket, reply, counters);
    if (ticket.client == Client::Store) on_sm.last_event = std::max(on_sm.last_event, reply.time);
    if (site_ != nullptr) [[unlikely]]
      tell_of_reply(number, reply.time);
    return ticket;
  }

 private:
  // An unanswered request and, once open() has seen it, its Reply. They fill one line of the host's cache.
  struct alignas(64) InFlight {
    Ticket ticket;
    Cycle time = 0;
    uint32_t next = kNoId;
    uint8_t source = 0;
    uint8_t bytes = 0;
    Trip trip{};
  };

  // A reply that has been put through the link.
  struct Arrival {
    Cycle time = kNever;
    uint32_t ticket = 0;
  };

  // The small parts of a request, which pass in one of the host's registers.
  struct Details {
    Client client;
    uint8_t bytes;  // of its sectors
    uint8_t rounds;
    uint32_t id;
  };

  static uint8_t bytes_of(Transaction what) {
    return static_cast<uint8_t>(count_sectors(sectors_of(what.words)) * kSectorBytes);
  }
  template <RequestKind kKind>
  void send(Line line, WordMask words, const Requester& from, Details details, Cycle now);
  void pass_replies(Window window);
  void count_latency(const Ticket& ticket, const InFlight& reply, Counters& counters) const {
    using enum Counter;
    const Trip& trip = reply.trip;
    const Cycle whole = reply.time - ticket.sent;
    const Cycle to_l2 = trip.reached_l2 - static_cast<uint32_t>(ticket.sent) + each_way_;
    const Cycle in_l2 = trip.left_l2 - trip.reached_l2 - trip.dram_queue - trip.dram_service - 2 * each_way_;
    const Cycle to_sm = static_cast<uint32_t>(reply.time) - trip.left_l2 + each_way_;
    ++counters[LatencyReads];
    counters[LatencyCycles] += whole;
    counters[LatencyToL2] += to_l2;
    counters[LatencyInL2] += in_l2;
    counters[LatencyDramQueue] += trip.dram_queue;
    // What is left, since dram.latency may be too long for a Trip.
    counters[LatencyDramService] += whole - to_l2 - in_l2 - trip.dram_queue - to_sm;
    counters[LatencyToSm] += to_sm;
    ticket.on_sm->histograms.memory_latency.add(whole);
  }
  void tell_of(const Request& request, Cycle now);
  void tell_of_reply(uint32_t ticket, Cycle now);

  Site* site_ = nullptr;      // while anything listens
  Pool<InFlight> in_flight_;  // by the number of its ticket
  std::vector<Request> sent_;
  std::vector<Reply> posted_;  // that open() has yet to see, so that the SM's own host thread files them
  Cycle next_posted_ = kNever;
  std::vector<Arrival> arrivals_{1};
  Arrival* next_arrival_ = arrivals_.data();
  Arrival* last_arrival_ = arrivals_.data();  // which is never reached
  Resource request_link_;
  Resource reply_link_;
  std::array<FineTime, kSectorsPerLine + 1> request_time_{};  // by sectors of data
  std::array<FineTime, kLargestPacket / kSectorBytes + 1> reply_time_{};
  uint32_t credits_;
  uint32_t write_credits_;
  uint32_t written_bytes_ = 0;
  uint32_t each_way_ = 0;  // what the default crossbar takes of the time that a partition gives a request
  uint16_t sm_;
  AddressDecoder addresses_;
  std::vector<RequestEvent> unanswered_;  // by ticket, for listeners
  TimingWheel<InFlight> inbox_{in_flight_};
};

}  // namespace fermisim::sim
