// The entry points of isa/exec/vector/, which is compiled once for each level of host.
#pragma once

#include "isa/exec/sm_context.h"

namespace fermisim::isa {

class DeviceMemory;

struct VectorCode {
  Handler (*select_handler)(const Op& op);
  void (*summarize)(Access& access);
  // Device memory itself, at checked addresses.
  void (*read)(const DeviceMemory& memory, const Access& access, LaneData& data);
  void (*write)(const DeviceMemory& memory, const Access& access, const LaneData& data);
  // The lanes whose word agrees with `value` in the bits of `mask`.
  LaneMask (*matching)(const Row& row, uint32_t value, uint32_t mask);
  // Likewise those that agree with the lane before them, which lane 0 never does.
  LaneMask (*like_previous)(const Row& row, uint32_t mask);
};

namespace baseline {
extern const VectorCode kCode;
}
namespace avx2 {
extern const VectorCode kCode;
}
namespace avx512 {
extern const VectorCode kCode;
}

// That of the current level.
const VectorCode& vector_code();

}  // namespace fermisim::isa
