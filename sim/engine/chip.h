// The SMs and the memory partitions, and the crossbar between them. This is the state that lasts from one run
// to the next.
//
// An SM affects another only through the crossbar, and no reply comes sooner than l2.latency. So within a
// window of that length every SM runs alone, in any order or at once. Then their stores are applied, and the
// partitions catch up. An Interconnect other than the default runs between the two, and shortens the window.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sim/network/network.h"
#include "sim/network/reply_switch.h"
#include "sim/partition/partition.h"
#include "sim/sm/sm.h"

namespace fermisim::sim {

class HostLink;
class Workers;

// Ticks at which the chip stands still to be looked at. Within a window the SMs come to each of them first,
// and later the partitions do. The window stays what it was, so no result changes.
class Pauses {
 public:
  enum class Side : uint8_t { Sms, Partitions };

  virtual ~Pauses() = default;
  virtual Cycle next(Side side) const = 0;
  virtual void reached(Side side, Cycle tick) = 0;
};

class Chip {
 public:
  explicit Chip(const config::Config& config);
  ~Chip();
  void begin_run(std::span<Observer* const> observers, bool watched);
  // For listeners that have come since begin_run(). No block may be resident.
  void connect(std::span<Observer* const> observers, bool watched);
  void end_kernel(uint32_t kernel);

  void set_memory(const isa::DeviceMemory* memory);

  // The GPU, with the split of the on-chip memory that the SMs have now.
  const config::Config& config() const { return split_is_exchanged_ ? *exchanged_ : config_; }
  bool split_is_exchanged() const { return split_is_exchanged_; }
  // While no kernel runs. The L1s start anew, and so do their policies.
  void exchange_split();

  Cycle now() const { return now_; }
  Cycle next_event() const;
  // Skips to the next event, and runs a window from there. Both arguments may be null.
  Window run_window(Workers* workers, Pauses* pauses = nullptr);
  // Whether the partitions count by instruction: see KernelOnPartition::by_op.
  void count_by_op(bool wanted) { counts_by_op_ = wanted; }
  // Null, or a log that is to keep what stores and atomics overwrite.
  void keep_overwritten(isa::UndoLog* undo) { undo_ = undo; }

  std::span<const std::unique_ptr<Sm>> sms() const { return sms_; }
  size_t partition_count() const { return partitions_.size(); }
  const OpTimer& op_timer() const { return op_timer_; }
  Site& site() { return site_; }
  // Whether any policy listens to single instructions.
  bool watches_instructions();
  // Moves what the policies have counted into `counters`.
  void harvest_tallies(Figures<uint64_t>& counters);
  // Calls visit(tally) for each count that the chip's policies keep.
  void for_each_tally(const std::function<void(Tally&)>& visit);
  // A kernel's code keeps its place from launch to launch, so that it stays in the caches.
  Line place_code(const isa::Kernel& kernel);

  // Between runs.
  void warm_l2(Line line, SectorMask read, WordMask written);
  void warm_l2(const isa::Op& op, const isa::Access& access);  // of global memory
  void invalidate_l2(uint32_t address, uint64_t bytes);

 private:
  PolicySetup setup_at(Site& site) { return {config_, site_.tallies(), &site}; }
  void post(const Request& request);
  void run_memory(Window window, Workers* workers);
  void run_partitions(Window window, Workers* workers);
  void run_network_and_partitions(Window window, Workers* workers);
  void switch_replies(Window window);

  const config::Config& config_;
  std::optional<config::Config> exchanged_;  // made when first needed
  bool split_is_exchanged_ = false;
  std::deque<Tally> l1_tallies_;  // of the policies that the latest exchange made
  Site site_;
  std::unique_ptr<AddressMapping> mapping_;
  AddressDecoder addresses_;
  std::vector<std::unique_ptr<Sm>> sms_;
  std::vector<std::unique_ptr<Partition>> partitions_;
  std::unique_ptr<Network> network_;  // null for the crossbar, which the SMs' ports model by themselves
  std::unique_ptr<ReplySwitch> reply_switch_;  // null unless replies contend there
  std::unique_ptr<HostLink> host_link_;        // null while no host memory is mapped
  const isa::DeviceMemory* memory_ = nullptr;
  std::vector<isa::StoreLog*> logs_;
  OpTimer op_timer_;
  Cycle window_;
  bool has_l1_;
  LineSize l1_line_;
  bool observed_ = false;
  bool counts_by_op_ = false;
  isa::UndoLog* undo_ = nullptr;
  Cycle now_ = 0;
  std::map<std::pair<std::string, size_t>, Line> code_;  // by name and length
  Line code_lines_used_ = 0;
  Coalescer coalescer_;
};

}  // namespace fermisim::sim
