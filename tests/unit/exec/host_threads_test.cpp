// Functional runs give the same on any number of host threads, whether or not their grids can be split.
#include <fmt/core.h>

#include <random>

#include "isa/exec/grid_splitter.h"
#include "isa/machine/leftovers.h"
#include "tests/unit/exec/harness.h"

namespace fermisim::isa {
namespace {

constexpr uint32_t kBlocks = 2048, kThreads = 64, kWords = kBlocks * kThreads;
constexpr uint64_t kLeastForThread = 30'000;

// Leaves a hash of the thread's own word in r2, in so many rounds.
std::string hashed(const std::string& rounds = "8") {
  return "ld.global.u32 r2, [mine]; mov.u32 r3, 0;"
         "AGAIN: mad.lo.u32 r2, r2, 1664525, tid; add.u32 r3, r3, 1; setp.lt.u32 p0, r3, " +
         rounds + "; @p0 bra AGAIN;";
}

// Runs the statements only in the thread with this number. %ctaid.x is in r0.
std::string in_thread(uint32_t thread, const std::string& statements) {
  return fmt::format("setp.ne.u32 p1, tid, {0}; @p1 bra SKIP{0}; {1} SKIP{0}:", thread, statements);
}

const std::string kStore = "st.global.u32 [mine], r2;";
const std::string kTile = ".shared .u32 tile[128];";
// d0 is the thread's word of the tile, and d1 that of a thread in the other warp.
const std::string kTileAddresses =
    "mov.u32 r4, %tid.x; mov.u64 d2, tile; mad.wide.u32 d0, r4, 4, d2;"
    "xor.b32 r4, r4, 32; mad.wide.u32 d1, r4, 4, d2;";

class HostThreads : public testing::Test {
 protected:
  enum Expected { kSplit, kNotSplit };

  HostThreads() {
    run_.blocks = kBlocks;
    run_.threads = kThreads;
    run_.options.placement.sm_count = 3;
    run_.data.resize(kWords + 64);
    std::ranges::generate(run_.data, std::mt19937(1));
  }

  // Gives the result on one thread.
  FunctionalResult compare(const std::string& body, Expected expected) {
    PtxRun alone = run_;
    FunctionalResult wanted = alone(body);
    for (const unsigned threads : {2, 4}) {
      SCOPED_TRACE(fmt::format("on {} threads: {}", threads, body));
      GridSplitter splitter(threads, kLeastForThread, most_lines_);
      PtxRun split = run_;
      split.options.splitter = &splitter;
      const FunctionalResult result = split(body);
      EXPECT_TRUE(split.data == alone.data);
      EXPECT_EQ(describe(result), describe(wanted));
      EXPECT_EQ(splitter.launches_finished(), expected == kSplit ? 1 : 0);
    }
    return wanted;
  }

  static std::string describe(const FunctionalResult& result) {
    std::string text = fmt::format("ending {}, {} and {} instructions, {}", static_cast<int>(result.ending),
                                   result.warp_instructions, result.thread_instructions, result.diagnosis);
    for (const Message& message : result.messages)
      text += fmt::format("\n{}: {}", message.clock, message.text);
    return text;
  }

  PtxRun run_;
  size_t most_lines_ = kWords;
};

TEST_F(HostThreads, ShareBlocksThatKeepToTheirOwnWords) {
  compare(hashed() + kStore, kSplit);
  // All read a line that none writes, in the buffer that they write.
  compare(hashed() + fmt::format("ld.global.u32 r4, [data+{}]; add.u32 r2, r2, r4;", 4 * kWords) + kStore,
          kSplit);
  compare(hashed() + "atom.global.add.u32 r2, [mine], r2; st.u8 [mine+1], r2;", kSplit);
}

TEST_F(HostThreads, LeaveALaunchThatWritesTooMuchToOneThread) {
  most_lines_ = kWords / 32 / 2;
  compare(hashed() + kStore, kNotSplit);
}

TEST_F(HostThreads, ShareBlocksThatFillTheirSharedMemory) {
  run_.declarations = kTile;
  compare(hashed() + kTileAddresses + "st.shared.u32 [d0], r2; bar.sync 0; ld.shared.u32 r2, [d1];" + kStore,
          kSplit);
}

TEST_F(HostThreads, ShareBlocksThatOutlastTheirTurns) {
  run_.blocks = 12;
  compare(hashed("6000") + kStore, kSplit);
}

TEST_F(HostThreads, LeaveASmallLaunchAlone) {
  run_.blocks = 600;
  compare(hashed() + kStore, kNotSplit);
}

TEST_F(HostThreads, LeaveALaunchThatDoesLittleButWrite) {
  run_.blocks = 16 * kBlocks;
  run_.data.resize(16 * kWords);
  compare("st.global.u32 [mine], tid;", kNotSplit);
}

TEST_F(HostThreads, KeepTheOrderOfBlocksThatMeetInMemory) {
  std::mt19937 random(2);
  const std::vector<std::string> accesses{
      "ld.global.u32 r4, [data+{}]; add.u32 r2, r2, r4;", "ld.u16 r4, [data+{}]; add.u32 r2, r2, r4;",
      "st.global.u32 [data+{}], r2;", "atom.global.exch.b32 r2, [data+{}], r2;"};
  for (const std::string barrier : {"", "bar.sync 0;"}) {
    for (const std::string& access : accesses) {
      // One thread touches the word of another, a little before or after the middle of the grid.
      const uint32_t early = kWords / 2 - random() % (kWords / 16),
                     late = kWords - 1 - random() % (kWords / 4);
      for (const auto& [thread, word] : {std::pair(early, late), std::pair(late, early)}) {
        compare(hashed() + barrier + in_thread(thread, fmt::format(fmt::runtime(access), 4 * word)) + kStore,
                kNotSplit);
      }
    }
  }
  compare(hashed() + "atom.global.add.u32 r2, [data], r2;" + kStore, kNotSplit);
  // Whole warps read in order, from the other half of the grid.
  compare(hashed() + fmt::format("xor.b32 r4, tid, {}; mad.wide.u32 d0, r4, 4, data;", kWords / 2) +
              "ld.global.u32 r4, [d0]; add.u32 r2, r2, r4;" + kStore,
          kNotSplit);
}

TEST_F(HostThreads, KeepTheTurnsOfWarpsThatRace) {
  // From block 1900 on, a block's warps take long, and add to each other's words meanwhile.
  const std::string race =
      "setp.ge.u32 p1, r0, 1900; selp.u32 r5, 600, 4, p1; selp.u32 r6, 32, 0, p1; xor.b32 r6, r6, tid;"
      "mad.wide.u32 d0, r6, 4, data; mov.u32 r3, 0;"
      "AGAIN: ld.volatile.global.u32 r2, [d0]; mad.lo.u32 r2, r2, 3, r3; st.volatile.global.u32 [mine], r2;"
      "add.u32 r3, r3, 1; setp.lt.u32 p0, r3, r5; @p0 bra AGAIN;";
  compare(race, kNotSplit);
  compare(race + "bar.sync 0;", kNotSplit);
}

TEST_F(HostThreads, KeepTheTurnsOfBlocksThatRace) {
  // Blocks 2001 and 2002 have only short turns of their warps, but so many that the blocks take turns too.
  compare(fmt::format("sub.u32 r4, r0, 2001; setp.lt.u32 p1, r4, 2; selp.u32 r5, 4000, 4, p1;"
                      "add.u64 d0, data, {}; selp.u64 d0, d0, mine, p1; mov.u32 r3, 0;"
                      "AGAIN: ld.volatile.global.u32 r2, [d0]; mad.lo.u32 r2, r2, 3, tid;"
                      "st.volatile.global.u32 [d0], r2; bar.sync 0;"
                      "add.u32 r3, r3, 1; setp.lt.u32 p0, r3, r5; @p0 bra AGAIN;",
                      4 * kWords),
          kNotSplit);
}

TEST_F(HostThreads, KeepWhatABlockLeavesToTheNext) {
  run_.declarations = kTile;
  compare(hashed() + kTileAddresses + "ld.shared.u32 r4, [d0]; add.u32 r2, r2, r4; st.shared.u32 [d0], r2;" +
              kStore,
          kNotSplit);
  run_.declarations = "";
  compare("{ .local .u32 own[64]; and.b32 r4, tid, 63; mov.u64 d0, own; mad.wide.u32 d0, r4, 4, d0;" +
              hashed() + "ld.volatile.local.u32 r4, [d0]; add.u32 r2, r2, r4; st.local.u32 [d0], r2; }" +
              kStore,
          kNotSplit);
}

// The compiler gives every register a value, so this changes its code.
TEST_F(HostThreads, KeepWhatABlockLeavesInARegister) {
  run_.runner = [](const Launch& launch, const FunctionalOptions& options) {
    Kernel kernel = *launch.kernel;
    Op& sum = *std::ranges::find(kernel.code, Opcode::Xor, &Op::opcode);
    Op& store = *std::ranges::find(kernel.code, Opcode::St, &Op::opcode);
    const auto spare = static_cast<uint8_t>(kernel.registers++);
    sum.src[1].file = store.src[store.src_count - 1].file = File::Register;
    sum.src[1].index = store.src[store.src_count - 1].index = sum.dst[0] = spare;
    EXPECT_EQ(read_before_written(kernel.code).registers, std::bitset<256>().set(spare));
    Launch changed = launch;
    changed.kernel = &kernel;
    return run_functional(changed, options);
  };
  compare(hashed() + "xor.b32 r2, r2, 5;" + kStore, kNotSplit);
}

TEST_F(HostThreads, LeaveAKernelThatAsksWhenOrWhereItRuns) {
  for (const std::string name : {"%clock", "%smid", "%warpid"})
    compare(hashed() + "mov.u32 r2, " + name + ";" + kStore, kNotSplit);
}

TEST_F(HostThreads, ReportTheFirstFaultAndStopThere) {
  const std::string faults =
      in_thread(kWords / 2, "st.global.u32 [data+4000000], r2;") + in_thread(kWords - 1, "trap;");
  EXPECT_EQ(compare(hashed() + kStore + faults, kNotSplit).ending, FunctionalResult::Ending::Failed);
}

TEST_F(HostThreads, GiveEachWarningOnce) {
  const auto absent_from = [](uint32_t block) {
    return hashed() + kStore +
           fmt::format("setp.ge.u32 p1, r0, {}; and.b32 r4, tid, 1; setp.eq.and.u32 p1, r4, 0, p1;", block) +
           "@p1 exit; bar.sync 0;";
  };
  EXPECT_EQ(compare(absent_from(0), kSplit).messages.size(), 1);
  EXPECT_EQ(compare(absent_from(kBlocks / 2), kNotSplit).messages.size(), 1);
}

TEST_F(HostThreads, PrintInOrder) {
  run_.declarations =
      ".extern .func (.param .b32 status) vprintf(.param .b64 format, .param .b64 arguments);"
      ".global .b8 text[2] = {120, 0};";
  const std::string print =
      "{ .param .b64 a; .param .b64 b; .param .b32 c; cvta.global.u64 d0, text; st.param.b64 [a], d0;"
      "st.param.b64 [b], 0; call (c), vprintf, (a, b); }";
  EXPECT_EQ(
      compare(hashed() + kStore + in_thread(kWords / 2, print) + in_thread(kWords - 1, print), kNotSplit)
          .messages.size(),
      2);
}

TEST_F(HostThreads, StopWhereABudgetRunsOut) {
  const uint64_t whole = compare(hashed() + kStore, kSplit).warp_instructions;
  run_.options.instruction_budget = whole - 1;
  EXPECT_EQ(compare(hashed() + kStore, kNotSplit).ending, FunctionalResult::Ending::Stopped);
  run_.options.instruction_budget = whole + 1;
  compare(hashed() + kStore, kSplit);
  run_.options.instruction_budget = 0;
  run_.options.max_cycles = whole / 4;
  EXPECT_EQ(compare(hashed() + kStore, kNotSplit).ending, FunctionalResult::Ending::Failed);
}

TEST_F(HostThreads, LeaveAnEndlessLoopToBeDiagnosed) {
  const std::string wait = fmt::format(
      "WAIT: ld.volatile.global.u32 r4, [data+{}]; setp.ne.u32 p2, r4, 7; @p2 bra WAIT;", 4 * kWords);
  EXPECT_TRUE(compare(hashed() + kStore + in_thread(kWords / 2, wait), kNotSplit).livelock);
}

TEST_F(HostThreads, StartAfreshAfterALaunchThatConflicted) {
  GridSplitter splitter(2, kLeastForThread);
  PtxRun alone = run_;
  run_.options.splitter = &splitter;
  for (int launch = 0; launch < 8; ++launch) {
    const std::string body = hashed() + (launch == 0 ? "atom.global.add.u32 r2, [data], r2;" : "") + kStore;
    EXPECT_EQ(describe(run_(body)), describe(alone(body)));
    EXPECT_TRUE(run_.data == alone.data);
  }
  EXPECT_GT(splitter.launches_finished(), 0);
}

}  // namespace
}  // namespace fermisim::isa
