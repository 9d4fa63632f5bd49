// The two ways to put messages in order, each against a plain sort.
#include <gtest/gtest.h>

#include <random>

#include "sim/network/timing_wheel.h"

namespace fermisim::sim {
namespace {

struct Letter {
  Cycle time = 0;
  unsigned from = 0;
  unsigned number = 0;

  unsigned source() const { return from; }
};

// A TimingWheel with the functions of a Mailbox.
struct WheelOfLetters {
  struct Record {
    Cycle time = 0;
    unsigned source = 0;
    unsigned number = 0;
    uint32_t next = 0;
  };

  void post(const Letter& letter) {
    wheel.post(records.add({.source = letter.from, .number = letter.number}), letter.time);
  }
  Cycle earliest() const { return wheel.earliest(); }
  void take(Window window, auto visit) {
    wheel.take(window, [&](uint32_t id, const Record& record) {
      visit({record.time, record.source, record.number});
      records.take(id);
    });
  }

  Pool<Record> records;
  TimingWheel<Record> wheel{records};
};

// Letters are posted for up to `horizon` cycles ahead, at multiples of `grain`.
template <typename Box>
void compare_with_sorting(Cycle horizon, Cycle grain) {
  std::mt19937 random(horizon + grain);
  Box box;
  std::vector<Letter> waiting;
  unsigned posted = 0;
  Cycle now = 0;
  for (int round = 0; round < 150 || !waiting.empty(); ++round) {
    for (unsigned count = round < 150 ? random() % 12 : 0; count > 0; --count) {
      const Cycle time = round_up(now + random() % horizon, grain) + random() % kTick;
      box.post(waiting.emplace_back(Letter{time, static_cast<unsigned>(random() % 4), posted++}));
    }
    Cycle earliest = kNever;
    for (const Letter& letter : waiting) earliest = std::min(earliest, letter.time);
    ASSERT_EQ(box.earliest(), earliest);
    if (!waiting.empty() && random() % 2 == 0) now = tick_of(earliest);
    const Cycle length = random() % 8 == 0 ? kLongestWindow : tick_of(random() % kLongestWindow) + kTick;
    const Window window{now, now + length};
    now = window.end;

    std::ranges::stable_sort(waiting, {}, [](const Letter& l) { return std::pair(tick_of(l.time), l.from); });
    std::vector<unsigned> expected;
    for (; !waiting.empty() && waiting.front().time < now; waiting.erase(waiting.begin()))
      expected.push_back(waiting.front().number);
    std::vector<unsigned> taken;
    box.take(window, [&](const Letter& letter) { taken.push_back(letter.number); });
    ASSERT_EQ(taken, expected) << "round " << round;
  }
  EXPECT_EQ(box.earliest(), kNever);
}

template <typename Box>
void compare_with_sorting() {
  for (const Cycle horizon : {20, 700, 9000, 1'000'000}) {
    for (const Cycle grain : {1, 64, 1024}) {
      SCOPED_TRACE(testing::Message() << "horizon " << horizon << ", grain " << grain);
      compare_with_sorting<Box>(horizon, grain);
    }
  }
}

TEST(Mailbox, GivesMessagesByTickThenSourceThenPosting) { compare_with_sorting<Mailbox<Letter>>(); }
TEST(TimingWheel, GivesRecordsByTickThenSourceThenPosting) { compare_with_sorting<WheelOfLetters>(); }

}  // namespace
}  // namespace fermisim::sim
