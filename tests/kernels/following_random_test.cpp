// Random programs of launches and the host's changes, on a device's mirror and on the host's.
#include <array>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <span>
#include <vector>

#include "tests/kernels/following.hpp"

namespace rhizome::testing::following {

/// Host changes and launches in a random order, each allowed by what the documentation promises.
class RandomProgram {
 public:
  RandomProgram(Mirror& mirror, unsigned seed) : mirror_(mirror), dice_(seed) {}

  std::vector<Ints> run() {
    Ints first(5, 1), second(7, 2);
    const auto third = std::make_unique<Ints>(6, 3);
    const std::array vectors{&first, &second, third.get(), &member_, &*optional_};
    for (int turn = 0; turn < 80; ++turn) {
      const std::size_t one = below(vectors.size());
      act(*vectors[one], *vectors[(one + 1 + below(vectors.size() - 1)) % vectors.size()]);
    }
    mirror_.pull();
    for (const Ints* values : vectors) seen_.push_back(*values);
    return seen_;
  }

 private:
  std::size_t below(std::size_t limit) { return dice_() % limit; }

  void act(Ints& a, Ints& b) {
    const int value = static_cast<int>(below(100));
    switch (below(16)) {
      case 0: addTo(mirror_, a, value); break;
      case 1: step(mirror_, a, b); break;
      case 2: seen_.push_back({addAndSum(mirror_, std::span(a).subspan(below(a.size() + 1)))}); break;
      case 3:
      case 4: std::swap(a, b); break;
      case 5: a = Ints(1 + below(40), ++fresh_); break;
      case 6: a = std::exchange(b, {}); break;
      case 7: resize(a, below(a.capacity() + 1), value); break;
      case 8: mirror_.pull(a), seen_.push_back(a), resize(a, a.size() + below(50), value); break;
      case 9: mirror_.pull(), seen_.push_back(a), seen_.push_back(b); break;
      case 10: append(mirror_, a, value), step(mirror_, b, b), mirror_.pull(a); break;
      case 11: mirror_.pull(a), std::ranges::fill(a, value), mirror_.push(a); break;
      case 12: mirror_.pull(a), mirror_.forget(a), std::ranges::fill(a, value); break;
      case 13:
        seen_.push_back({withLocalVector(mirror_, 1 + below(30), value), withOtherLocals(mirror_, value)});
        break;
      case 14: mirror_.run([&] { a.swap(b); }), mirror_.pull(); break;
      default: mirror_.run([this] { member_.resize(++rounds_, 7); }), mirror_.pull(member_);
    }
  }

  /// A launch sees each new length, since a shorter and then a longer one would be a change to the elements.
  void resize(Ints& values, std::size_t size, int value) {
    const auto look = [&] { mirror_.run([&] { length_ = values.size(); }); };
    look();
    values.resize(size, value);
    look();
    EXPECT_EQ(length_, size);
  }

  Mirror& mirror_;
  std::mt19937 dice_;
  Ints member_ = Ints(3, 4);
  std::optional<Ints> optional_ = Ints(4, 5);
  int fresh_ = 100'000;  ///< A shorter vector with the old elements would look like a `shrink_to_fit`.
  std::size_t rounds_ = 1;
  std::size_t length_ = 0;
  std::vector<Ints> seen_;
};

TEST(Following, AgreesWithTheHostOverRandomPrograms) {
  for (unsigned seed = 0; seed < 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    EXPECT_NO_THROW(expectAsOnHost([&](Mirror& mirror) { return RandomProgram(mirror, seed).run(); }));
  }
}

/// Likewise for containers whose blocks have pointers in them.
struct Nested {
  std::vector<Ints> rows = {{1}, {2, 3}};
  std::map<int, Ints> map = {{1, {1}}};
  std::unique_ptr<Ints> box = std::make_unique<Ints>(2, 4);
  std::shared_ptr<Ints> share = std::make_shared<Ints>(1, 5);
  int count = 0;

  void bump(int amount) {
    for (Ints& row : rows) row[0] += amount;
    for (auto& entry : map) entry.second[0] += count;
    (*box)[0] += (*share)[0]++;
    count = (count + amount) % 100;
  }
  [[nodiscard]] auto values() const { return std::tuple(rows, map, *box, *share, share.use_count(), count); }
};

void changeAtRandom(Mirror& mirror, Nested& a, Nested& b, std::mt19937& dice) {
  const int value = static_cast<int>(dice() % 50);
  const auto bump = [&] { mirror.run([&] { a.bump(value); }); };
  switch (dice() % 16) {
    case 0: a.rows.swap(b.rows); break;
    case 1: a.map.swap(b.map); break;
    case 2: a.box.swap(b.box); break;
    case 3: a.share.swap(b.share); break;
    case 4: std::swap(a, b); break;
    case 5: a.box = std::make_unique<Ints>(3, value); break;
    case 6: a.share = value % 2 == 0 ? b.share : std::make_shared<Ints>(1, value); break;
    case 7: bump(), a.map.try_emplace(value, 2, value), bump(); break;
    case 8: bump(), a.map.erase(a.map.lower_bound(value), a.map.end()), bump(); break;
    case 9: bump(), a.rows.resize(value % (a.rows.size() + 1)), bump(); break;
    case 10: mirror.pull(a.rows), a.rows.emplace_back(1, value), bump(); break;
    case 11: mirror.run([&] { a.rows.emplace_back(2, value), a.map[value].push_back(1); }), mirror.pull(a); break;
    case 12: a.count = value; break;
    case 13: mirror.pull(); break;
    default: bump();
  }
}

TEST(Following, AgreesWithTheHostOverRandomChangesToNestedContainers) {
  for (unsigned seed = 0; seed < 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    EXPECT_NO_THROW(expectAsOnHost([&](Mirror& mirror) {
      std::mt19937 dice(seed);
      Nested local, other;
      const auto boxed = std::make_unique<Nested>();
      const std::array all{&local, &other, boxed.get()};
      for (int turn = 0; turn < 40; ++turn) {
        const std::size_t first = dice() % 3;
        changeAtRandom(mirror, *all[first], *all[(first + 1 + dice() % 2) % 3], dice);
      }
      mirror.pull();
      return std::array{local.values(), other.values(), boxed->values()};
    }));
  }
}

}  // namespace rhizome::testing::following
