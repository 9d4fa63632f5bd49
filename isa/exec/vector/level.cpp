// This level's entry points, and its functions that are not inlined.
#include "isa/exec/vector/floats.h"
#include "isa/exec/vector/transfer.h"
#include "isa/exec/vector_code.h"

namespace fermisim::isa::FERMISIM_VECTOR_LEVEL {
namespace {

Handler select_handler(const Op& op) {
  switch (op.opcode) {
    case Opcode::Setp:
    case Opcode::Psetp:
    case Opcode::Vote:
      return select_predicate(op);
    case Opcode::Cvt:
      return select_conversion(op);
    case Opcode::Ld:
    case Opcode::St:
    case Opcode::Atom:
    case Opcode::Prefetch:
      return select_memory(op);
    default:
      const Handler handler = select_float(op);
      return handler != nullptr ? handler : select_integer(op);
  }
}

void summarize_in_place(Access& access) { summarize(access, access.address, access.lanes, access.bytes); }

LaneMask matching(const Row& row, uint32_t value, uint32_t mask) {
  return lanes_where([&](size_t i) { return ((row.lane[i] ^ value) & mask) == 0; });
}

LaneMask like_previous(const Row& row, uint32_t mask) {
  LaneMask lanes = 0;
  for (unsigned i = 0; i < kParts; ++i) {
    const Part previous = shifted_up(part(row, i), part(row, i == 0 ? 0 : i - 1));
    lanes |= equal_lanes((part(row, i) ^ previous) & mask, Part{}) << i * kPartLanes;
  }
  return lanes & ~LaneMask{1};
}

// Calls move(host address, the lane's word, its size) for each word of each lane.
template <typename Data, typename Move>
void for_each_word(const DeviceMemory& memory, const Access& access, Data& data, Move move) {
  for_each_lane(access.lanes, [&](unsigned i) {
    for (unsigned w = 0; w < words_in(access.bytes); ++w) {
      move(memory.host(access.address.lane[i]) + 4 * w, data[w].lane[i], std::min<size_t>(access.bytes, 4));
    }
  });
}

}  // namespace

void read_device(const DeviceMemory& memory, const Access& access, LaneData& data) {
  const DeviceMemory::Page& page = memory.page(access.low);
  if (ends_by(access, access.bytes, page.readable_end)) {
    const uint32_t origin = access.low & ~3u;
    return read_linear(page.host(origin), origin, access, access.bytes, data);
  }
  data = {};
  for_each_word(memory, access, data,
                [](const std::byte* host, uint32_t& word, size_t size) { std::memcpy(&word, host, size); });
}

void write_device(const DeviceMemory& memory, const Access& access, const LaneData& data) {
  const DeviceMemory::Page& page = memory.page(access.low);
  if (ends_by(access, access.bytes, page.readable_end)) {
    return write_linear(page.host(access.low), access.low, access, access.bytes, data);
  }
  for_each_word(memory, access, data,
                [](std::byte* host, const uint32_t& word, size_t size) { std::memcpy(host, &word, size); });
}

Outcome run_rounded(const Op& op, Warp& warp, LaneMask lanes, Handler handler) {
  const auto mode = static_cast<unsigned>(op.rounding);
#ifdef __AVX2__
  // Only the vector unit's mode, since these levels call no library function.
  constexpr unsigned kModes[] = {_MM_ROUND_NEAREST, _MM_ROUND_TOWARD_ZERO, _MM_ROUND_DOWN, _MM_ROUND_UP};
  const unsigned saved = _mm_getcsr();
  _mm_setcsr(saved | kModes[mode]);
  handler(op, warp, lanes);
  _mm_setcsr(saved);
#else
  constexpr int kModes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(kModes[mode]);
  handler(op, warp, lanes);
  std::fesetround(FE_TONEAREST);
#endif
  return Outcome::Done;
}

const VectorCode kCode{select_handler, summarize_in_place, read_device,
                       write_device,   matching,           like_previous};

}  // namespace fermisim::isa::FERMISIM_VECTOR_LEVEL
