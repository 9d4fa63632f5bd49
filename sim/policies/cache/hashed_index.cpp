// A hash of all the address's bits, so that no stride favours a set.
#include "sim/cache/replacement.h"
#include "sim/cache/set_hashes.h"

namespace fermisim::sim {
namespace {

class HashedIndex final : public SetIndex {
 public:
  explicit HashedIndex(const Setup& setup) : sets_(setup.sets) {}
  uint32_t set_of(Line line) const override { return hashed_set(line, sets_); }

 private:
  Divisor sets_;
};

const Register<SetIndex, HashedIndex> kRegistered{"hashed"};

}  // namespace
}  // namespace fermisim::sim
