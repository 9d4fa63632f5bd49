#include "sim/network/crossbar_port.h"

#include "config/parameters/memory.h"

namespace fermisim::sim {

CrossbarPort::CrossbarPort(const config::Config& config, const AddressMapping& mapping, unsigned sm)
    : credits_(static_cast<uint32_t>(config[config::kCrossbarCredits])),
      write_credits_(config[config::kWriteCredits] != 0 ? static_cast<uint32_t>(config[config::kWriteCredits])
                                                        : ~uint32_t{0}),
      sm_(static_cast<uint16_t>(sm)),
      addresses_(config, mapping) {
  if (config[kInterconnect] != kCrossbar) return;
  each_way_ = static_cast<uint32_t>(
      std::min(crossbar_latency(config), static_cast<Cycle>(config[config::kL2Latency] / 2)));
  const auto header = static_cast<double>(config[config::kRequestHeader]);
  for (unsigned sectors = 0; sectors <= kSectorsPerLine; ++sectors) {
    const double bytes = sectors * kSectorBytes;
    request_time_[sectors] = fine_time((header + bytes) / config[config::kRequestBandwidth]);
    reply_time_[sectors] = fine_time(bytes / config[config::kReplyBandwidth]);
  }
}

template <RequestKind kKind>
void CrossbarPort::send(Line line, WordMask words, const Requester& from, Details details, Cycle now) {
  KernelOnSm& on_sm = *from.on_sm;
  const unsigned written = kKind == RequestKind::Read ? 0 : details.bytes;
  const bool brings_data =
      kKind == RequestKind::Read || (kKind == RequestKind::Atomic && details.client == Client::Atomic);
  const Location location = addresses_.locate(line);
  written_bytes_ += written;
  ++on_sm.unanswered;
  Counters& counters = from.counters();
  ++counters[Counter::CrossbarRequests];
  counters[Counter::CrossbarRequestBytes] += written;
  const uint32_t ticket = in_flight_.add_unset();
  in_flight_[ticket].ticket = {.on_sm = &on_sm,
                               .client = details.client,
                               .id = details.id,
                               .written_bytes = static_cast<uint16_t>(written),
                               .is_load = kKind == RequestKind::Read && from.origin.cause == Cause::Load,
                               .pc = from.origin.pc,
                               .sent = now};
  // Field by field: a copy of a record that has just been put together stalls the host.
  Request& request = sent_.emplace_back();
  request.time = request_link_.occupy(now, request_time_[written / kSectorBytes]);
  request.kernel = &on_sm.kernel->partitions[location.partition];
  request.origin = from.origin;
  request.line = line;
  request.local = location.local;
  request.words = words;
  request.ticket = ticket;
  request.sm = sm_;
  request.partition = static_cast<uint8_t>(location.partition);
  request.kind = kKind;
  request.rounds = details.rounds;
  request.reply_bytes = brings_data ? details.bytes : 0;
  if (site_ != nullptr) [[unlikely]]
    tell_of(request, now);
}

template void CrossbarPort::send<RequestKind::Read>(Line, WordMask, const Requester&, Details, Cycle);
template void CrossbarPort::send<RequestKind::Write>(Line, WordMask, const Requester&, Details, Cycle);
template void CrossbarPort::send<RequestKind::Atomic>(Line, WordMask, const Requester&, Details, Cycle);

void CrossbarPort::tell_of(const Request& request, Cycle now) {
  RequestEvent event = request.event(now);
  event.sent = now;
  if (unanswered_.size() <= request.ticket) unanswered_.resize(request.ticket + 1);
  unanswered_[request.ticket] = event;
  site_->set_now(std::max(site_->now(), now));
  site_->tell(Topic::Requests, &Listener::request_sent, event);
}

void CrossbarPort::tell_of_reply(uint32_t ticket, Cycle now) {
  RequestEvent event = unanswered_[ticket];
  event.cycle = now;
  site_->set_now(std::max(site_->now(), now));
  site_->tell(Topic::Requests, &Listener::reply_received, event);
}

void CrossbarPort::pass_replies(Window window) {
  for (const Reply& reply : posted_) {
    InFlight& flight = in_flight_[reply.ticket];
    flight.source = reply.partition;
    flight.bytes = reply.bytes;
    flight.trip = reply.trip;
    inbox_.post(reply.ticket, reply.time);
  }
  posted_.clear();
  // The link may have held some back from the last window.
  const ptrdiff_t waiting = last_arrival_ - next_arrival_;
  if (next_arrival_ != arrivals_.data()) std::copy(next_arrival_, last_arrival_, arrivals_.data());
  if (arrivals_.size() <= in_flight_.size()) arrivals_.resize(size_t{2} * in_flight_.size());
  next_arrival_ = arrivals_.data();
  Arrival* last = next_arrival_ + waiting;
  Resource link = reply_link_;
  inbox_.take(window, [&](uint32_t ticket, InFlight& reply) {
    reply.time = next_tick(link.occupy(reply.time, reply_time_[reply.bytes / kSectorBytes]));
    *last++ = {reply.time, ticket};
  });
  next_posted_ = inbox_.earliest();
  reply_link_ = link;
  *last = {};
  last_arrival_ = last;
}

}  // namespace fermisim::sim
