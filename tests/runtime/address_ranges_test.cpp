// The ordered containers of addresses, against the simplest models of them.
#include "runtime/support/address_ranges.hpp"

#include <gmock/gmock.h>

#include <map>
#include <random>

namespace rhizome::runtime::ranges {

TEST(SortedMaps, AgreeWithAMultimapThroughSplitsAndErasures) {
  std::mt19937 random(1);
  SortedMap<int> map;
  std::multimap<Address, int> model;
  for (int step = 0; step < 20'000; ++step) {
    // Rising keys first, then random ones, and last mostly erasures.
    const Address key = step < 500 ? step : random() % 700;
    if (random() % 10 < (step < 12'000 ? 7U : 1U) || step < 500) {
      map.insert(key, step);
      model.emplace(key, step);
    } else if (const auto found = model.lower_bound(key); found != model.end()) {
      const auto next = model.erase(found);
      const auto ours = map.erase(map.from(key));
      ASSERT_EQ(ours == map.end() ? -1 : ours->value, next == model.end() ? -1 : next->second);
    }
    const auto after = model.upper_bound(key);
    const auto floor = map.floor(key);
    ASSERT_EQ(floor == map.end() ? -1 : floor->value, after == model.begin() ? -1 : std::prev(after)->second);
    if (step % 1000 != 0) continue;
    std::vector<int> values;
    values.reserve(model.size());
    for (const auto& [unused, value] : model) values.push_back(value);
    ASSERT_EQ(map.values(), values);
  }
}

std::vector<AddressRange> runsOf(const std::vector<bool>& model, AddressRange bounds, bool value) {
  std::vector<AddressRange> runs;
  for (Address address = bounds.start; address < bounds.end; ++address)
    if (model[address] == value) appendRange(runs, AddressRange::of(address, 1));
  return runs;
}

TEST(AddressRangeSets, AgreeWithABitmapWithAndWithoutPatterns) {
  constexpr Address size = 1200;
  std::mt19937 random(2);
  AddressRanges set;
  std::vector<bool> model(size);
  const auto anyRange = [&] {
    const Address start = random() % size;
    return AddressRange::of(start, 1 + random() % (random() % 8 == 0 ? 200 : 4)).within({0, size});
  };
  for (int step = 0; step < 6000; ++step) {
    const AddressRange range = anyRange();
    if (const unsigned action = random() % 20; action == 0) {
      const StridedRanges pattern{AddressRange::of(range.start / 2, 80), 8, {{0, 2}, {5, 5 + 1 + random() % 3}}};
      set.assign(pattern);
      ASSERT_TRUE(set.matches(pattern));
      std::fill_n(model.begin() + pattern.array.start, pattern.array.size(), false);
      pattern.forEachIn(allAddresses,
                        [&](AddressRange part) { std::fill_n(model.begin() + part.start, part.size(), true); });
    } else {
      action % 2 == 0 ? set.add(range) : set.remove(range);
      std::fill_n(model.begin() + range.start, range.size(), action % 2 == 0);
    }
    const AddressRange asked = anyRange();
    ASSERT_TRUE(std::ranges::equal(set.inside(asked), runsOf(model, asked, true))) << step;
    ASSERT_TRUE(std::ranges::equal(set.gaps(asked), runsOf(model, asked, false))) << step;
    ASSERT_EQ(set.contains(asked), runsOf(model, asked, false).empty()) << step;
    ASSERT_EQ(set.meets(asked), !runsOf(model, asked, true).empty()) << step;
  }
  EXPECT_EQ(set.list(), runsOf(model, {0, size}, true));
}

TEST(AddressRangeSets, KeepAPatternUntilAChangeBreaksIt) {
  const StridedRanges pattern{{100, 100 + 16 * 1000}, 16, {{8, 16}}};
  AddressRanges set;
  set.assign(pattern);
  set.add({108, 116});
  set.remove({116, 124});
  EXPECT_TRUE(set.matches(pattern));
  set.remove({108, 109});
  EXPECT_FALSE(set.matches(pattern));
  EXPECT_TRUE(set.contains(AddressRange{124, 132}));
}

}  // namespace rhizome::runtime::ranges
