// The banks and the data bus of one GDDR5 channel. It works a request at a time, not a clock at a time: the
// precharge and activate that a request needs are placed as early as its arrival and the bank allowed, where
// a controller would have overlapped them with other banks' transfers.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "sim/support/origin.h"
#include "sim/support/units.h"

namespace fermisim::config {
class Config;
}

namespace fermisim::sim {

// Requests of one stream can follow each other with no gap on the bus.
struct DramStream {
  uint32_t row = 0;
  uint16_t bank = 0;
  uint16_t write = 0;

  bool operator==(const DramStream& other) const {
    return std::bit_cast<uint64_t>(*this) == std::bit_cast<uint64_t>(other);
  }
};

struct DramRequest {
  FineTime arrival = 0;
  DramStream stream;
  uint32_t id = 0;  // no other request that this channel has yet to serve has the same
  Origin origin{};  // of the request that missed first, or for a write the one that evicted the line
  Line line = 0;
  Line local = 0;  // the line's number among those of this channel
  // A read grows while it waits if further sectors of its line miss.
  uint16_t bytes = 0;
  SectorMask sectors = 0;  // none if a DramLink added it
  uint16_t merged = 0;     // further requests that have come to wait for it since it was queued
};

class DramTiming {
 public:
  struct Service {
    FineTime column = 0;  // its first column command
    FineTime done = 0;    // the end of its data
    bool row_hit = false;
    bool turned_bus = false;
  };

  explicit DramTiming(const config::Config& config);
  // Closes all rows, and counts refresh intervals from `now`.
  void restart(FineTime now);

  bool is_open(const DramStream& stream) const { return banks_[stream.bank].row == stream.row; }
  // When the request's first column command could go, if it were served next.
  FineTime column_time(const DramRequest& request) const {
    return column_time(request.stream, request.arrival);
  }
  FineTime column_time(const DramStream& stream, FineTime arrival) const {
    // Without a branch, which the host would have to guess for each request that a scheduler looks at.
    const FineTime if_closed = -FineTime{!is_open(stream)};
    const FineTime row = std::max(arrival, (activate_time(stream, arrival) + trcd_) & if_closed);
    const FineTime turn = next_column_[stream.write];
    const FineTime group = group_column_[group_of_[stream.bank]];
    return std::max(row, std::max(turn, group));
  }
  // Whether the stream's bank group is still at work on earlier bursts.
  bool is_group_busy(const DramStream& stream, FineTime now) const {
    return group_column_[group_of_[stream.bank]] > now;
  }
  // When the controller next has a choice to make.
  FineTime free_at() const { return next_column_[writing_]; }

  // The controller has left the bus idle until now.
  void wait_until(FineTime now) {
    for (FineTime& column : next_column_) column = std::max(column, now);
  }
  // Takes any refresh that comes before the request, if it is served next. serve() does so too.
  void refresh_before(const DramRequest& request) {
    if (const FineTime planned = column_time(request); planned >= next_refresh_) refresh(planned);
  }
  Service serve(const DramRequest& request, unsigned bytes);

 private:
  static constexpr uint32_t kClosed = ~uint32_t{0};
  static constexpr unsigned kByteTimeBytes = 1024;

  struct Bank {
    uint32_t row = kClosed;
    FineTime precharge = 0;  // the earliest; for a closed bank, the earliest activate
    FineTime closing = 0;    // tRP if a row is open
  };

  FineTime activate_time(const DramStream& stream, FineTime arrival) const {
    const Bank& bank = banks_[stream.bank];
    return std::max(std::max(bank.precharge, arrival) + bank.closing, next_activate_);
  }
  void refresh(FineTime due);

  FineTime byte_time_;  // of 1024 bytes, to keep its precision
  FineTime tccd_, shared_tccd_, trrd_, trcd_, tras_, trp_, cl_, wl_, twr_, twtr_, trtw_, trefi_, trfc_;
  double group_slowdown_;  // tCCDL over the time that a burst has anyway
  std::vector<Bank> banks_;
  std::vector<uint8_t> group_of_;       // by bank
  std::vector<FineTime> group_column_;  // the earliest, by group
  DramStream last_;
  std::array<FineTime, 2> next_column_{};  // of a read, and of a write
  FineTime next_activate_ = 0;
  FineTime next_refresh_ = 0;
  uint16_t writing_ = 0;
};

inline DramTiming::Service DramTiming::serve(const DramRequest& request, unsigned bytes) {
  const DramStream stream = request.stream;
  FineTime column = column_time(request);
  if (column >= next_refresh_) [[unlikely]] {
    refresh(column);
    column = column_time(request);
  }
  Service service{.column = column, .row_hit = is_open(stream), .turned_bus = stream.write != writing_};
  Bank& bank = banks_[stream.bank];
  if (!service.row_hit) {
    const FineTime activate = activate_time(stream, request.arrival);
    bank = {stream.row, activate + tras_, trp_};
    next_activate_ = activate + trrd_;
  }

  // Small requests for one row can go side by side, on different subchannels.
  const FineTime least = std::exchange(last_, stream) == stream ? shared_tccd_ : tccd_;
  const FineTime on_bus = std::max(bytes * byte_time_ / kByteTimeBytes, least);
  const FineTime columns_end = service.column + on_bus;
  // The bursts of one group leave gaps, which those of another can fill. Here the gaps are put at the end.
  if (group_slowdown_ > 1) {
    group_column_[group_of_[stream.bank]] =
        service.column +
        static_cast<int64_t>(static_cast<double>(static_cast<int64_t>(on_bus)) * group_slowdown_);
  }
  writing_ = stream.write;
  if (stream.write != 0) {
    service.done = columns_end + wl_;
    next_column_ = {service.done + twtr_, columns_end};
    bank.precharge = std::max(bank.precharge, service.done + twr_);
  } else {
    service.done = columns_end + cl_;
    next_column_ = {columns_end, std::max(service.done + trtw_, columns_end + wl_) - wl_};
    bank.precharge = std::max(bank.precharge, columns_end);
  }
  return service;
}

}  // namespace fermisim::sim
