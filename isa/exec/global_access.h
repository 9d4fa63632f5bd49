// Reads and writes of device memory at addresses that the caller has checked, through the SM's store log if
// it has one. Each works on the lanes, addresses and width in SmContext::access.
#pragma once

#include "isa/exec/line_claims.h"
#include "isa/exec/sm_context.h"
#include "isa/exec/undo_log.h"

namespace fermisim::isa {

// Completes an access from its `address`, `lanes` (not none) and `bytes`. Each address is a multiple of
// `bytes`.
void summarize(Access& access);

// Before a store or an atomic changes memory at once.
inline void announce_write(const SmContext& sm, const DeviceMemory& memory) {
  if (sm.claimant != nullptr) sm.claimant->write(sm.access);
  if (sm.undo != nullptr) sm.undo->keep(memory, sm.access);
}

// False if the op must return Outcome::Retry.
[[nodiscard]] bool read_global(const Warp& warp, LaneData& data);
void write_global(const Warp& warp, const LaneData& data);

}  // namespace fermisim::isa
