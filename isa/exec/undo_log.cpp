#include "isa/exec/undo_log.h"

#include <algorithm>
#include <cstring>

namespace fermisim::isa {
namespace {

void copy_line(std::byte* to, const std::byte* from, size_t bytes) {
  // The first is many times quicker.
  if (bytes == 1 << kLineShift) {
    std::memcpy(to, from, 1 << kLineShift);
  } else {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace

void UndoLog::keep(const DeviceMemory& memory, const Access& access) {
  // It costs the host nothing until it is used, and growing would copy it.
  if (kept_.capacity() == 0) kept_.reserve(std::min<size_t>(memory.used() / kLineBytes, expected_lines_));
  for_each_line(access, [&](uint32_t line) {
    uint8_t& bits = is_kept_.as<uint8_t>()[line / 8];
    if ((bits >> line % 8 & 1) != 0) return;
    const uint32_t address = line * kLineBytes;
    const DeviceMemory::Page& page = memory.page(address);
    Kept& kept =
        kept_.emplace_back(page.host(address), line, std::min(page.writable_end - address, kLineBytes));
    copy_line(kept.bytes.data(), kept.place, kept.size);
    bits |= 1 << line % 8;
    __builtin_prefetch(kept.place + kLineBytes);  // for the next warp or block
    __builtin_prefetch(kept.place + kLineBytes + kLineBytes / 2);
  });
}

void UndoLog::exchange() {
  for (Kept& kept : kept_) {
    std::array<std::byte, kLineBytes> there;
    copy_line(there.data(), kept.place, kept.size);
    copy_line(kept.place, kept.bytes.data(), kept.size);
    copy_line(kept.bytes.data(), there.data(), kept.size);
  }
}

void UndoLog::restore() const {
  for (const Kept& kept : kept_) copy_line(kept.place, kept.bytes.data(), kept.size);
}

std::vector<uint32_t> UndoLog::kept_lines() const {
  std::vector<uint32_t> lines(kept_.size());
  std::ranges::transform(kept_, lines.begin(), &Kept::line);
  return lines;
}

void UndoLog::clear() {
  for (const Kept& kept : kept_) is_kept_.as<uint8_t>()[kept.line / 8] = 0;
  kept_.clear();
}

}  // namespace fermisim::isa
