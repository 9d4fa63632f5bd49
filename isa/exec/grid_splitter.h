// Runs the rest of a functional launch on several host threads, where that gives just what one thread would.
// It cuts the grid into parts of consecutive blocks and runs them at once, on trust. If they turn out to
// depend on each other, or anything is to be reported, their writes are undone, and the caller goes on alone.
#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "isa/exec/functional.h"
#include "isa/exec/interpreter.h"
#include "isa/exec/line_claims.h"
#include "isa/exec/undo_log.h"

namespace fermisim::isa {

// Where a run on one thread has come to. It has had only one block resident at a time.
struct RestOfLaunch {
  const Interpreter& interpreter;
  const FunctionalOptions& options;
  const Block& block;  // the latest that was started, which may not have finished
  const SmContext& sm;
  uint64_t executed = 0;  // warp instructions so far
  uint64_t allowed = 0;   // the rest must take fewer than so many
  std::chrono::steady_clock::time_point began;
};

// Lasts from launch to launch, so that its memory is reused, and a kernel that failed or gained nothing is
// seldom tried again.
class GridSplitter {
 public:
  // A launch runs this long on one thread first, unless a block outlasts its turn. So a small one pays
  // nothing.
  static constexpr uint64_t kInstructionsBefore = 30'000;

  // `threads` includes the caller. Each is used only if there are so many warp instructions for it: starting
  // it, and moving data to its core's cache, take as long as a great many. A launch that writes more than
  // about `most_lines`, which is 64 MiB, is left to one thread, as a copy of each line must be kept.
  explicit GridSplitter(unsigned threads, uint64_t least_for_thread = 400'000, size_t most_lines = 1 << 19)
      : threads_(threads), least_for_thread_(least_for_thread), most_lines_(most_lines) {}

  // What the rest executed, if it has finished. Otherwise nothing has changed.
  std::optional<InstructionCounts> finish(const RestOfLaunch& rest);

  unsigned threads() const { return threads_; }
  uint64_t launches_finished() const { return launches_finished_; }

 private:
  struct Record {
    unsigned failures = 0;  // in a row
    uint64_t launches_to_skip = 0;
  };

  unsigned threads_;
  uint64_t least_for_thread_;
  size_t most_lines_;
  LineClaims claims_;
  std::deque<UndoLog> undo_;               // for each thread
  std::map<std::string, Record> records_;  // by the kernel's name
  uint64_t launches_finished_ = 0;
};

}  // namespace fermisim::isa
