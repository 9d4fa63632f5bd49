// The default mapping, which spreads every stride over the partitions and banks.
#include "sim/partition/address_decoder.h"

namespace fermisim::sim {
namespace {

const Register<AddressMapping, HashedInterleaving> kRegistered{"hashed"};

}  // namespace
}  // namespace fermisim::sim
