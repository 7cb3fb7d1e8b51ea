// Locals that move into private memory although their address is passed around, and arrays that are narrowed.
#include <cerrno>
#include <cstring>
#include <numeric>
#include <random>
#include <span>

#include "tests/kernels/mapping.hpp"
#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

[[gnu::noinline]] void addRising(std::span<int> values, int term) {
  for (int& value : values) value += term++;
}

[[gnu::noinline]] int* larger(int* left, int* right) { return *left > *right ? left : right; }

struct LocalLink {
  LocalLink* next;
  int value;
};

[[gnu::noinline]] int sumOfChain(const LocalLink* link) {
  int sum = 0;
  for (; link; link = link->next) sum = sum * 3 + link->value;
  return sum;
}

[[gnu::noinline]] void copyBytes(void* to, const void* from, std::size_t count) { std::memcpy(to, from, count); }
[[gnu::noinline]] std::uintptr_t scrambled(std::uintptr_t address) { return ~address; }
[[gnu::noinline]] std::uintptr_t gapBetween(const int* from, const int* to) {
  return reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from);
}

struct RHIZOME_KERNEL PassedAround {
  std::vector<std::array<int, 12>> rows = std::vector<std::array<int, 12>>(40);
  std::vector<LocalLink> links = std::vector<LocalLink>(40, {nullptr, 9});

  void gpuMethod() {
    const int id = static_cast<int>(globalId());
    std::array<int, 12>& row = rows[id];

    // One function gets locals and the buffer, and returns either.
    int first[4] = {id, 2, 3, 4};
    int second[3] = {20, 6, 7};
    addRising(first, id);
    addRising(second, 1);
    addRising(row, 15);
    *larger(first, second) += 100;
    *larger(&row[0], second + 1) += first[id % 4];
    row[1] = first[0] + second[0] + second[1] + (larger(first, second) == first);

    // Pointers in other locals, in a chain that may end in the buffer.
    LocalLink last{id % 2 ? &links[id] : nullptr, id};
    LocalLink middle{&last, 5};
    const LocalLink head{id % 3 ? &middle : &last, 7};
    row[2] = sumOfChain(&head);

    // The rest hide an address: in bytes, in the buffer, in an integer, and as a distance.
    int inBytes = 1;
    int* original = &inBytes;
    int* copy = nullptr;
    copyBytes(static_cast<void*>(&copy), static_cast<void*>(&original), sizeof copy);
    *copy += id;
    row[3] = inBytes;

    LocalLink published{nullptr, id};
    links[id].next = &published;
    row[4] = sumOfChain(&links[id]);
    links[id].next = nullptr;

    int inInteger = 3;
    *reinterpret_cast<int*>(~scrambled(reinterpret_cast<std::uintptr_t>(&inInteger))) += id;
    row[5] = inInteger;

    int distant = 4;
    *reinterpret_cast<int*>(reinterpret_cast<std::uintptr_t>(&row[6]) + gapBetween(&row[6], &distant)) += id;
    row[6] = distant;
  }
};

TEST(PrivateLocals, MayBePassedAroundOrHidden) { EXPECT_TRUE(RunsLikeHost(PassedAround(), 40)); }

/// Writes nothing, so what it has read of `table` before its call is still good after it.
int lookUpOnBothWays(const int* table, int depth) {
  if (depth == 0) return 0;
  const int* entry = table + table[depth % 20] % 19;
  return entry[0] > 50 ? -1 : entry[lookUpOnBothWays(table, depth - 1) & 1];
}

TEST(PrivateLocals, AreSortedAndReadByRecursion) {
  EXPECT_TRUE(MapsLikeHost(std::vector{0, 1, 17, 60, 100}, [](int count) {
    std::array<int, 100> values{};
    for (int i = 0; i < count; ++i) values[i] = i * i * 31 % 101;
    std::sort(values.begin(), values.begin() + count);
    return std::pair(values, lookUpOnBothWays(values.data(), count % 11));
  }));
}

[[gnu::noinline]] std::uint64_t drawTwice(std::mt19937& engine) { return engine() * 3 + engine(); }

TEST(NarrowArrays, KeepTheDrawsOfAnEngine) {
  EXPECT_TRUE(MapsLikeHost(std::vector{0, 1, 311, 312, 313, 623, 624, 625, 1500}, [](int draws) {
    std::mt19937 inlined(draws);
    std::mt19937 passed(7);
    std::uint64_t sum = 0;
    for (int draw = 0; draw < draws; ++draw) sum = sum * 5 + inlined() + drawTwice(passed);
    return sum;
  }));
}

struct Sampler {
  int drawn = 0;
  std::mt19937_64 engine;
  std::uniform_int_distribution<int> dice{1, 6};
};

TEST(Twisters, DrawAsOnTheHostThroughDistributionsAndNewSeeds) {
  EXPECT_TRUE(MapsLikeHost(std::vector{0, 1, 155, 156, 157, 311, 312, 313, 700}, [](int draws) {
    Sampler sampler;
    std::mt19937 engine;
    double sum = 0;
    for (; sampler.drawn < draws; ++sampler.drawn) {
      if (sampler.drawn == 400) engine.seed(draws);
      sum += sampler.dice(sampler.engine) * std::uniform_real_distribution()(engine);
    }
    return sum;
  }));
}

TEST(Twisters, HaveTheHostsStateWhereThatIsSeen) {
  EXPECT_TRUE(MapsLikeHost(std::vector{0, 5, 700}, [](int draws) {
    std::mt19937 skipped;
    std::mt19937_64 returned;
    for (int draw = 0; draw < draws; ++draw) skipped(), returned();
    skipped.discard(draws);
    return std::pair(skipped(), returned);
  }));
}

TEST(NarrowArrays, KeepEveryBitThatMayBeSet) {
  EXPECT_TRUE(MapsLikeHost(std::vector<std::uint64_t>{0, 3, 0xFFFFFFFF, ~std::uint64_t{0}}, [](std::uint64_t seed) {
    std::uint64_t bytes[64]{};
    std::uint64_t carried[64]{};
    std::uint64_t justOver[64]{};
    long negative[64]{};
    for (std::uint64_t step = 0; step < 200 + seed % 3; ++step) {
      const std::uint64_t place = (step * 7 + seed) % 64;
      bytes[place] = (bytes[step % 64] >> 1) ^ ((seed + step) & 0xFF);
      carried[place] = carried[step % 64] + (seed & 0xFFFFFFFF);
      justOver[place] = justOver[step % 64] | ((seed - step) & 0x1FFFFFFFF);
      negative[place] = negative[step % 64] ^ static_cast<int>(seed - step);
    }
    return std::tuple(std::accumulate(bytes, bytes + seed % 64, 0UL), carried[seed % 64], justOver[seed % 64],
                      negative[seed % 64]);
  }));
}

}  // namespace
}  // namespace rhizome::testing
