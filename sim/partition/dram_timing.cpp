#include "sim/partition/dram_timing.h"

#include "config/config.h"
#include "config/parameters/card.h"
#include "config/parameters/dram.h"

namespace fermisim::sim {

using namespace config;

namespace {

constexpr int64_t kBurstClocks = 2;  // eight bits on each pin

FineTime memory_clocks(const Config& config, double clocks) {
  return fine_time(clocks * config[kShaderClock] / config[kMemoryClock]);
}

FineTime timing(const Config& config, const Integer& parameter) {
  return memory_clocks(config, static_cast<double>(config[parameter]));
}

}  // namespace

DramTiming::DramTiming(const Config& config)
    : byte_time_(memory_clocks(config, kByteTimeBytes / static_cast<double>(config[kDramBusBytes]))),
      tccd_(timing(config, kTccd)),
      shared_tccd_(tccd_ / static_cast<FineTime>(config[kDramSubchannels])),
      trrd_(timing(config, kTrrd)),
      trcd_(timing(config, kTrcd)),
      tras_(timing(config, kTras)),
      trp_(timing(config, kTrp)),
      cl_(timing(config, kTcl)),
      wl_(timing(config, kTwl)),
      twr_(timing(config, kTwr)),
      twtr_(timing(config, kTwtr)),
      trtw_(timing(config, kTrtw)),
      trefi_(timing(config, kTrefi)),
      trfc_(timing(config, kTrfc)),
      group_slowdown_(static_cast<double>(config[kTccdLong]) /
                      static_cast<double>(std::max(config[kTccd], kBurstClocks))),
      banks_(static_cast<size_t>(config[kDramBanks])),
      group_of_(banks_.size()),
      group_column_(static_cast<size_t>(config[kDramBankGroups])) {
  for (size_t bank = 0; bank < banks_.size(); ++bank)
    group_of_[bank] = static_cast<uint8_t>(bank % group_column_.size());
}

void DramTiming::restart(FineTime now) {
  std::ranges::fill(banks_, Bank{});
  std::ranges::fill(group_column_, 0);
  next_column_ = {};
  last_ = {.row = kClosed};
  next_activate_ = 0;
  writing_ = 0;
  next_refresh_ = trefi_ == 0 ? ~FineTime{0} : now + trefi_;
}

// Takes the last refresh that is due by then; those before it fell in idle time.
void DramTiming::refresh(FineTime due) {
  const FineTime start = due - (due - next_refresh_) % trefi_;
  std::ranges::fill(banks_, Bank{.precharge = std::max(start, free_at()) + trfc_});
  next_refresh_ = start + trefi_;
}

}  // namespace fermisim::sim
