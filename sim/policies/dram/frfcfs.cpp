// First ready, then first come, which is the default.
#include "sim/partition/first_ready.h"

namespace fermisim::sim {
namespace {

const Register<DramScheduler, FirstReady> kRegistered{kDefaultDramScheduler};

}  // namespace
}  // namespace fermisim::sim
