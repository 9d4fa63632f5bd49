// First ready, then first come: it finishes the row in hand, and then takes the request that can go soonest.
// As the default, it lives beside the channel, which runs it without a call.
#include "sim/partition/first_ready.h"

namespace fermisim::sim {
namespace {

const Register<DramScheduler, FirstReady> kRegistered{kDefaultDramScheduler};

}  // namespace
}  // namespace fermisim::sim
