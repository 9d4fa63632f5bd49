// Runs a launch for its results and instruction counts, without timing.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "isa/exec/block.h"
#include "isa/exec/launch.h"
#include "isa/exec/sm_context.h"

namespace fermisim::isa {

class GridSplitter;
struct Survey;

// In warp instructions.
inline constexpr uint64_t kProgressInterval = 1 << 20;

// Follows what a launch asks of memory.
class FunctionalWatcher {
 public:
  virtual ~FunctionalWatcher() = default;

  // The op at `pc` is about to execute, perhaps with no lane.
  virtual void reached(uint32_t pc) = 0;
  // `block` and `warp` count from 0, in the grid and in that block.
  virtual void accessed(const Op& op, const Access& access, uint64_t block, uint32_t warp) = 0;
  virtual void sampled(const TextureAccess& access) = 0;
};

struct FunctionalOptions {
  Placement placement;
  uint32_t blocks_per_sm = 8;       // resident blocks take turns, so they may wait for each other
  uint64_t instruction_budget = 0;  // stops cleanly after this many warp instructions; 0 is no limit
  // Fails a kernel that would take longer even if every SM issued an instruction each cycle; 0 is no limit.
  uint64_t max_cycles = 0;
  bool check_races = false;  // a race fails the launch, once it has run to its end
  const std::atomic<bool>* interrupt = nullptr;
  // Called now and then.
  std::function<void(uint64_t blocks_done, uint64_t blocks)> progress;
  // Called at most once, with a note on a kernel that finishes no block.
  std::function<void(const std::string&)> on_stall;
  // Called after each load, store or atomic whose lanes all address global memory.
  std::function<void(const Op&, const Access&)> on_global_access;
  FunctionalWatcher* watcher = nullptr;
  Survey* survey = nullptr;  // not together with any of the three that watch each instruction
  UndoLog* undo = nullptr;
  // Lets a long launch use more host threads, with the same result. Not used if anything follows the run.
  GridSplitter* splitter = nullptr;
};

struct FunctionalResult {
  enum class Ending : uint8_t {
    Finished,
    Stopped,  // by the budget or the interrupt
    Failed,   // see `diagnosis`
  };
  Ending ending = Ending::Finished;
  std::string diagnosis;
  bool livelock = false;
  std::vector<Message> messages;
  uint64_t warp_instructions = 0;    // every op executed, even with no lane passing its guard
  uint64_t thread_instructions = 0;  // the lanes that passed
};

FunctionalResult run_functional(const Launch& launch, const FunctionalOptions& options = {});

}  // namespace fermisim::isa
