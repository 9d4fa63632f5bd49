// Asks an AddressMapping where a line lives, and checks the answer. The default mapping runs without a call.
#pragma once

#include "sim/partition/address_mapping.h"

namespace fermisim::sim {

// Interleaving in which the upper address bits choose where each round starts, so that no stride camps on a
// partition or a bank. Fermi is known to hash; its function is not.
struct HashedSkew {
  uint32_t operator()(uint32_t round) const { return scramble(round); }
};
using HashedInterleaving = Interleaving<HashedSkew>;

class AddressDecoder {
 public:
  AddressDecoder(const config::Config& config, const AddressMapping& mapping);

  [[gnu::always_inline]] Location locate(Line line) const {
    return hashed_ != nullptr ? hashed_->locate(line) : ask_for_location(line);
  }
  [[gnu::always_inline]] BankRow bank_row(Line local) const {
    return hashed_ != nullptr ? hashed_->bank_row(local) : ask_for_bank_row(local);
  }

 private:
  Location ask_for_location(Line line) const;
  BankRow ask_for_bank_row(Line local) const;

  const HashedInterleaving* hashed_;  // null for any other mapping
  const AddressMapping& mapping_;
  uint32_t partitions_;
  uint32_t banks_;
  PolicyName name_;
};

}  // namespace fermisim::sim
