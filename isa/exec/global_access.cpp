#include "isa/exec/global_access.h"

#include "isa/exec/block.h"
#include "isa/exec/store_log.h"
#include "isa/exec/vector_code.h"

namespace fermisim::isa {

void summarize(Access& access) { vector_code().summarize(access); }

bool read_global(const Warp& warp, LaneData& data) {
  const SmContext& sm = *warp.sm;
  if (sm.claimant != nullptr) sm.claimant->read(sm.access);
  vector_code().read(warp.block->memory(), sm.access, data);
  return sm.log == nullptr || sm.log->overlay(sm.access, data);
}

void write_global(const Warp& warp, const LaneData& data) {
  const SmContext& sm = *warp.sm;
  announce_write(sm, warp.block->memory());
  if (sm.log == nullptr) return vector_code().write(warp.block->memory(), sm.access, data);
  StoreLog::Entry& entry = sm.log->append(warp.block->memory(), sm.access, sm.clock);
  entry.access.address = sm.access.address;
  std::copy_n(data.begin(), (sm.access.bytes + 3) / 4, entry.data.begin());
}

}  // namespace fermisim::isa
