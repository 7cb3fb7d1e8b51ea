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
