#include "sim/partition/address_decoder.h"

namespace fermisim::sim {

AddressDecoder::AddressDecoder(const config::Config& config, const AddressMapping& mapping)
    : hashed_(dynamic_cast<const HashedInterleaving*>(&mapping)),
      mapping_(mapping),
      partitions_(static_cast<uint32_t>(config[config::kDramChannels])),
      banks_(static_cast<uint32_t>(config[config::kDramBanks])),
      name_(kAddressMapping.chosen(config)) {}

Location AddressDecoder::ask_for_location(Line line) const {
  const Location location = blaming(name_, [&] { return mapping_.locate(line); });
  if (location.partition >= partitions_) name_.refuse("chose a partition that the chip does not have");
  return location;
}

BankRow AddressDecoder::ask_for_bank_row(Line local) const {
  const BankRow place = blaming(name_, [&] { return mapping_.bank_row(local); });
  if (place.bank >= banks_) name_.refuse("chose a bank that the channel does not have");
  return place;
}

}  // namespace fermisim::sim
