// What a partition's transfers cost: bank groups, subchannels, write-backs by row, and ECC.
#include <random>

#include "tests/unit/sim/partition_rig.h"

namespace fermisim::sim {
namespace {

using enum Counter;
using enum RequestKind;
using Settings = std::vector<std::string>;

constexpr Line kRowLines = 32;
constexpr WordMask kFirstSector = 0xff;

// A cycle is a memory clock, and row n is in bank n.
PartitionRig plain_rig(Settings settings) {
  settings.insert(settings.begin(),
                  {"clocks.shader=924", "dram.mapping.policy=linear", "dram.trefi=0", "dram.tccd_long=2",
                   "dram.queue=64", "l2.size=64KiB", "l2.bytes_per_cycle=4096"});
  return PartitionRig(settings);
}

// The clocks between replies, when each of these rows has 31 lines read at once.
double clocks_a_read(const Settings& settings, const std::vector<Line>& rows, WordMask words = kAllWords) {
  PartitionRig rig = plain_rig(settings);
  for (Line line = 0; line < kRowLines - 1; ++line) {
    for (const Line row : rows) rig.send(0, row * kRowLines + line, Read, words);
  }
  const auto [first, last] = std::ranges::minmax(rig.run());
  return static_cast<double>(last - first) / (rig.sent - 1);
}

TEST(BankGroups, OneAloneFillsTwoThirdsOfTheBusAndTwoFillAll) {
  const Settings groups{"dram.tccd_long=3"};
  EXPECT_NEAR(clocks_a_read(groups, {0}), 6, 0.1);
  EXPECT_NEAR(clocks_a_read(groups, {0, 4}), 6, 0.1);
  EXPECT_NEAR(clocks_a_read(groups, {0, 1}), 4, 0.1);
  EXPECT_NEAR(clocks_a_read({}, {0}), 4, 0.1);
  EXPECT_NEAR(clocks_a_read({"dram.tccd=1"}, {0}), 4, 0.1);
}

TEST(Subchannels, TakeTwoSectorsOfOneRowInOneBurst) {
  EXPECT_NEAR(clocks_a_read({}, {0}, kFirstSector), 1, 0.1);
  EXPECT_NEAR(clocks_a_read({"dram.subchannels=1"}, {0}, kFirstSector), 2, 0.1);
}

TEST(FirstReady, TurnsTheBusAfterARun) {
  const auto turnarounds = [](const std::string& length) {
    PartitionRig rig = plain_rig({"l2.size=0", "dram.scheduler.frfcfs.run_length=" + length});
    for (Line line = 0; line < kRowLines; ++line) {
      rig.send(0, line);
      rig.send(0, kRowLines + line, Write);
    }
    rig.run();
    return rig.kernel.counters[DramTurnarounds];
  };
  EXPECT_EQ(turnarounds("0"), 1);
  EXPECT_EQ(turnarounds("8"), 64 / 8 - 1);
}

// A listener makes the channel keep one list, all of which the scheduler is shown.
TEST(FirstReady, ChoosesAmongStreamsAsAmongAllRequests) {
  struct Served final : Listener {
    void dram_served(const DramEvent& /*event*/) override { ++count; }
    int count = 0;
  };
  unsigned seed = 0;
  for (const char* setting : {"dram.queue=64", "dram.queue=5", "dram.scheduler.frfcfs.run_length=3",
                              "dram.scheduler.frfcfs.age_limit=100", "dram.tccd_long=2", "dram.ecc=true"}) {
    ++seed;
    const auto run = [&](Cycle listens_from) {
      PartitionRig rig({"dram.queue=64", "l2.size=4KiB", "l2.dirty_rows=4", setting});
      Served served;
      std::mt19937 random(seed);
      for (Cycle time = 0; time < 8000; time += random() % 12)
        rig.send(time, random() % 10 * 5 * kRowLines + random() % kRowLines,
                 random() % 3 == 0 ? Write : Read);
      rig.partition.begin_run(0, {});
      for (Cycle now = 0; rig.partition.next_event() < kNever; now += 100) {
        if (now == listens_from) {
          rig.setup.listen(served, {Topic::Dram});
          rig.partition.connect({});
        }
        rig.partition.run({now, now + 100});
      }
      Times times(rig.sent);
      for (const Reply& reply : rig.partition.replies()) times[reply.ticket] = reply.time;
      return std::pair(times, served.count);
    };
    const auto [times, all] = run(0);
    EXPECT_EQ(run(kNever).first, times) << setting;

    // The requests that are queued when a listener comes are kept.
    const auto [later_times, rest] = run(1000);
    EXPECT_EQ(std::ranges::count(later_times, 0), 0) << setting;
    EXPECT_GT(rest, 0);
    EXPECT_LT(rest, all);
  }
}

TEST(DirtyRows, AnEvictedLineTakesItsRowAlong) {
  const auto written = [](const std::string& rows) {
    PartitionRig rig = plain_rig({"l2.size=512", "l2.dirty_rows=" + rows});
    for (const Line line : {0U, 1U, 2U, kRowLines}) rig.send(0, line, Write);
    rig.send(100, 1000);
    rig.send(200, 2);
    rig.run();
    EXPECT_EQ(rig.kernel.counters[L2ReadHits], 4);
    return rig.kernel.counters[DramWriteBytes];
  };
  EXPECT_EQ(written("0"), 128);
  EXPECT_EQ(written("8"), 3 * 128);
}

// Eight rounds, each of which writes the next word of one sector in each of these rows.
Counters write_columns(Line rows, const std::string& setting) {
  PartitionRig rig = plain_rig({"l2.dirty_rows=4", setting});
  for (unsigned word = 0; word < 8; ++word) {
    for (Line row = 0; row < rows; ++row)
      rig.send(1000 * (word * rows + row), row * kRowLines, Write, 1U << word);
  }
  rig.run();
  return rig.kernel.counters;
}

TEST(DirtyRows, WritesMergeOnlyWhileTheTableHoldsTheirRows) {
  EXPECT_EQ(write_columns(4, "dram.ecc=false")[L2Writebacks], 0);
  EXPECT_EQ(write_columns(5, "dram.ecc=false")[L2Writebacks], 5 * 8 - 4);
  EXPECT_EQ(write_columns(5, "dram.ecc=false")[DramReadBytes], 0);
  EXPECT_EQ(write_columns(4, "dram.ecc=true")[L2PartialFills], 4);
  EXPECT_EQ(write_columns(5, "dram.ecc=true")[L2PartialFills], 5 * 8);
}

// The cycles between the answers to writes of part of a sector, which hit.
double cycles_a_partial_write(const Settings& settings, WordMask words = 1) {
  PartitionRig rig(settings);
  rig.partition.warm(0, 0, 0);
  for (int i = 0; i <= 300; ++i) rig.send(0, 0, Write, words);
  const Times times = rig.run();
  return static_cast<double>(times.back() - times.front()) / 300;
}

TEST(L2, APartialWriteTakesOneSectorsTimeUnlessEccOrAKeySaysMore) {
  const std::string sector_a_cycle = "l2.bytes_per_cycle=32";
  EXPECT_DOUBLE_EQ(cycles_a_partial_write({sector_a_cycle}), 1);
  EXPECT_DOUBLE_EQ(cycles_a_partial_write({sector_a_cycle, "dram.ecc=true"}), 2);
  EXPECT_DOUBLE_EQ(cycles_a_partial_write({sector_a_cycle, "dram.ecc=true"}, 0b11), 1);
  EXPECT_DOUBLE_EQ(cycles_a_partial_write({"l2.partial_write_interval=4"}), 4);
  EXPECT_DOUBLE_EQ(cycles_a_partial_write({"l2.request_interval=3"}), 3);
}

// Check bits over data, for 28 accesses that are so many lines and cycles apart.
double ecc_overhead(RequestKind kind, Line stride, WordMask words, Cycle interval = 0) {
  PartitionRig rig = plain_rig({"dram.ecc=true", "l2.size=0", "dram.trefi=3600"});
  for (Line i = 0; i < 28; ++i) rig.send(i * interval, i * stride, kind, words);
  rig.run();
  const Counters& counters = rig.kernel.counters;
  const auto check_bytes = static_cast<double>(counters[kind == Read ? DramEccReadBytes : DramEccWriteBytes]);
  return check_bytes / (counters[kind == Read ? DramReadBytes : DramWriteBytes] - check_bytes);
}

TEST(Ecc, AStreamSharesItsCheckBitsAndScatteredAccessesDoNot) {
  for (const RequestKind kind : {Read, Write}) {
    EXPECT_DOUBLE_EQ(ecc_overhead(kind, 1, kAllWords), 1.0 / 8);
    EXPECT_DOUBLE_EQ(ecc_overhead(kind, 4, kAllWords), 1.0 / 2);
    EXPECT_DOUBLE_EQ(ecc_overhead(kind, 4, kFirstSector), 1);
    EXPECT_DOUBLE_EQ(ecc_overhead(kind, 1, kAllWords, 4000), 1.0 / 2);  // a refresh closes the row
  }
}

TEST(Ecc, FillsAPartlyWrittenSectorOnceAndWithoutHoldingUpTheWrite) {
  PartitionRig rig = plain_rig({"dram.ecc=true"});
  for (unsigned word = 0; word < 8; ++word) rig.send(1000 * word, 0, Write, 1U << word);
  rig.send(9000, 0, Write, kFirstSector << 8);
  EXPECT_EQ(rig.run().front(), 308);
  EXPECT_EQ(rig.kernel.counters[L2PartialFills], 1);
  EXPECT_EQ(rig.kernel.counters[DramReadBytes], 32 + 32);
}

}  // namespace
}  // namespace fermisim::sim
