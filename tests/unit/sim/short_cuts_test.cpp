// The SM has short cuts for its usual work. Each must give exactly what the long way gives.
#include <map>
#include <random>
#include <set>

#include "sim/l1/load_policies.h"
#include "sim/l1/shared_memory.h"
#include "sim/sm/register_file.h"
#include "sim/sm/warp_scheduler.h"
#include "sim/support/timer.h"
#include "tests/unit/sim/harness.h"

namespace fermisim::sim {
namespace {

// lrr, by way of a call. While the SM has warps it is woken in each tick, so that none is skipped.
struct EveryTick final : WarpScheduler {
  explicit EveryTick(const Setup& setup) : lrr(create<WarpScheduler>("lrr", setup)), timer(setup) {}
  unsigned pick(unsigned scheduler, WarpMask candidates, Cycle now) override {
    return lrr->pick(scheduler, candidates, now);
  }
  void warp_started(unsigned, Cycle now) override {
    ++warps;
    if (!std::exchange(ticking, true)) tick(now);
  }
  void warp_exited(unsigned, Cycle) override { --warps; }
  void tick(Cycle now) {
    ticking = warps != 0;
    if (ticking) timer.at(now + kTick, [this](Cycle then) { tick(then); });
  }

  std::unique_ptr<WarpScheduler> lrr;
  Timer timer;
  unsigned warps = 0;
  bool ticking = false;
};
const Register<WarpScheduler, EveryTick> kEveryTick{"test_every_tick"};

struct NeverAhead final : Prefetcher {
  explicit NeverAhead(const Setup&) {}
  std::optional<Line> looked_up(const LoadEvent&, Line, bool) override { return std::nullopt; }
};
const Register<Prefetcher, NeverAhead> kNeverAhead{"test_never_ahead"};

// Under any such policy an op waits for every register that it names.
struct NoDelay final : RegisterFile {
  explicit NoDelay(const Setup&) {}
};
const Register<RegisterFile, NoDelay> kNoDelay{"test_no_delay"};

// A loop of ops for every pipe, among them some with several results. It reads the first 16 KiB of the data,
// and writes behind them.
std::string random_kernel(std::mt19937& random) {
  const auto value = [&] { return fmt::format("v{}", random() % 8); };
  const auto quad = [&] { return random() % 2 != 0 ? "{v0, v1, v2, v3}" : "{v4, v5, v6, v7}"; };
  const auto address = [&](const char* base, unsigned bytes, unsigned elements) {
    return fmt::format("mul.lo.u32 r2, tid, {}; and.b32 r2, r2, {}; mad.wide.u32 d0, r2, {}, {};",
                       1 << random() % 6, elements - 1, bytes, base);
  };
  std::string body;
  for (int op = 0; op < 24; ++op) {
    const std::string a = value(), b = value(), c = value();
    const std::string choices[] = {
        fmt::format("add.u32 {}, {}, {};", a, b, c),
        fmt::format("mad.lo.u32 {0}, {1}, {2}, {0};", a, b, c),
        fmt::format("add.cc.u32 {0}, {0}, {1}; addc.u32 {2}, {2}, {1};", a, b, c),
        fmt::format("mov.b32 y, {}; rsqrt.approx.f32 y, y; mov.b32 {}, y;", a, b),
        fmt::format("cvt.rn.f64.u32 x, {}; mul.f64 x, x, x; mov.b64 {{{}, r3}}, x;", a, b),
        fmt::format("setp.lt.u32 p0, {0}, {1}; @p0 xor.b32 {2}, {2}, {0};", a, b, c),
        address("data", 4, 4096) + fmt::format("ld.global.u32 r3, [d0]; add.u32 {0}, {0}, r3;", a),
        address("data", 16, 1024) + fmt::format("ld.global.v4.u32 {}, [d0];", quad()),
        address("at", 16, 64) + fmt::format("ld.shared.v4.u32 {}, [d0];", quad()),
        fmt::format("st.global.u32 [mine + 16384], {}; bar.sync 0;", a),
    };
    body += choices[random() % std::size(choices)];
    body += fmt::format("add.u32 sum, sum, {};", value());
  }
  return ".shared .align 16 .u32 tile[256]; .reg .u32 v<8>, sum; .reg .f32 y; .reg .f64 x; .reg .u64 at;"
         "mov.u64 at, tile; mov.u32 r2, %tid.x; mad.wide.u32 d0, r2, 4, at; st.shared.u32 [d0], r2; bar.sync "
         "0;"
         "mov.u32 sum, 0;" +
         repeated("mov.u32 v{}, tid;", 8, 8) + loop(2, body) + "st.global.u32 [mine + 16384], sum;";
}

Bench random_bench(std::mt19937& random) {
  Bench bench{.settings = {"sm.count=2", "sm.operands.policy=ideal"},
              .blocks = 1 + static_cast<uint32_t>(random() % 8),
              .threads = 256,
              .data = std::vector<uint32_t>(8192)};
  std::ranges::generate(bench.data, std::ref(random));
  for (const char* setting :
       {"sm.core_groups=1", "sm.cores_per_group=8", "sm.multipliers=11", "sm.load_store_units=32",
        "sm.sfus=16", "sm.latency.integer=200", "l1.mshrs=3", "l1.allocate_on_miss=false"}) {
    if (random() % 4 == 0) bench.settings.emplace_back(setting);
  }
  return bench;
}

TEST(ShortCuts, GiveTheCountersOfTheLongWayForRandomKernels) {
  std::mt19937 random(18);
  for (int round = 0; round < 40 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    const std::string kernel = random_kernel(random);
    const Bench bench = random_bench(random);
    const KernelResult quick = Bench(bench)(kernel);
    ASSERT_EQ(quick.ending, Ending::Finished) << quick.diagnosis;

    Bench slow =
        bench.with("sm.scheduler.policy=test_every_tick").with("l1.prefetch.policy=test_never_ahead");
    slow.options.profile = true;  // no op is plain then
    const KernelResult expected = slow(kernel);
    EXPECT_EQ(quick.cycles, expected.cycles);
    EXPECT_TRUE(quick.counters == expected.counters);
    EXPECT_EQ(quick.cycles, bench.with("sm.operands.policy=test_no_delay")(kernel).cycles);
  }
}

// Rows of a tile, strides and scatters, for all lanes or some.
isa::Access random_access(std::mt19937& random) {
  isa::Access access;
  access.bytes = static_cast<uint8_t>(1 << random() % 5);
  access.lanes = random() % 4 != 0 ? isa::kAllLanes : static_cast<uint32_t>(random() | 1);
  const auto first = static_cast<uint32_t>(64 + random() % 64);
  const auto reach = static_cast<uint32_t>(1 << random() % 12);
  const auto second_half = static_cast<uint32_t>(random() % 2 != 0 ? 0 : random() % 96 - 48);
  const auto stride = static_cast<uint32_t>(random() % 2 != 0 ? 1 : random() % 40);
  const bool scattered = random() % 3 == 0;
  access.contiguous = access.lanes == isa::kAllLanes;
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    const auto element = scattered ? random() % reach : first + lane * stride + (lane < 16 ? 0 : second_half);
    uint32_t& address = access.address.lane[lane];
    address = (access.lanes >> lane & 1) != 0 ? static_cast<uint32_t>(element) * access.bytes
                                              : access.address.lane[0];
    access.contiguous &= address == access.address.lane[0] + lane * access.bytes;
  }
  access.low = std::ranges::min(access.address.lane);
  access.high = std::ranges::max(access.address.lane);
  return access;
}

TEST(ShortCuts, TheCoalescerFindsTheWordsOfEachLineInTheOrderOfTheLanes) {
  std::mt19937 random(18);
  Coalescer coalescer;
  for (int round = 0; round < 3000 && !HasFailure(); ++round) {
    const isa::Access access = random_access(random);
    std::vector<std::pair<Line, WordMask>> expected, found;
    for_each_lane_group(access, [&](isa::LaneMask lanes) {
      const auto known = std::ssize(expected);
      for_each_bit(lanes, [&](unsigned lane) {
        for (uint32_t byte = access.address_of(lane); byte < access.address_of(lane) + access.bytes; ++byte) {
          auto line = std::ranges::find(expected.begin() + known, expected.end(), byte / 128,
                                        &std::pair<Line, WordMask>::first);
          if (line == expected.end()) line = expected.emplace(line, byte / 128, 0);
          line->second |= 1U << byte % 128 / 4;
        }
      });
    });
    coalescer.coalesce_global(access);
    for (const Transaction& transaction : coalescer.transactions())
      found.emplace_back(transaction.line, transaction.words);
    EXPECT_EQ(found, expected) << round;
  }
}

TEST(ShortCuts, BankConflictsAreTheFurtherWordsOfTheDeepestBank) {
  std::mt19937 random(18);
  SharedMemory shared(config::load("gtx480", {}));
  for (int round = 0; round < 3000 && !HasFailure(); ++round) {
    const isa::Access access = random_access(random);
    size_t expected = 0;
    for_each_lane_group(access, [&](isa::LaneMask lanes) {
      std::map<uint32_t, std::set<uint32_t>> words;  // by bank
      size_t deepest = 0;
      for_each_bit(lanes, [&](unsigned lane) {
        for (uint32_t byte = access.address_of(lane); byte < access.address_of(lane) + access.bytes; ++byte) {
          words[byte / 4 % 32].insert(byte / 4);
          deepest = std::max(deepest, words[byte / 4 % 32].size());
        }
      });
      expected += deepest - 1;
    });
    EXPECT_EQ(shared.passes(access, false).conflicts, expected) << round;
  }
}

}  // namespace
}  // namespace fermisim::sim
