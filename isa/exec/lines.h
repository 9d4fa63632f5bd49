// The 128-byte lines of memory that an access touches, for those who follow a functional run.
#pragma once

#include "isa/exec/sm_context.h"
#include "isa/exec/vector_code.h"

namespace fermisim::isa {

inline constexpr unsigned kLineShift = 7;

// Calls visit(line) for each. One may come again if lanes of another lie between its own.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_line(const Access& access, Visit visit) {
  const uint32_t first = access.low >> kLineShift, last = access.high >> kLineShift;
  if (last - first <= 1 || access.contiguous) {
    for (uint32_t line = first; line <= last; ++line) visit(line);
    return;
  }
  const LaneMask same_as_previous = vector_code().like_previous(access.address, ~0u << kLineShift);
  // A lane that takes no part has the address of one that does.
  const LaneMask starts = access.lanes & ~(same_as_previous & access.lanes << 1);
  for (LaneMask rest = starts; rest != 0; rest &= rest - 1)
    visit(access.address_of(std::countr_zero(rest)) >> kLineShift);
}

}  // namespace fermisim::isa
