// Containers with other allocators. Each block must go back to the allocator that made it, on whichever side.
#include <array>
#include <cstdlib>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <memory_resource>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tests/graph/copies.hpp"
#include "tests/kernels/every_way.hpp"

namespace rhizome::testing::allocators {

template <class T>
struct Aligned {
  using value_type = T;
  static constexpr std::size_t alignment = 256;

  Aligned() = default;
  template <class Other>
  Aligned(const Aligned<Other>& /*other*/) {}
  bool operator==(const Aligned&) const = default;

  T* allocate(std::size_t count) {
    return static_cast<T*>(std::aligned_alloc(alignment, (count * sizeof(T) + alignment - 1) / alignment * alignment));
  }
  void deallocate(T* block, std::size_t /*count*/) { std::free(block); }
};

/// Gives out its own bytes while they last, and then the heap's.
struct Arena {
  alignas(16) char bytes[256];
  std::size_t used = 0;
  long liveBytes = 0;

  void* take(std::size_t size) {
    liveBytes += size;
    if (used + size > sizeof bytes) return ::operator new(size);
    return bytes + std::exchange(used, used + (size + 15) / 16 * 16);
  }
  void give(void* block, std::size_t size) {
    liveBytes -= size;
    if (block < bytes || block >= bytes + sizeof bytes) ::operator delete(block);
  }
};

/// Equal blocks, with a free list through the unused ones.
struct Pool {
  struct Free {
    Free* next;
  };
  static constexpr std::size_t blockBytes = 48;

  Pool() {
    for (std::size_t offset = 0; offset < chunk.size(); offset += blockBytes) give(&chunk[offset], 0);
  }
  void* take(std::size_t /*size*/) { return std::exchange(head, head->next); }
  void give(void* block, std::size_t /*size*/) { head = new (block) Free{head}; }

  std::vector<std::byte> chunk = std::vector<std::byte>(20 * blockBytes);
  Free* head = nullptr;
};

template <class T, class Source>
struct From {
  using value_type = T;

  From(Source* source) : source(source) {}
  template <class Other>
  From(const From<Other, Source>& other) : source(other.source) {}
  bool operator==(const From&) const = default;

  T* allocate(std::size_t count) { return static_cast<T*>(source->take(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) { source->give(block, count * sizeof(T)); }

  Source* source;
};

struct RHIZOME_KERNEL Own {
  Own(Arena& arena, Pool& pool)
      : list({1, 2, 3}, &arena), text(longText().c_str(), &arena), map({{1, 1}, {2, 2}}, &pool) {}

  std::vector<float, Aligned<float>> aligned{1, 2, 3};
  std::list<long, From<long, Arena>> list;
  std::basic_string<char, std::char_traits<char>, From<char, Arena>> text;
  std::map<long, long, std::less<>, From<std::pair<const long, long>, Pool>> map;
  std::size_t misalignment = 0;

  void gpuMethod() {
    misalignment += reinterpret_cast<std::uintptr_t>(aligned.data()) % Aligned<float>::alignment;
    aligned.resize(aligned.size() + 100, 4);
    list.pop_front();
    for (long value = 600; value < 606; ++value) {
      list.push_back(value);
      map[value] = value;
    }
    map.erase(map.begin());
    text += "and so on";
  }
};

struct Counting final : std::pmr::memory_resource {
  long liveBytes = 0;

  void* do_allocate(std::size_t size, std::size_t alignment) override {
    liveBytes += size;
    return std::pmr::new_delete_resource()->allocate(size, alignment);
  }
  void do_deallocate(void* block, std::size_t size, std::size_t alignment) override {
    liveBytes -= size;
    std::pmr::new_delete_resource()->deallocate(block, size, alignment);
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

struct RHIZOME_KERNEL Polymorphic {
  explicit Polymorphic(std::pmr::memory_resource* resource)
      : texts({longText().c_str()}, resource),
        queue({1, 2}, resource),
        shared(std::allocate_shared<int>(std::pmr::polymorphic_allocator<>(resource), 5)) {}

  std::pmr::vector<std::pmr::string> texts;
  std::pmr::deque<int> queue;
  std::shared_ptr<int> shared;
  std::vector<std::pmr::vector<int>> made;
  bool isDefault = false;

  void gpuMethod() {
    isDefault = texts.get_allocator().resource() == std::pmr::get_default_resource();
    texts.emplace_back(50, 'y');
    texts[0] += texts[1];
    for (int value = 0; value < 200; ++value) queue.push_back(value);
    shared = std::allocate_shared<int>(queue.get_allocator(), *shared + 1);

    std::array<std::byte, 64> buffer;
    std::pmr::monotonic_buffer_resource arena(buffer.data(), buffer.size());
    std::pmr::unsynchronized_pool_resource pool(&arena);
    std::pmr::vector<int> local(&pool);
    for (int value = 0; value < 40; ++value) local.push_back(value);
    made.push_back(local);
  }
};

class Allocators : public EveryWay {};
INSTANTIATE_TEST_SUITE_P(, Allocators, allWays, nameOfWay);

TEST_P(Allocators, OfYourOwnRunOnTheDevice) {
  Arena arenas[2];
  Pool pools[2];
  {
    Own expected(arenas[0], pools[0]);
    Own actual(arenas[1], pools[1]);
    for (int round = 0; round < 2; ++round) {
      expected.gpuMethod();
      launch(actual);
    }
    EXPECT_EQ(actual.list, expected.list);
    EXPECT_EQ(actual.map, expected.map);
    EXPECT_EQ(arenas[1].liveBytes, arenas[0].liveBytes);
    actual.gpuMethod();
    expected.gpuMethod();
    EXPECT_EQ(actual.misalignment, 0);
    EXPECT_TRUE(IsClean(compare(expected, actual)));
  }
  EXPECT_EQ(arenas[1].liveBytes, 0);
}

TEST_P(Allocators, OfEachResourceGetTheirBlocksBack) {
  Counting counting;
  {
    std::array<std::byte, 1000> buffer;
    std::pmr::monotonic_buffer_resource arena(buffer.data(), buffer.size(), &counting);
    std::pmr::unsynchronized_pool_resource pool(&counting);
    std::pmr::synchronized_pool_resource sharedPool(&counting);
    for (std::pmr::memory_resource* resource : std::array<std::pmr::memory_resource*, 5>{
             std::pmr::get_default_resource(), &counting, &arena, &pool, &sharedPool}) {
      SCOPED_TRACE(typeid(*resource).name());
      Polymorphic expected(std::pmr::get_default_resource());
      Polymorphic actual(resource);
      expected.gpuMethod();
      launch(actual);
      EXPECT_EQ(actual.texts, expected.texts);
      EXPECT_EQ(actual.isDefault, resource == std::pmr::get_default_resource());
      EXPECT_EQ(actual.texts[1].get_allocator().resource(), resource);
      EXPECT_EQ(actual.made[0].get_allocator().resource(), std::pmr::get_default_resource());
      actual.isDefault = true;
      EXPECT_TRUE(IsClean(compare(expected, actual)));
    }
  }
  EXPECT_EQ(counting.liveBytes, 0);
}

TEST_P(Allocators, MayBeIdleAndSmallEnoughForVariables) {
  Arena arena{};
  Pool pool;
  std::list<long, From<long, Arena>> fresh(&arena);
  std::list<long, From<long, Pool>> emptied({0x1008, 0x1048, 0x1088}, &pool);
  emptied.clear();
  const auto fill = [&] {
    for (long value = 1; value < 5; ++value) {
      fresh.push_back(value);
      emptied.push_front(value);
    }
  };
  launch(fill);
  EXPECT_THAT(fresh, ::testing::ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(emptied, ::testing::ElementsAre(4, 3, 2, 1));
  EXPECT_EQ(fresh.back() + emptied.back(), 5);
}

TEST(AllocatorsOnMirrors, FollowPlainElementsThatKernelsOnlyUse) {
  const auto arena = std::make_unique<Arena>();
  std::vector<int, From<int, Arena>> now(2, 1, arena.get());
  std::vector<int, From<int, Arena>> next(2, 0, arena.get());
  Mirror mirror(testDevice());
  const auto step = [&] { next[1] = now.back() + 1; };
  mirror.run(step);
  now.swap(next);
  mirror.run(step);
  mirror.pull();
  EXPECT_EQ(next[1], 3);
  now.push_back(10);
  mirror.run(step);
  mirror.pull();
  EXPECT_EQ(next[1], 11);
}

TEST(AllocatorCopies, DifferInBytesThatAreNoBuffer) {
  struct WithArena {
    Arena arena{};
    std::list<long, From<long, Arena>> list{&arena};
  } first, second;
  first.arena.bytes[200] = 'x';
  EXPECT_EQ(compare(first, second).differenceCount(), 1);
  for (WithArena* one : {&first, &second}) one->list = {1, 2};
  EXPECT_TRUE(IsClean(compare(first, second)));
  for (WithArena* one : {&first, &second}) one->list.clear();
  EXPECT_TRUE(IsClean(compare(first, second)));
}

TEST(AllocatorCopies, OfYourOwnGoOnAllocating) {
  Arena arena;
  Pool pool;
  Own own(arena, pool);
  EXPECT_TRUE(RunsLikeHost(own));
  const Graph<Own> copy = deserialize<Own>(serialize(own));
  EXPECT_NE(copy->list.get_allocator().source, &arena);
  own.gpuMethod();
  copy->gpuMethod();
  EXPECT_EQ(copy->map, own.map);
  EXPECT_TRUE(IsClean(compare(own, *copy)));
}

TEST(AllocatorCopies, OutliveTheirResource) {
  struct Together {
    std::array<std::byte, 512> buffer{};
    std::pmr::monotonic_buffer_resource arena{buffer.data(), buffer.size()};
    std::pmr::unordered_map<int, std::pmr::string> names{{{1, longText().c_str()}}, 1, &arena};
  };
  const Graph<Together> together = deserialize<Together>(serialize(Together()));
  for (int key = 2; key < 50; ++key) together->names[key] = together->names.at(1);
  EXPECT_EQ(std::string_view(together->names.at(49)), longText());

  auto pool = std::make_unique<std::pmr::unsynchronized_pool_resource>();
  auto original = std::make_unique<Polymorphic>(pool.get());
  EXPECT_TRUE(RunsLikeHost(*original));
  const Graph<Polymorphic> copy = copyOf(*original);
  original.reset();
  pool.reset();
  EXPECT_TRUE(RunsLikeHost(*copy));
  EXPECT_EQ(*copy->shared, 7);
}

TEST(AllocatorCopies, AreRefusedIfTheDefaultResourceHasChanged) {
  Counting counting;
  Polymorphic kernel(std::pmr::get_default_resource());
  std::pmr::memory_resource* const before = std::pmr::set_default_resource(&counting);
  EXPECT_THAT(messageOf<GraphError>([&] { testDevice().run(kernel); }), HasSubstr("set_default_resource"));
  std::pmr::set_default_resource(before);
}

}  // namespace rhizome::testing::allocators
