// A Graph frees all that it owns, once, whatever has been done to it. The sanitizers report what is left or freed
// twice.
#include <list>
#include <map>
#include <memory>
#include <optional>

#include "tests/graph/copies.hpp"

namespace rhizome::testing {
namespace {

struct Cell {
  static inline int lifeEvents = 0;

  Cell() { ++lifeEvents; }
  Cell(const Cell&) = delete;
  virtual ~Cell() { ++lifeEvents; }

  std::string text = longText();
  std::map<int, std::list<std::string>> notes{{1, {longText()}}};
  std::optional<std::vector<int>> numbers;
  std::unique_ptr<Cell> child;
  std::shared_ptr<Cell> peer;
  std::weak_ptr<Cell> watched;
  Cell* loose = nullptr;
};

TEST(Teardown, RunsNoConstructorOrDestructorOfTheUsers) {
  Cell root;
  Cell loose;
  root.child = std::make_unique<Cell>();
  root.peer = std::make_shared<Cell>();
  root.child->peer.reset(new Cell);  // NOLINT(modernize-make-shared)
  root.loose = &loose;
  const int before = Cell::lifeEvents;
  EXPECT_TRUE(RoundTrips(root));
  EXPECT_EQ(Cell::lifeEvents, before);
}

TEST(Teardown, FollowsWhatTheCopyOwnsNow) {
  Cell root;
  Cell loose;
  root.child = std::make_unique<Cell>();
  root.peer = std::make_shared<Cell>();
  root.loose = &loose;
  std::unique_ptr<Cell> taken;
  {
    const auto copy = copyOf(root);
    copy->text.append(1000, 'y');
    copy->notes.clear();
    copy->numbers.emplace(100);
    copy->loose->notes[2].push_back(longText());
    copy->loose->child = std::make_unique<Cell>();
    copy->loose = &loose;  // The graph still frees the object that it made, and not this one.
    copy->peer = std::make_shared<Cell>();
    taken = std::move(copy->child);
  }
  EXPECT_EQ(taken->text, loose.text);
}

/// Says in `ended` which objects' destructors have run.
struct Noisy {
  static inline std::string ended;

  explicit Noisy(char name = '0') : name(name) {}
  Noisy(const Noisy&) = delete;
  Noisy(Noisy&& other) noexcept : name(std::exchange(other.name, ' ')) {}
  ~Noisy() { ended += name == ' ' ? "" : std::string(1, name); }

  char name;
};

struct Stage {
  virtual ~Stage() = default;
  Noisy noisy;
  std::string text = longText();
  std::unique_ptr<Stage> child;
  std::shared_ptr<Stage> peer;
  std::optional<Noisy> optional;
  std::map<int, Noisy> map;
  std::vector<Noisy> vector;
};

template <class Owner>
Owner named(char name, Owner stage) {
  stage->noisy.name = name;
  return stage;
}

TEST(Teardown, DestroysWhatWasAddedAndNothingElse) {
  Stage root;
  root.child = std::make_unique<Stage>();
  root.child->child = std::make_unique<Stage>();
  root.peer = std::make_shared<Stage>();
  root.peer->peer = root.peer;
  root.map.emplace(1, '0');
  root.vector.emplace_back('g');
  std::optional copy = deserialize<Stage>(serialize(root));
  root.peer->peer.reset();

  Stage& loaded = **copy;
  loaded.child->child.reset();  // The next may have its address.
  loaded.child->child = named('a', std::make_unique<Stage>());
  loaded.peer->child = named('b', std::make_unique<Stage>());
  loaded.child->peer = named('c', std::make_shared<Stage>());
  loaded.child->peer->peer = loaded.peer;
  loaded.peer->child->peer = named('d', std::make_shared<Stage>());
  loaded.peer->child->peer->peer = loaded.peer->child->peer;
  loaded.optional.emplace('e');
  loaded.map.emplace(2, 'f');
  loaded.vector.emplace_back('h');  // A constructor moves the first to the new block.
  Noisy::ended.clear();
  copy.reset();
  std::ranges::sort(Noisy::ended);
  EXPECT_EQ(Noisy::ended, "abcdefgh");
}

TEST(Teardown, LetsAnAddedObjectFreeWhatItHasTakenOver) {
  struct Samples {
    explicit Samples(std::size_t count) : first(new float[count]()) {}
    Samples(Samples&& other) noexcept : first(std::exchange(other.first, nullptr)) {}
    ~Samples() { delete[] first; }
    float* first;
  };
  std::vector<Samples> original;
  original.emplace_back(3);
  original[0].first[2] = 5;
  const auto copy = copyOf(original);
  copy->emplace_back(4);
  EXPECT_EQ(copy->front().first[2], 5);
}

TEST(Teardown, FreesCyclesOfSharedPointers) {
  const auto first = std::make_shared<Cell>();
  first->peer = std::make_shared<Cell>();
  first->peer->peer = first;
  first->peer->watched = first;
  std::weak_ptr<Cell> watcher;
  {
    const auto copy = copyOf(first);
    watcher = (*copy)->peer;
    EXPECT_TRUE(watcher.lock()->peer == *copy);
  }
  EXPECT_TRUE(watcher.expired());
  first->peer.reset();
}

TEST(Teardown, SparesWhatASharedPointerOutsideStillOwns) {
  Cell root;
  root.peer = std::make_shared<Cell>();
  root.peer->peer = std::make_shared<Cell>();
  root.peer->peer->child = std::make_unique<Cell>();
  const std::shared_ptr<Cell> survivor = copyOf(root)->peer;
  EXPECT_EQ(survivor.use_count(), 1);
  EXPECT_EQ(survivor->peer->child->notes.at(1).front(), longText());
}

TEST(Teardown, KeepsAliveWhatOnlyAWeakPointerReaches) {
  const auto elsewhere = std::make_shared<Cell>();
  Cell root;
  root.watched = elsewhere;
  std::optional copy = copyOf(root);
  const std::weak_ptr<Cell> watcher = (*copy)->watched;
  EXPECT_TRUE(watcher.lock() != elsewhere && watcher.lock()->text == longText());
  copy.reset();
  EXPECT_TRUE(watcher.expired());
}

TEST(Teardown, MovesWithTheGraph) {
  auto first = copyOf(longText('a'));
  auto second = copyOf(longText('b'));
  const std::string* const address = second.get();
  first = std::move(second);
  EXPECT_EQ(first.get(), address);
  EXPECT_EQ(*first, longText('b'));
}

}  // namespace
}  // namespace rhizome::testing
