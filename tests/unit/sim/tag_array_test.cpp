// The policies that a TagArray runs by itself, against the same ones as it would ask a plug-in.
#include "sim/cache/tag_array.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace fermisim::sim {
namespace {

CacheShape wrapped_shape;

struct WrappedReplacement final : Replacement {
  explicit WrappedReplacement(const Setup& setup)
      : inner(create<Replacement>(wrapped_shape.replacement, setup)) {}
  void hit(uint32_t position, const CacheAccess& access) override { inner->hit(position, access); }
  void inserted(uint32_t position, const CacheAccess& access) override { inner->inserted(position, access); }
  uint32_t victim(uint32_t first, const CacheAccess& access) override { return inner->victim(first, access); }
  uint32_t victim_among(uint32_t first, std::span<const uint32_t> candidates,
                        const CacheAccess& access) override {
    return inner->victim_among(first, candidates, access);
  }
  std::unique_ptr<Replacement> inner;
};

struct WrappedIndex final : SetIndex {
  explicit WrappedIndex(const Setup& setup) : inner(create<SetIndex>(wrapped_shape.set_index, setup)) {}
  uint32_t set_of(Line line) const override { return inner->set_of(line); }
  std::unique_ptr<SetIndex> inner;
};

const Register<Replacement, WrappedReplacement> kWrappedReplacement{"test_wrapped"};
const Register<SetIndex, WrappedIndex> kWrappedIndex{"test_wrapped"};

struct Tags : testing::Test {
  TagArray wrapped(CacheShape shape) {
    wrapped_shape = shape;
    shape.set_index = shape.replacement = "test_wrapped";
    return {setup, shape};
  }

  // Hits, misses, removals and, if `reserves`, lines in flight.
  void compare_victims(const CacheShape& shape, bool reserves) {
    TagArray quick(setup, shape);
    TagArray plain = wrapped(shape);
    std::set<uint32_t> reserved;
    const Origin origin;
    for (int step = 0; step < 1500; ++step) {
      const Line line = random() % (2 * quick.size() + 1);
      const CacheAccess access{origin, line, 0};
      const uint32_t set = quick.set_of(line);
      const auto first = reserved.lower_bound(set);
      const bool is_full = std::distance(first, reserved.lower_bound(set + shape.ways)) == shape.ways;
      ASSERT_EQ(quick.is_all_reserved(set), is_full);
      uint32_t position = quick.find(set, line);
      ASSERT_EQ(position, plain.find(set, line));
      if (position != TagArray::kAbsent) {
        const bool removes = random() % 16 == 0;
        for (TagArray* tags : {&quick, &plain})
          removes ? tags->remove(position) : tags->touch(position, access);
      } else if (is_full || (first != reserved.end() && *first < set + shape.ways && random() % 4 == 0)) {
        for (TagArray* tags : {&quick, &plain}) tags->fill(set, *first, line);
        reserved.erase(first);
      } else {
        position = reserves ? quick.choose_unreserved_victim(set, access) : quick.choose_victim(set, access);
        ASSERT_EQ(position, plain.choose_unreserved_victim(set, access)) << "step " << step;
        for (TagArray* tags : {&quick, &plain}) tags->put(position, access);
        if (!reserves || random() % (step < 750 ? 4 : 1) != 0) continue;
        for (TagArray* tags : {&quick, &plain}) tags->reserve(set, position);
        reserved.insert(position);
      }
    }
  }

  config::Config card = config::load();
  std::deque<Tally> tallies;
  PolicySetup setup{card, tallies};
  std::mt19937 random{1};
};

TEST_F(Tags, PackedReplacementChoosesAsThePlainPolicyDoes) {
  for (const char* policy : {"lru", "bit_plru"}) {
    for (const uint32_t ways : {1, 2, 3, 4, 6, 8, 15, 16, 17, 40}) {
      for (const bool reserves : {false, true}) {
        SCOPED_TRACE(testing::Message() << policy << ", " << ways << " ways, reserves: " << reserves);
        compare_victims({uint64_t{3} * ways * kLineBytes, ways, "linear", policy}, reserves);
      }
    }
  }
}

TEST_F(Tags, BuiltInIndicesChooseAsThePlainPolicyDoes) {
  for (const char* index : {"fermi", "hashed"}) {
    for (const uint64_t sets : {1, 2, 24, 32, 64, 96, 128}) {
      const CacheShape shape{sets * 6 * kLineBytes, 6, index};
      const TagArray quick(setup, shape);
      const TagArray plain = wrapped(shape);
      for (int step = 0; step < 200; ++step) {
        const Line line = random();
        ASSERT_EQ(quick.set_of(line), plain.set_of(line)) << index << ", " << sets << " sets";
      }
    }
  }
}

TEST_F(Tags, AGuessNamesTheLinesWayOrElseTheVictim) {
  TagArray tags(setup, {uint64_t{2} * 16 * kLineBytes, 16});
  for (Line line = 0; line < tags.size(); ++line) tags.put(tags.choose_victim(tags.set_of(line)), line);
  for (int step = 0; step < 500; ++step) {
    const Line line = random() % 50;
    const uint32_t set = tags.set_of(line);
    const uint32_t found = tags.find(set, line);
    const uint32_t position = found != TagArray::kAbsent ? found : tags.choose_victim(set);
    ASSERT_EQ(tags.guess_position(set, line), position);
    tags.put(position, line);
  }
}

}  // namespace
}  // namespace fermisim::sim
