#include "sim/sm/instruction_cache.h"

#include <utility>

#include "config/parameters/memory.h"
#include "sim/sm/loaded_kernel.h"

namespace fermisim::sim {

InstructionCache::InstructionCache(const config::Config& config, CrossbarPort& port)
    : port_(port),
      size_(static_cast<uint64_t>(config[config::kInstructionCacheSize]) / kLineBytes),
      lines_ahead_(static_cast<uint32_t>(
          divide_up(static_cast<uint64_t>(config[config::kInstructionPrefetch]), kLineBytes))),
      ways_(size_.value()) {}

inline InstructionCache::Way& InstructionCache::bring_in(Line line, const Requester& warp, uint32_t pc,
                                                         Cycle now) {
  Way& way = ways_[line % size_];
  if (way.line != line) {
    way = {line, misses_.add({line, 0})};
    Requester reader = warp.with(Cause::Code);
    reader.origin.pc = pc;
    port_.read({line, kAllWords}, reader, Client::Code, way.miss, now);
  }
  return way;
}

bool InstructionCache::fetch_first(uint32_t pc, const Requester& warp, Cycle now) {
  KernelOnSm& on_sm = *warp.on_sm;
  const LoadedKernel& kernel = LoadedKernel::of(on_sm);
  const uint32_t line = pc / kOpsPerLine;
  Way& way = bring_in(kernel.first_code_line + line, warp, pc, now);
  const uint32_t miss = way.miss;
  if (miss != kNoId) misses_[miss].warps |= warp_bit(warp.origin.warp);
  ++on_sm.counters[Counter::Fetches];
  ++on_sm.counters[miss == kNoId ? Counter::FetchHits : Counter::FetchMisses];
  if (std::exchange(way.used, true)) return miss == kNoId;

  const auto last =
      std::min(line + lines_ahead_, static_cast<uint32_t>((kernel.code.ops.size() - 1) / kOpsPerLine));
  for (uint32_t ahead = line + 1; ahead <= last; ++ahead)
    bring_in(kernel.first_code_line + ahead, warp, pc, now);
  return miss == kNoId;
}

WarpMask InstructionCache::fill(uint32_t id) {
  const Miss miss = misses_.take(id);
  if (Way& way = ways_[miss.line % size_]; way.miss == id) way.miss = kNoId;
  return miss.warps;
}

}  // namespace fermisim::sim
