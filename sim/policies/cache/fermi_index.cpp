// The L1's hash as measured on a GTX 470. That yields only six bits, so in a larger cache a column of a
// matrix would still find only 64 sets. Such a cache takes a wider hash.
// For the chip's own sizes, TagArray calls fermi_hash() itself.
#include <array>

#include "sim/cache/replacement.h"
#include "sim/cache/set_hashes.h"

namespace fermisim::sim {
namespace {

// Here a number stands for a polynomial modulo 2, a bit for each coefficient.
uint32_t remainder_of(uint32_t number, uint32_t divisor) {
  while (std::bit_width(number) >= std::bit_width(divisor))
    number ^= divisor << (std::bit_width(number) - std::bit_width(divisor));
  return number;
}

bool is_irreducible(uint32_t polynomial) {
  for (uint32_t divisor = 2; 2 * std::bit_width(divisor) <= std::bit_width(polynomial) + 1; ++divisor) {
    if (remainder_of(polynomial, divisor) == 0) return false;
  }
  return true;
}

// For a power of two of sets: the remainder by an irreducible polynomial. Like the chip's hash it is a tree
// of exclusive-ors, and it spreads every stride that is a power of two evenly over all sets.
class PolynomialIndex final : public SetIndex {
 public:
  explicit PolynomialIndex(uint32_t sets) {
    uint32_t polynomial = sets + 1;
    while (!is_irreducible(polynomial)) polynomial += 2;
    for (unsigned byte = 0; byte < by_byte_.size(); ++byte) {
      for (uint32_t value = 0; value < 256; ++value)
        by_byte_[byte][value] = remainder_of(value << 8 * byte, polynomial);
    }
  }

  uint32_t set_of(Line line) const override {
    uint32_t set = 0;
    for (unsigned byte = 0; byte < by_byte_.size(); ++byte) set ^= by_byte_[byte][line >> 8 * byte & 0xff];
    return set;
  }

 private:
  std::array<std::array<uint32_t, 256>, sizeof(Line)> by_byte_{};  // the remainder of each byte of an address
};

class FermiIndex final : public SetIndex {
 public:
  explicit FermiIndex(const Setup& setup) : sets_(setup.sets) {
    if (setup.sets <= kMostSetsOnTheChip) return;
    wider_ = std::has_single_bit(setup.sets) ? std::make_unique<PolynomialIndex>(setup.sets)
                                             : create<SetIndex>("hashed", setup);
  }

  uint32_t set_of(Line line) const override {
    if (wider_) [[unlikely]] {
      return wider_->set_of(line);
    }
    return fermi_hash(line) % sets_;
  }

 private:
  Divisor sets_;
  std::unique_ptr<SetIndex> wider_;
};

const Register<SetIndex, FermiIndex> kRegistered{"fermi"};

}  // namespace
}  // namespace fermisim::sim
