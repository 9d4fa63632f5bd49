// Loads, stores and atomics. A few vector comparisons clear the whole warp; only when they fail are the lanes
// checked one by one, to find the fault if there is one.
#include "isa/exec/address_check.h"
#include "isa/exec/atomic.h"
#include "isa/exec/block.h"
#include "isa/exec/global_access.h"
#include "isa/exec/line_claims.h"
#include "isa/exec/overrun.h"
#include "isa/exec/store_log.h"
#include "isa/exec/vector/lanewise.h"
#include "isa/exec/vector/transfer.h"
#include "isa/machine/address_map.h"

namespace fermisim::isa::FERMISIM_VECTOR_LEVEL {
namespace {

// In place of a width in bytes, for a handler that takes it from the op. Only the commonest widths have their
// own.
constexpr unsigned kAnyWidth = 0;

template <unsigned kWidth>
FERMISIM_INLINE unsigned bytes_of(const Op& op) {
  return kWidth == kAnyWidth ? op.bytes : kWidth;
}

// The low words of the addresses, less `window`.
FERMISIM_INLINE Row addresses(const Op& op, const Warp& warp, uint32_t window) {
  const Row& base = warp.source(op.src[0]);
  Row address;
  for (unsigned i = 0; i < kParts; ++i) part(address, i) = part(base, i) + (op.offset - window);
  return address;
}

FERMISIM_INLINE bool has_high_bits(const Op& op, const Warp& warp, LaneMask lanes) {
  if (!op.has(kWideAddress)) return false;
  const Row& high = warp.source(op.src[1]);
  Part bits{};
  for (unsigned i = 0; i < kParts; ++i) bits |= blend(lanes, i, part(high, i), Part{});
  return any(bits);
}

struct Located {
  bool together;    // the lanes are close together in one piece of memory
  LaneMask strays;  // out of bounds, but no fault
};

// Completes a summarized access with its space. Whether it lies in one piece of memory that allows it.
template <Space kSpace>
FERMISIM_INLINE bool place(const Op& op, const Block& block, Access& access, unsigned bytes, bool writes) {
  uint32_t end = 0;
  if constexpr (kSpace == Space::Global) {
    const DeviceMemory::Page& page = block.memory().page(access.low);
    end = writes ? page.writable_end : page.readable_end;
  } else if constexpr (kSpace == Space::Shared) {
    end = block.shared().size();
  } else if constexpr (kSpace == Space::Local) {
    end = block.local_bytes();
  } else {
    end = writes ? 0 : block.grid().parameters().size();
  }
  const bool together = ends_by(access, bytes, end);
  access.space = kSpace == Space::Global && op.space == Space::Constant ? Space::Constant : kSpace;
  return together;
}

// Fills in SmContext::access, or throws Fault.
template <Space kSpace>
FERMISIM_INLINE Located locate(const Op& op, const Warp& warp, LaneMask lanes, uint32_t window,
                               unsigned bytes, bool writes) {
  Access& access = warp.sm->access;
  const bool aligned = summarize(access, addresses(op, warp, window), lanes, bytes);
  const bool together = place<kSpace>(op, *warp.block, access, bytes, writes);
  if (!together || !aligned || has_high_bits(op, warp, lanes)) [[unlikely]]
    return {together, check_each_lane(op, warp, lanes)};
  return {true, 0};
}

// Where each lane's private address lies among the warp's interleaved rows.
FERMISIM_INLINE Row private_offsets(const Access& access) {
  Row offsets;
  for (unsigned i = 0; i < kParts; ++i) {
    const Part address = part(access.address, i);
    part(offsets, i) = (address & ~3u) * kWarpSize + part(kLaneNumbers, i) * 4 + (address & 3);
  }
  return offsets;
}

FERMISIM_INLINE std::byte* private_memory(const Warp& warp) {
  return reinterpret_cast<std::byte*>(warp.block->local(warp));
}

// The next warp of the block mostly carries on this one's pattern, and the host cannot foresee that.
FERMISIM_INLINE void prefetch_for_next_warp(const DeviceMemory& memory, const Access& access) {
  const DeviceMemory::Page& page = memory.page(access.low);
  const uint32_t half = part(access.address, kParts / 2)[0];
  const uint32_t step = half - part(access.address, 0)[0];
  __builtin_prefetch(page.host(half + step));
  __builtin_prefetch(page.host(half + 2 * step));
}

// Field by field, so that `from` need never be in memory.
FERMISIM_INLINE void copy_access(const Access& from, Access& to) {
  assign(to.address, from.address);
  to.lanes = from.lanes;
  to.low = from.low;
  to.high = from.high;
  to.bytes = from.bytes;
  to.contiguous = from.contiguous;
  to.space = from.space;
}

FERMISIM_INLINE void write_loaded(const Op& op, Warp& warp, LaneMask lanes, unsigned bytes, LaneData& data) {
  if (bytes < 4 && is_signed(op.type)) {
    const uint32_t sign = 1u << (8 * bytes - 1);
    for (unsigned i = 0; i < kParts; ++i) part(data[0], i) = (part(data[0], i) ^ sign) - sign;
  }
  for (unsigned w = 0; w < words_in(bytes); ++w) {
    if (w < op.dst_count) assign(warp.destination(op.dst[w]), data[w], lanes);
  }
}

FERMISIM_INLINE void read_data(const Op& op, const Warp& warp, unsigned words, LaneData& data) {
  for (unsigned w = 0; w < words; ++w) assign(data[w], warp.source(op.src[address_slots(op) + w]));
}

// Each kind of access, in one space. `window` is where that space starts among the op's addresses.
template <unsigned kWidth>
struct Load {
  template <Space kSpace>
  static Outcome in(const Op& op, Warp& warp, LaneMask lanes, uint32_t window) {
    const unsigned bytes = bytes_of<kWidth>(op);
    const auto [together, strays] = locate<kSpace>(op, warp, lanes, window, bytes, false);
    if (strays != 0) return run_with_strays(op, warp, strays);
    const Access& access = warp.sm->access;
    const Block& block = *warp.block;
    LaneData data;
    if constexpr (kSpace == Space::Global) {
      if (warp.sm->claimant != nullptr) warp.sm->claimant->read(access);
      prefetch_for_next_warp(block.memory(), access);
      if (kWidth != kAnyWidth && together) {
        read_linear(block.memory().host(access.low), access.low, access, bytes, data);
      } else {
        read_device(block.memory(), access, data);
      }
      const StoreLog* log = warp.sm->log;
      if (log != nullptr && !log->overlay(access, data)) return Outcome::Retry;
    } else if constexpr (kSpace == Space::Local) {
      read_scattered(private_memory(warp), private_offsets(access), bytes, sizeof(Row), data);
    } else {
      const std::byte* base =
          kSpace == Space::Shared ? block.shared().data() : block.grid().parameters().data();
      read_linear(base, 0, access, bytes, data);
    }
    write_loaded(op, warp, lanes, bytes, data);
    return Outcome::Done;
  }
};

template <unsigned kWidth>
struct Store {
  template <Space kSpace>
  static Outcome in(const Op& op, Warp& warp, LaneMask lanes, uint32_t window) {
    const unsigned bytes = bytes_of<kWidth>(op);
    if (const LaneMask strays = locate<kSpace>(op, warp, lanes, window, bytes, true).strays; strays != 0)
      return run_with_strays(op, warp, strays);
    const SmContext& sm = *warp.sm;
    const Block& block = *warp.block;
    if (kSpace == Space::Global && sm.log != nullptr) {
      StoreLog::Entry& entry = sm.log->append(block.memory(), sm.access, sm.clock);
      assign(entry.access.address, sm.access.address);
      read_data(op, warp, words_in(bytes), entry.data);
      __builtin_prefetch(block.memory().host(sm.access.low), 1);  // for the commit
      __builtin_prefetch(block.memory().host(sm.access.high), 1);
      return Outcome::Done;
    }
    LaneData data;
    read_data(op, warp, words_in(bytes), data);
    if constexpr (kSpace == Space::Global) {
      announce_write(sm, block.memory());
      write_device(block.memory(), sm.access, data);
    } else if constexpr (kSpace == Space::Shared) {
      write_linear(block.shared().data(), 0, sm.access, bytes, data);
    } else if constexpr (kSpace == Space::Local) {
      write_scattered(private_memory(warp), private_offsets(sm.access), lanes, bytes, sizeof(Row), data);
    }
    return Outcome::Done;
  }
};

struct Atomic {
  template <Space kSpace>
  static Outcome in(const Op& op, Warp& warp, LaneMask lanes, uint32_t window) {
    if constexpr (kSpace == Space::Local || kSpace == Space::Param) {
      check_each_lane(op, warp, lanes);  // which refuses atomics there
    } else {
      if (const LaneMask strays = locate<kSpace>(op, warp, lanes, window, op.bytes, true).strays; strays != 0)
        return run_with_strays(op, warp, strays);
      const SmContext& sm = *warp.sm;
      const unsigned words = op.src_count - address_slots(op);
      if (kSpace == Space::Global && sm.log != nullptr) {
        StoreLog::Entry& entry = sm.log->append(warp.block->memory(), sm.access, sm.clock);
        entry.atomic = &op;
        entry.warp = &warp;
        assign(entry.access.address, sm.access.address);
        read_data(op, warp, words, entry.data);
      } else {
        LaneData operands;
        read_data(op, warp, words, operands);
        if (kSpace == Space::Global) announce_write(sm, warp.block->memory());
        if (kSpace == Space::Global) apply_global_atomic(op, warp, warp.block->memory(), sm.access, operands);
        if (kSpace == Space::Shared) apply_shared_atomic(op, warp, sm.access, operands);
      }
    }
    return Outcome::Done;
  }
};

template <typename Kind, Space kSpace>
[[gnu::noinline]] Outcome in_space(const Op& op, Warp& warp, LaneMask lanes) {
  return lanes == 0 ? Outcome::Done : Kind::template in<kSpace>(op, warp, lanes, 0);
}

// Most loads are of shared or global memory, in order and in bounds. Those need no call, so their rows stay
// in the host's registers. Any other starts again in Load.
template <unsigned kWidth, Space kSpace>
FERMISIM_INLINE Outcome try_ordered_load(const Op& op, Warp& warp, LaneMask lanes) {
  constexpr Handler kGeneral = in_space<Load<kWidth == 4 ? 4 : kAnyWidth>, kSpace>;
  SmContext& sm = *warp.sm;
  const Block& block = *warp.block;
  Access access;
  if (!summarize_ordered<kWidth>(access, warp.source(op.src[0]), op.offset, lanes) ||
      !place<kSpace>(op, block, access, kWidth, false) || has_high_bits(op, warp, lanes)) [[unlikely]]
    return kGeneral(op, warp, lanes);
  LaneData data;
  if constexpr (kSpace == Space::Global) {
    if (sm.log != nullptr ? sm.log->may_overlap(access)
                          : sm.claimant != nullptr && sm.claimant->watches(access))
      return kGeneral(op, warp, lanes);
    prefetch_for_next_warp(block.memory(), access);
    const uint32_t origin = access.low & ~3u;
    read_linear(block.memory().host(origin), origin, access, kWidth, data);
  } else {
    read_linear(block.shared().data(), 0, access, kWidth, data);
  }
  copy_access(access, sm.access);
  write_loaded(op, warp, lanes, kWidth, data);
  return Outcome::Done;
}

template <unsigned kWidth, Space kSpace>
[[gnu::noinline]] Outcome load_some_ordered(const Op& op, Warp& warp, LaneMask lanes) {
  return lanes == 0 ? Outcome::Done : try_ordered_load<kWidth, kSpace>(op, warp, lanes);
}

template <unsigned kWidth, Space kSpace>
Outcome load_ordered(const Op& op, Warp& warp, LaneMask lanes) {
  if (lanes != kAllLanes) [[unlikely]]
    return load_some_ordered<kWidth, kSpace>(op, warp, lanes);
  return try_ordered_load<kWidth, kSpace>(op, warp, kAllLanes);
}

template <typename Kind>
Outcome in_any_space(const Op& op, Warp& warp, LaneMask lanes) {
  if (lanes == 0) return Outcome::Done;
  const Row address = addresses(op, warp, 0);
  const auto within = [&](uint32_t window) {
    return lanes & lanes_where([&](size_t i) { return address.lane[i] - window < kWindowBytes; });
  };
  const LaneMask shared = within(kSharedWindow);
  const LaneMask local = within(kLocalWindow);
  const LaneMask param = within(kParamWindow);
  const LaneMask global = lanes & ~(shared | local | param);
  // Global lanes go first, as only they can ask for a retry.
  if (global != 0 && Kind::template in<Space::Global>(op, warp, global, 0) == Outcome::Retry)
    return Outcome::Retry;
  if (shared != 0) Kind::template in<Space::Shared>(op, warp, shared, kSharedWindow);
  if (local != 0) Kind::template in<Space::Local>(op, warp, local, kLocalWindow);
  if (param != 0) Kind::template in<Space::Param>(op, warp, param, kParamWindow);
  if (Access& access = warp.sm->access; access.lanes != lanes) {
    summarize(access, address, lanes, op.bytes);
    access.space = Space::Generic;
  }
  return Outcome::Done;
}

// Leaves the lanes that address a buffer in SmContext::access, which may be none.
Outcome prefetch(const Op& op, Warp& warp, LaneMask lanes) {
  Row address = addresses(op, warp, 0);
  LaneMask valid = 0;
  if (op.space == Space::Global || op.space == Space::Generic) {
    for_each_lane(lanes, [&](unsigned i) {
      if (address.lane[i] < warp.block->memory().page(address.lane[i]).readable_end) valid |= 1u << i;
    });
  }
  Access& access = warp.sm->access;
  access.lanes = 0;
  access.space = Space::Global;
  if (valid != 0) summarize(access, address, valid, 1);
  return Outcome::Done;
}

template <typename Word, typename Any>
Handler select_space(const Op& op) {
  const bool word = op.bytes == 4;
  switch (op.space) {
    case Space::Global:
    case Space::Constant:
      return word ? in_space<Word, Space::Global> : in_space<Any, Space::Global>;
    case Space::Shared:
      return word ? in_space<Word, Space::Shared> : in_space<Any, Space::Shared>;
    case Space::Local:
      return word ? in_space<Word, Space::Local> : in_space<Any, Space::Local>;
    case Space::Param:
      return in_space<Any, Space::Param>;
    case Space::Generic:
      return in_any_space<Any>;
  }
  return nullptr;
}

template <Space kSpace>
Handler select_ordered_load(const Op& op) {
  switch (op.bytes) {
    case 1:
      return load_ordered<1, kSpace>;
    case 4:
      return load_ordered<4, kSpace>;
    case 8:
      return load_ordered<8, kSpace>;
    case 16:
      return load_ordered<16, kSpace>;
    default:
      return in_space<Load<kAnyWidth>, kSpace>;
  }
}

}  // namespace

Handler select_memory(const Op& op) {
  if (op.opcode == Opcode::Ld) {
    if (op.space == Space::Shared) return select_ordered_load<Space::Shared>(op);
    if (op.space == Space::Global || op.space == Space::Constant)
      return select_ordered_load<Space::Global>(op);
    return select_space<Load<4>, Load<kAnyWidth>>(op);
  }
  if (op.opcode == Opcode::St) return select_space<Store<4>, Store<kAnyWidth>>(op);
  return op.opcode == Opcode::Atom ? select_space<Atomic, Atomic>(op) : prefetch;
}

}  // namespace fermisim::isa::FERMISIM_VECTOR_LEVEL
