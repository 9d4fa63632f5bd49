#include "sim/partition/first_ready.h"

namespace fermisim::sim {
namespace {

const config::Integer kAgeLimit{"dram.scheduler.frfcfs.age_limit",
                                config::Unit::Cycles,
                                0,
                                1'000'000'000,
                                "A request that has waited this long goes next",
                                4000};
const config::Integer kRunLength{
    "dram.scheduler.frfcfs.run_length",
    config::Unit::None,
    0,
    1'000'000,
    "Reads or writes in a row, after which the bus turns if one of the other kind waits. 0 is no limit",
    0};

}  // namespace

FirstReady::FirstReady(const Setup& setup)
    : age_limit_(static_cast<FineTime>(setup.config[kAgeLimit]) * kFinePerCycle),
      run_length_(static_cast<uint64_t>(setup.config[kRunLength])) {}

size_t FirstReady::pick(std::span<const DramRequest> queue, const DramTiming& channel, FineTime now) {
  return choose(queue, channel, now);
}

}  // namespace fermisim::sim
