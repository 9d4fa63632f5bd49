// Setting up grids and blocks.
#include "isa/exec/block.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <stdexcept>

#include "isa/exec/references.h"
#include "isa/exec/sm_context.h"

namespace fermisim::isa {
namespace {

uint32_t uniform_value(const Uniform& uniform, const Launch& launch, const Placement& placement) {
  switch (uniform.kind) {
    case Uniform::Kind::Immediate:
      return uniform.value;
    case Uniform::Kind::Parameter: {
      uint32_t word = 0;
      if (uniform.value < launch.parameters.size()) {
        std::memcpy(&word, &launch.parameters[uniform.value],
                    std::min(sizeof word, launch.parameters.size() - uniform.value));
      }
      return word;
    }
    case Uniform::Kind::Variable:
      return launch.variable_addresses.at(uniform.value);
    case Uniform::Kind::BlockSize:
      return launch.block.at(uniform.value);
    case Uniform::Kind::GridSize:
      return launch.grid.at(uniform.value);
    case Uniform::Kind::EnvReg:
      return launch.env.at(uniform.value);
    case Uniform::Kind::SmCount:
      return placement.sm_count;
    case Uniform::Kind::WarpSlots:
      return placement.warp_slots;
    case Uniform::Kind::GridId:
      return placement.grid_id;
    case Uniform::Kind::Reference:
      return reference_word(launch, uniform.value);
  }
  return 0;
}

uint64_t next_serial() {
  static std::atomic<uint64_t> serial = 0;
  return ++serial;
}

}  // namespace

Grid::Grid(const Launch& launch, const Placement& placement)
    : launch_(&launch),
      placement_(placement),
      serial_(next_serial()),
      uniforms_(launch.kernel->uniforms.size()),
      parameters_(launch.parameters.size() + HostPages::kSlackBytes),
      thread_ids_(launch.warps_per_block()) {
  std::ranges::copy(launch.parameters, parameters_.begin());
  for (size_t i = 0; i < uniforms_.size(); ++i) {
    uniforms_[i].lane.fill(uniform_value(launch.kernel->uniforms[i], launch, placement));
  }
  for (uint32_t thread = 0; thread < launch.threads_per_block(); ++thread) {
    const std::array<uint32_t, 3> id = coordinates(thread, launch.block);
    for (unsigned d = 0; d < 3; ++d) thread_ids_[thread / kWarpSize][d].lane[thread % kWarpSize] = id[d];
  }
}

void Block::lay_out(const Grid& grid) {
  const Launch& launch = grid.launch();
  grid_ = &grid;
  grid_serial_ = grid.serial_;
  memory_ = launch.memory;
  threads_ = launch.threads_per_block();
  warned_ = false;
  warps_.resize(launch.warps_per_block());

  const size_t registers = std::max(launch.kernel->registers, 1u);
  const size_t register_rows = warps_.size() * registers;
  const size_t shared_rows = (launch.shared_bytes() + HostPages::kSlackBytes + sizeof(Row) - 1) / sizeof(Row);
  on_chip_.resize(register_rows + shared_rows);
  shared_ = {reinterpret_cast<std::byte*>(&on_chip_[register_rows]), launch.shared_bytes()};

  local_rows_ = (launch.kernel->local_bytes + 3) / 4;
  const size_t private_bytes = warps_.size() * local_rows_ * sizeof(Row);
  try {
    if (private_bytes > private_.size()) private_ = HostPages(private_bytes);
  } catch (const std::bad_alloc&) {
    throw std::runtime_error("kernel '" + launch.kernel->name + "': the host has no room for the " +
                             std::to_string(launch.kernel->local_bytes) +
                             " bytes of private memory of each resident work-item");
  }
  local_ = private_.as<Row>();

  for (uint32_t i = 0; i < warps_.size(); ++i) {
    // Nothing writes to the uniform file: a destination is always a register.
    warps_[i].files = {&on_chip_[i * registers], const_cast<Row*>(grid.uniforms_.data())};
    warps_[i].block = this;
    warps_[i].index = i;
    warps_[i].predicates[kTruePredicate] = kAllLanes;
  }
}

void Block::start(const Grid& grid, uint64_t index, SmContext& sm) {
  if (grid.serial_ != grid_serial_ || warps_[0].block != this) lay_out(grid);
  index_ = index;
  position_ = coordinates(index, grid.launch().grid);
  live_ = ~WarpMask{0} >> (64 - warps_.size());
  waiting_ = 0;
  released_ = 0;
  phase_ = 0;
  for (; barriers_in_use_ != 0; barriers_in_use_ &= barriers_in_use_ - 1) {
    barriers_[std::countr_zero(barriers_in_use_)] = {};
  }
  for (Warp& warp : warps_) {
    warp.active = kAllLanes;
    warp.pc = 0;
    warp.sm = &sm;
    warp.stack.clear();
  }
  warps_.back().active >>= warps_.size() * kWarpSize - threads_;
}

void Block::copy_from(const Block& other, SmContext& sm) {
  start(*other.grid_, other.index_, sm);
  std::ranges::copy(other.on_chip_, on_chip_.begin());
  std::copy_n(other.local_, warps_.size() * local_rows_, local_);
  live_ = other.live_;
  waiting_ = other.waiting_;
  phase_ = other.phase_;
  warned_ = other.warned_;
  barriers_in_use_ = other.barriers_in_use_;
  barriers_ = other.barriers_;
  for (Warp& warp : warps_) {
    const std::array<Row*, 2> files = warp.files;
    warp = other.warps_[warp.index];
    warp.files = files;
    warp.sm = &sm;
    warp.block = this;
  }
}

}  // namespace fermisim::isa
