// Keeps what a functional run overwrites in device memory, so that the launch can be run again.
#pragma once

#include <vector>

#include "isa/exec/device_memory.h"
#include "isa/exec/lines.h"

namespace fermisim::isa {

class UndoLog {
 public:
  UndoLog() = default;
  // For a caller that will not let it grow far beyond so many lines.
  explicit UndoLog(size_t expected_lines) : expected_lines_(expected_lines) {}

  // Before a store or an atomic.
  void keep(const DeviceMemory& memory, const Access& access);
  // Puts the kept bytes back into memory, and keeps those that were there. So a second call undoes the first.
  void exchange();
  // The same, but the kept bytes stay as they are.
  void restore() const;
  void clear();
  std::vector<uint32_t> kept_lines() const;
  size_t size() const { return kept_.size(); }  // in lines

 private:
  static constexpr uint32_t kLineBytes = 1 << kLineShift;

  struct Kept {
    Kept(std::byte* at, uint32_t of_line, uint32_t bytes_there)
        : place(at), line(of_line), size(bytes_there) {}

    std::byte* place;
    uint32_t line;
    uint32_t size;  // less than a line at a buffer's end
    std::array<std::byte, kLineBytes> bytes;
  };

  HostPages is_kept_{(uint64_t{1} << 32) / kLineBytes / 8};  // a bit for each line
  std::vector<Kept> kept_;
  size_t expected_lines_ = ~size_t{0};
};

}  // namespace fermisim::isa
