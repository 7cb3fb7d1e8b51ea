// Members that are no part of a value: those marked `RHIZOME_TRANSIENT`, and locks.
#include <condition_variable>
#include <fstream>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <sstream>
#include <unordered_map>

#include "tests/graph/copies.hpp"

namespace rhizome::testing {
namespace {

int liveWitnesses = 0;

struct Witness {
  Witness() { ++liveWitnesses; }
  Witness(Witness&& /*other*/) noexcept { ++liveWitnesses; }
  ~Witness() { --liveWitnesses; }
};

struct NeverCompleted;

struct Cached {
  int value = 0;
  RHIZOME_TRANSIENT int hits = 7;
  RHIZOME_TRANSIENT unsigned isStale : 1 = 1;
  RHIZOME_TRANSIENT Witness witness;
  RHIZOME_TRANSIENT std::string texts[2];
  mutable RHIZOME_TRANSIENT std::unordered_map<const int*, std::string> cache;
  RHIZOME_TRANSIENT std::shared_ptr<Cached> neighbour;
};

struct Journal {
  std::vector<Cached> entries = std::vector<Cached>(2);
  std::optional<Cached> draft{std::in_place};
  std::shared_ptr<Cached> pinned = std::make_shared<Cached>();
  RHIZOME_TRANSIENT std::ofstream file;
  RHIZOME_TRANSIENT std::ostringstream log;
  RHIZOME_TRANSIENT NeverCompleted* handle = reinterpret_cast<NeverCompleted*>(8);
};

TEST(Transients, AreSkippedAndValueInitialized) {
  Journal journal;
  const Image plain = serialize(journal);
  journal.log << longText();
  journal.entries[1].hits = 9;
  journal.entries[1].texts[1] = longText();
  journal.entries[1].cache[&liveWitnesses] = longText();
  EXPECT_TRUE(sameBytes(plain, serialize(journal)));

  journal.entries[1].value = 3;
  const Graph<Journal> copy = copyOf(journal);
  const Cached& entry = copy->entries[1];
  EXPECT_TRUE(entry.value == 3 && entry.hits == 0 && entry.isStale == 0 && entry.texts[1].empty());
  EXPECT_TRUE(entry.cache.empty() && !copy->handle && !copy->file.is_open());
  copy->log << longText() << 1;
  EXPECT_EQ(copy->log.str(), longText() + "1");
  copy->draft->value = 1;
  EXPECT_EQ(pathsOf(compare(journal, *copy)), "draft->value");
}

TEST(Transients, AreDestroyedWithTheObjectsThatTheGraphHasByThen) {
  const Image image = serialize(Journal());
  std::shared_ptr<Cached> survivor;
  {
    const Graph<Journal> copy = deserialize<Journal>(image);
    EXPECT_EQ(liveWitnesses, 4);
    copy->entries.resize(20);
    copy->entries[0].cache[nullptr] = copy->entries[19].texts[0] = longText();
    copy->draft.reset();
    survivor = copy->pinned;
    survivor->texts[0] = longText();
  }
  EXPECT_EQ(liveWitnesses, 1);
  EXPECT_EQ(survivor->texts[0], longText());
  survivor.reset();
  {
    const Graph<Journal> copy = deserialize<Journal>(image);
    copy->pinned->neighbour = copy->pinned;
  }
  EXPECT_EQ(liveWitnesses, 0);
}

TEST(Transients, NeedADefaultConstructorOnlyToBeDeserialized) {
  struct Port {
    explicit Port(int /*number*/) {}
  };
  struct Server {
    RHIZOME_TRANSIENT Witness witness;
    RHIZOME_TRANSIENT Port port{80};
  };
  const Server server;
  EXPECT_TRUE(IsClean(compare(server, server)));
  EXPECT_THAT(messageOf<GraphError>([&] { (void)deserialize<Server>(serialize(server)); }),
              HasSubstr("Port' cannot be value-initialized"));
  EXPECT_EQ(liveWitnesses, 1);
}

struct Guarded {
  std::mutex plain;
  std::recursive_mutex again;
  std::shared_mutex table;
  std::shared_ptr<std::timed_mutex> shared = std::make_shared<std::timed_mutex>();
  std::condition_variable changed;
  std::once_flag done;
  std::once_flag pending;
};

TEST(Mutexes, CopyAsNewOnesUnlessLocked) {
  Guarded guarded;
  std::call_once(guarded.done, [] {});
  {
    const std::scoped_lock all(guarded.again, guarded.table);
    std::unique_lock lock(guarded.plain);
    guarded.changed.wait_for(lock, std::chrono::nanoseconds(1));
    EXPECT_THAT(messageOf<GraphError>([&] { (void)serialize(guarded); }), HasSubstr("'plain': the mutex is locked"));
  }
  {
    const std::shared_lock reading(guarded.table);
    EXPECT_THAT(messageOf<GraphError>([&] { compare(guarded, guarded); }), HasSubstr("'table': the mutex is locked"));
  }
  guarded.table.lock();
  guarded.table.unlock();

  const Graph<Guarded> copy = copyOf(guarded);
  const std::scoped_lock all(copy->plain, copy->again, copy->table, *copy->shared);
  EXPECT_TRUE(std::unique_lock(copy->again, std::try_to_lock).owns_lock());
  int calls = 0;
  std::call_once(copy->done, [&] { calls += 10; });
  std::call_once(copy->pending, [&] { calls += 1; });
  EXPECT_EQ(calls, 1);
}

}  // namespace
}  // namespace rhizome::testing
