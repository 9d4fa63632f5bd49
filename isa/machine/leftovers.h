// A thread starts with what the block before it left in its registers. This finds where that could matter.
#pragma once

#include <bitset>
#include <vector>

#include "isa/machine/op.h"

namespace fermisim::isa {

struct RegisterSet {
  bool operator==(const RegisterSet&) const = default;

  std::bitset<256> registers;
  std::bitset<kPredicates + 1> predicates;
};

// All that a thread may read before it has written them, and perhaps some more.
RegisterSet read_before_written(const std::vector<Op>& code);

}  // namespace fermisim::isa
