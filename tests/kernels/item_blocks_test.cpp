// Blocks that stay with their work-item: that they need no arena, and that no block is taken for one wrongly.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <string>
#include <unordered_map>
#include <vector>

#include "tests/kernels/every_way.hpp"
#include "tests/kernels/optimized.hpp"
#include "tests/support/environment.hpp"

namespace rhizome::testing::item_blocks {

template <class Kernel>
bool mentions(std::string_view word) {
  return std::ranges::any_of(openclVersions<Kernel>(),
                             [&](std::string_view source) { return source.find(word) != source.npos; });
}
template <class Kernel>
bool needsArena() {
  return mentions<Kernel>("InArena");
}

/// Gives each item `compute` of its number and its length.
template <auto compute>
struct RHIZOME_KERNEL Each {
  explicit Each(std::vector<int> given) : lengths(std::move(given)), results(lengths.size()) {}
  void gpuMethod() { results[globalId()] = compute(static_cast<int>(globalId()), lengths[globalId()]); }

  std::vector<int> lengths;
  std::vector<std::uint64_t> results;
};

std::vector<int> lengthsUpTo(int most, int count = 200) {
  std::vector<int> lengths(count);
  for (int item = 0; item < count; ++item) lengths[item] = item * 7919 % (most + 1);
  return lengths;
}

template <auto compute>
::testing::AssertionResult computesLikeHost(const std::vector<int>& lengths) {
  return RunsLikeHost(Each<compute>(lengths), lengths.size());
}

std::uint64_t digestOf(const auto& values) {
  std::uint64_t digest = 0;
  for (const auto value : values) digest = digest * 31 + value;
  return digest;
}

// NOLINTBEGIN(performance-inefficient-vector-operation): growth is what is tested.

std::uint64_t constantSizes(int item, int length) {
  std::vector<int> grown, reserved, sized(5, item);
  reserved.reserve(6);
  for (int row = 0; row < 3; ++row)
    for (int column = 0; column < 3; ++column) grown.push_back((item * row + length * column) % 11);
  for (int k = 0; k < 6; ++k) reserved.push_back(length ^ k);
  std::sort(grown.begin(), grown.end());
  sized[length % 5] = *std::make_unique<int>(length);
  return digestOf(grown) + grown.capacity() + digestOf(reserved) + digestOf(sized);
}

TEST(ItemBlocks, OfConstantSizeNeedNoHeap) {
  EXPECT_TRUE(computesLikeHost<constantSizes>(lengthsUpTo(40)));
  EXPECT_FALSE(mentions<Each<constantSizes>>("itemMemory"));
  EXPECT_FALSE(mentions<Each<constantSizes>>("stack"));
  EXPECT_THAT(needsArena<Each<constantSizes>>(), IfOptimized(false));
}

std::uint64_t growVector(int item, int length) {
  std::vector<int> values;
  for (int k = 0; k < length; ++k)
    if ((item + k) % 3 != 0) values.push_back(item * k % 101);
  std::sort(values.begin(), values.end());
  return digestOf(values) + values.size();
}

class ItemHeaps : public EveryWay {};
INSTANTIATE_TEST_SUITE_P(, ItemHeaps, allWays, nameOfWay);

TEST_P(ItemHeaps, GrowFromPrivateMemoryToTheBufferAndTheArena) {
  EXPECT_THAT(needsArena<Each<growVector>>(), IfOptimized(false));
  std::vector<int> skewed(20'000, 3);
  skewed[777] = isSanitized() ? 30'000 : 1'500'000;  // One item of a GPU would check for minutes.
  for (const std::vector<int>& lengths : {lengthsUpTo(40), lengthsUpTo(3000), skewed}) {
    Each<growVector> kernel(lengths), expected(lengths);
    launch(kernel, lengths.size());
    Device::host().run(expected, lengths.size());
    EXPECT_EQ(kernel.results, expected.results);
  }
}

TEST(ItemBlocks, MayBeInterleavedInTheBuffer) {
  const ScopedVariable interleaves("RHIZOME_SPECIALIZE", "always");
  const std::vector<int> lengths = lengthsUpTo(3000, 192);
  EXPECT_TRUE(RunsLikeHost(Each<growVector>(lengths), Range(192).groupedBy(48)));
}

struct RHIZOME_KERNEL AddOnce {
  std::vector<int> counts;
  void gpuMethod() {
    ++counts[globalId()];
    const std::vector<int> ones(globalId() * 100 + 1, 1);
    counts[globalId()] += std::accumulate(ones.begin(), ones.end(), 0);
  }
};

TEST(ItemBlocks, ThatDoNotFitAreTriedAgainFromTheSameInputOnAMirror) {
  AddOnce kernel{std::vector<int>(100)};
  Mirror mirror(testDevice());
  mirror.run(kernel, 100);
  mirror.pull();
  for (int item = 0; item < 100; ++item) EXPECT_EQ(kernel.counts[item], item * 100 + 2);
}

TEST(ItemBlocks, KeepToTheCap) {
  Each<growVector> kernel({300'000});
  EXPECT_THAT(messageOf<KernelFault>([&] { testDevice().run(kernel, 1, {.allocationBytes = 1 << 20}); }),
              HasSubstr("allocationBytes"));
  testDevice().run(kernel, 1, {.allocationBytes = 2 << 20});
  EXPECT_EQ(kernel.results[0], growVector(0, 300'000));
}

std::uint64_t churn(int item, int rounds) {
  std::uint64_t digest = 0;
  std::unique_ptr<int[]> older, newer;
  for (int round = 0; round < rounds; ++round) {
    const int size = (item + round) % 50 + 1;
    older = std::exchange(newer, std::make_unique_for_overwrite<int[]>(size));
    newer[0] = round;
    if (older) digest += older[0];
  }
  return digest;
}

TEST(ItemBlocks, AreReused) {
  Each<churn> kernel({1'000'000});
  testDevice().run(kernel, 1, {.allocationBytes = 1 << 14});
  EXPECT_EQ(kernel.results[0], churn(0, 1'000'000));
  EXPECT_THAT(needsArena<Each<churn>>(), IfOptimized(false));
}

std::uint64_t strings(int item, int length) {
  std::string text = std::to_string(item);
  for (int k = 0; k < length; ++k) text += static_cast<char>('a' + k % 26);
  const std::vector<std::string> words{text + "!", text.substr(text.size() / 2)};
  return digestOf(words[0]) + digestOf(words[1]);
}

std::uint64_t nodes(int item, int length) {
  std::map<int, int> ordered;
  std::unordered_map<int, int> hashed;
  std::list<int> chain;
  for (int k = 0; k < length; ++k) {
    ordered[k * item % 17] += k;
    ++hashed[k % 23];
    chain.push_front(k);
    if (k % 5 == 4) ordered.erase(k % 17);
  }
  std::uint64_t digest = digestOf(chain) + hashed[3];
  for (const auto& [key, value] : ordered) digest = digest * 31 + key + value;
  return digest;
}

struct alignas(64) Aligned {
  int value;
};

std::uint64_t otherForms(int item, int length) {
  auto* grown = static_cast<int*>(std::calloc(2, sizeof(int)));
  grown[1] = item;
  grown = static_cast<int*>(std::realloc(grown, (length + 2) * sizeof(int)));  // NOLINT(bugprone-*)
  const int kept = grown[1];
  std::free(grown);
  const auto counted = std::make_shared<int>(kept);
  const std::function<int(int)> add = [counted, item, length](int more) { return *counted + item + length + more; };
  const std::vector<Aligned> aligned(length + 1, {add(1)});
  return aligned.back().value + counted.use_count() + (reinterpret_cast<std::uintptr_t>(aligned.data()) % 64 == 0);
}

std::vector<int> pathTo(int number) {
  if (number <= 1) return {number};
  std::vector<int> path = pathTo(number / 2), other = pathTo(number / 5);
  path.insert(path.end(), other.begin(), other.end());
  return path;
}

std::uint64_t recursion(int item, int length) { return digestOf(pathTo(item + length)); }

TEST(ItemBlocks, HoldStringsNodesAndResultsOfRecursion) {
  EXPECT_TRUE(computesLikeHost<strings>(lengthsUpTo(900)));
  EXPECT_THAT(needsArena<Each<strings>>(), IfOptimized(false));
  EXPECT_THAT(openclVersions<Each<strings>>().size(), IfOptimized(::testing::Gt(1U))) << "Its writes should be traced.";
  EXPECT_TRUE(computesLikeHost<nodes>(lengthsUpTo(150)));
  EXPECT_THAT(needsArena<Each<nodes>>(), IfOptimized(false));
  EXPECT_TRUE(computesLikeHost<recursion>(lengthsUpTo(300)));
  EXPECT_THAT(needsArena<Each<recursion>>(), IfOptimized(false));
  EXPECT_TRUE(computesLikeHost<otherForms>(lengthsUpTo(60)));
}

std::uint64_t thrownBlock(int item, int length) {
  const std::vector<int> local(length, item);
  try {
    std::vector<int> thrown(length + 1, 2);
    if (item % 2 == 0) throw std::move(thrown);
    return digestOf(thrown);
  } catch (const std::vector<int>& caught) {
    return digestOf(caught) + digestOf(local);
  }
}

TEST(ItemBlocks, SurviveUnwinding) { EXPECT_TRUE(computesLikeHost<thrownBlock>(lengthsUpTo(30))); }

std::uint64_t throwOut(int item, int length) { throw std::vector<int>(length, item + 7); }

TEST(ItemBlocks, ThatAreThrownReachTheHost) {
  try {
    testDevice().run(Each<throwOut>({3}));
    FAIL();
  } catch (const std::vector<int>& thrown) {
    EXPECT_THAT(thrown, ElementsAre(7, 7, 7));
  }
}

std::uint64_t freeTwice(int item, int length) {
  int* block = new int(item);
  if (length > 0) delete block;
  if (length > 1) delete block;  // NOLINT(clang-analyzer-cplusplus.NewDelete)
  return 0;                      // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks)
}

TEST(ItemBlocks, AreCheckedWhenFreed) {
  testDevice().run(Each<freeTwice>({1}));
  EXPECT_THAT(messageOf<KernelFault>([] { testDevice().run(Each<freeTwice>({2})); }), HasSubstr("freed twice"));
}

struct RHIZOME_KERNEL LocalAndMember {
  std::vector<std::vector<int>> rows;
  std::vector<std::unique_ptr<int>> owned;

  void gpuMethod() {
    const std::size_t item = globalId();
    std::vector<int> local;
    for (std::size_t k = 0; k < item; ++k) local.push_back(static_cast<int>(k));
    for (const int value : local) rows[item].push_back(value);
    // One `delete` frees either a block of the host's or one of the item's.
    const std::unique_ptr<int> either = item % 2 == 0 ? std::move(owned[item]) : std::make_unique<int>(-1);
    rows[item].push_back(*either);
  }
};

TEST(ItemBlocks, LieBesideBlocksThatEscape) {
  LocalAndMember kernel{std::vector<std::vector<int>>(40, {1, 2}), {}};
  for (int item = 0; item < 40; ++item) kernel.owned.push_back(std::make_unique<int>(item));
  EXPECT_TRUE(RunsLikeHost(kernel, 40));
  EXPECT_THAT(mentions<LocalAndMember>("itemMemory"), IfOptimized(true));
  EXPECT_TRUE(needsArena<LocalAndMember>());
}

struct Holder {
  int tag;
  int* pointer;
};

int* staticSlot = nullptr;

/// In each group, the first item hands a block to the second by every route, and the second adds up what they hold.
struct RHIZOME_KERNEL HandOver {
  int* direct = nullptr;
  std::uintptr_t number = 0, scrambled = 0;
  std::array<unsigned char, 8> bytes{};
  std::array<std::uint32_t, 2> halves{};
  std::atomic<int*> atomic = nullptr;
  Holder copied{}, *nested = nullptr;
  std::vector<int> seen;

  [[gnu::noinline]] static void put(int*& slot, int* block) { slot = block; }

  void send(int*& shared) {
    put(direct, new int(0));
    number = reinterpret_cast<std::uintptr_t>(new int(1));
    scrambled = reinterpret_cast<std::uintptr_t>(new int(2)) * 3 ^ 0x55;
    std::vector<int*> source(seen.size(), new int(3));
    for (std::size_t k = 0; k < 8; ++k) bytes[k] = reinterpret_cast<const unsigned char*>(source.data())[k];
    std::vector<std::uint32_t> words(seen.size());
    const int* split = new int(4);
    std::memcpy(words.data(), static_cast<const void*>(&split), sizeof split);
    halves = {words[0], words[1]};
    atomic.exchange(new int(5));
    const std::vector<Holder> holders(seen.size(), {0, new int(6)});
    copied = holders.back();
    nested = new Holder{};
    nested->pointer = new int(7);
    staticSlot = new int(8);
    shared = new int(9);
  }

  void receive(int* shared) {
    std::vector<int*> blocks{std::exchange(direct, nullptr),
                             reinterpret_cast<int*>(number),
                             reinterpret_cast<int*>((scrambled ^ 0x55) / 3),
                             std::bit_cast<int*>(bytes),
                             std::bit_cast<int*>(halves),
                             atomic.exchange(nullptr),
                             std::exchange(copied.pointer, nullptr),
                             nested->pointer,
                             std::exchange(staticSlot, nullptr),
                             shared};
    for (std::size_t route = 0; route < blocks.size(); ++route) seen[route] = *std::unique_ptr<int>(blocks[route]);
    delete std::exchange(nested, nullptr);
    bytes = {};
  }

  void gpuMethod() {
    RHIZOME_SHARED int* shared;
    const std::vector<int> acrossBarrier(seen.size() * 100, static_cast<int>(localId()));
    if (localId() == 0) send(shared);
    barrier();
    if (localId() == 1) receive(shared);
    if (localId() == 1) seen.back() = std::accumulate(acrossBarrier.begin(), acrossBarrier.end(), 0);
  }
};

TEST(ItemBlocks, AreNotThoseThatReachAnotherItem) {
  HandOver kernel;
  kernel.seen.assign(11, -1);
  testDevice().run(kernel, Range(2).groupedBy(2));
  EXPECT_THAT(kernel.seen, ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 1100));
}

// NOLINTEND(performance-inefficient-vector-operation)

struct RHIZOME_KERNEL CountInBytes {
  std::vector<long> results = std::vector<long>(8);
  void gpuMethod() {
    std::vector<signed char> counts(5, 1);
    for (std::size_t k = 0; k < globalId(); ++k) ++counts[k * k % 5];
    long hash = 0;
    for (const signed char count : counts) hash = hash * 31 + count;
    results[globalId()] = hash;
  }
};

TEST(ItemBlocks, KeepWhatACallFilledThemWithWhenTheyBecomeLocals) { EXPECT_TRUE(RunsLikeHost(CountInBytes(), 8)); }

}  // namespace rhizome::testing::item_blocks
