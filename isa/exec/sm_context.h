// What the warps of one SM share while they execute, and what their ops leave behind for the timing model.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "isa/exec/warp.h"

namespace fermisim::isa {

class Claimant;
class StoreLog;
class UndoLog;

// The addresses of the latest Ld, St, Atom, Prefetch, Suld or Sust that had any lanes.
struct Access {
  Row address;  // a lane outside `lanes` repeats the address of one inside
  LaneMask lanes = 0;
  uint32_t low = 0;  // the least and the greatest of the addresses
  uint32_t high = 0;
  uint8_t bytes = 0;        // per lane
  bool contiguous = false;  // all 32 lanes, and lane i is at low + i * bytes
  // A generic access whose lanes agree is resolved to their space, with addresses relative to its window.
  // One whose lanes disagree stays Generic.
  Space space = Space::Global;

  uint32_t address_of(unsigned lane) const { return address.lane[lane]; }
};

// The work of the latest Tex or Tld4.
struct TextureAccess {
  uint32_t samples = 0;       // addresses made, summed over the lanes: each gives up to four texels
  uint32_t sample_bytes = 0;  // that each sample sends through the filter
  uint32_t texels = 0;
  std::vector<uint32_t> sectors;  // addresses of the distinct 32-byte sectors read, in order of first use
};

struct Message {
  enum class Kind : uint8_t { Printf, Warning };
  Kind kind = Kind::Printf;
  uint64_t clock = 0;
  uint32_t grid_id = 0;
  std::string text;
};

struct SmContext {
  Access access;
  uint64_t clock = 0;  // %clock, and the stamp on logged stores and messages
  uint32_t id = 0;     // %smid
  // Where global stores and atomics go. Null applies them at once.
  StoreLog* log = nullptr;
  TextureAccess texture;
  std::vector<Message> messages;  // a Warning has the same text from every SM that gives it, or is an overrun
  std::vector<uint64_t> overrun_ops{};  // the grid and pc of the latest that have been warned of
  UndoLog* undo = nullptr;       // without a `log`: told of each global store and atomic before it happens
  Claimant* claimant = nullptr;  // likewise, and of each global load
};

}  // namespace fermisim::isa
