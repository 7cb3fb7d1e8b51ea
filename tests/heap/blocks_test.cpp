// What `heapBlockAt` and `watchHeapBlock` say of the blocks of whichever allocator the process has.
#include <gtest/gtest.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <random>
#include <thread>

#include "runtime/support/heap_blocks.hpp"
#include "runtime/support/host_blocks.hpp"

namespace rhizome::runtime {
namespace {

using Form = format::BlockHeader::Form;

/// Volatile, so that the compiler does not object to it.
const volatile std::size_t tooLarge = std::size_t{1} << 60;

bool leadsTo(Address address, const HeapBlock& expected) {
  const std::optional<HeapBlock> found = heapBlockAt(address);
  return found && found->start == expected.start && found->size == expected.size && found->form == expected.form;
}

bool isUnknown(Address address) {
  const std::optional<HeapBlock> found = heapBlockAt(address);
  return !found || found->start + found->size == address;
}

/// Checks the block from its start to its end, and that `release` leaves no trace of it.
template <class Release>
void checkLife(void* pointer, std::uint64_t size, Form form, Release release) {
  const HeapBlock block{addressOf(pointer), size, form};
  for (std::uint64_t offset = 0; offset < size; offset += 1 + size / 301)
    EXPECT_TRUE(leadsTo(block.start + offset, block)) << offset << " of " << size;
  EXPECT_TRUE(leadsTo(block.start + size - 1, block)) << size;
  const std::optional<HeapBlock> next = heapBlockAt(block.start + size);
  EXPECT_TRUE(leadsTo(block.start + size, block) || (next && next->start == block.start + size)) << size;
  EXPECT_FALSE(leadsTo(block.start + size + 1, block) || leadsTo(block.start - 1, block)) << size;
  release(pointer);
  EXPECT_TRUE(isUnknown(block.start) && isUnknown(block.start + size / 2)) << size;
}

void checkMalloc(void* pointer, std::uint64_t size) { checkLife(pointer, size, Form::Malloc, std::free); }

TEST(HeapBlocks, HaveTheirExactSize) {
  for (std::size_t size = 1; size < 1100; ++size) checkMalloc(std::malloc(size), size);
  for (std::size_t power = 2048; power <= 1U << 27; power *= 2)
    for (const std::size_t size : {power - 1, power, power + 1}) checkMalloc(std::malloc(size), size);
}

TEST(HeapBlocks, MayBeEmptyOrOfSeveralGibibytes) {
  void* const empty = std::calloc(0, 1);  // NOLINT(*-UnixAPI)
  // AddressSanitizer gives it a byte.
  EXPECT_TRUE(leadsTo(addressOf(empty), {addressOf(empty), 0, Form::Malloc}) ||
              leadsTo(addressOf(empty), {addressOf(empty), malloc_usable_size(empty) == 1, Form::Malloc}));
  std::free(empty);
  const std::size_t size = (std::size_t{1} << 32) + 5;
  void* const huge = std::malloc(size);
  if (!huge) GTEST_SKIP() << "no 4 GiB of address space";
  checkMalloc(huge, size);
}

TEST(HeapBlocks, ComeFromEachCFunction) {
  checkMalloc(std::calloc(7, 11), 77);
  checkMalloc(std::realloc(nullptr, 33), 33);
  checkMalloc(reallocarray(std::malloc(5), 300, 3), 900);
  checkMalloc(std::aligned_alloc(256, 768), 768);
  checkMalloc(memalign(64, 70), 70);
  checkMalloc(valloc(100), 100);
  checkMalloc(strdup("seven"), 6);
  void* aligned = nullptr;
  ASSERT_EQ(posix_memalign(&aligned, 128, 50), 0);
  checkMalloc(aligned, 50);
  EXPECT_EQ(reallocarray(nullptr, tooLarge, 16), nullptr);
}

TEST(HeapBlocks, HaveTheAlignmentThatWasAskedFor) {
  for (const int bits : {5, 8, 12}) {
    const std::align_val_t alignment{std::size_t{1} << bits};
    void* const block = operator new(40, alignment);
    EXPECT_EQ(heapBlockAt(addressOf(block)).value().alignmentBits, bits);
    operator delete(block, alignment);
  }
}

TEST(HeapBlocks, ComeFromEachOperator) {
  constexpr std::align_val_t wide{128};
  for (const std::size_t size : {3, 40, 1000}) {
    checkLife(operator new(size), size, Form::Object, [](void* p) { operator delete(p); });
    checkLife(operator new(size), size, Form::Object, [&](void* p) { operator delete(p, size); });
    checkLife(operator new(size, std::nothrow), size, Form::Object, [](void* p) { operator delete(p, std::nothrow); });
    checkLife(operator new(size, wide), size, Form::Object, [&](void* p) { operator delete(p, wide); });
    checkLife(operator new(size, wide), size, Form::Object, [&](void* p) { operator delete(p, size, wide); });
    checkLife(operator new(size, wide, std::nothrow), size, Form::Object,
              [&](void* p) { operator delete(p, wide, std::nothrow); });
    checkLife(operator new[](size), size, Form::Array, [](void* p) { operator delete[](p); });
    checkLife(operator new[](size), size, Form::Array, [&](void* p) { operator delete[](p, size); });
    checkLife(operator new[](size, std::nothrow), size, Form::Array,
              [](void* p) { operator delete[](p, std::nothrow); });
    checkLife(operator new[](size, wide), size, Form::Array, [&](void* p) { operator delete[](p, wide); });
    checkLife(operator new[](size, wide), size, Form::Array, [&](void* p) { operator delete[](p, size, wide); });
    checkLife(operator new[](size, wide, std::nothrow), size, Form::Array,
              [&](void* p) { operator delete[](p, wide, std::nothrow); });
  }
}

TEST(HeapBlocks, ComeFromOtherLibraries) {
  const std::string text(100, 'x');
  EXPECT_TRUE(leadsTo(addressOf(&text[50]), {addressOf(text.data()), text.capacity() + 1, Form::Object}));
  for (const Form source : {Form::Object, Form::Array, Form::Malloc}) {
    for (const BlockForm form : {BlockForm{0, source}, BlockForm{7, source}})
      checkLife(hostBytes(allocateBlock(21, form)), 21, source, [&](void* p) { freeBlock(addressOf(p), form); });
  }
}

TEST(HeapBlocks, FollowReallocation) {
  void* block = nullptr;
  for (const std::size_t size : {600, 590, 20, 8, 9, 100'000, 5'000'000, 4'000'000, 30}) {
    block = std::realloc(block, size);  // NOLINT(*-suspicious-realloc-usage)
    EXPECT_TRUE(leadsTo(addressOf(block) + size - 1, {addressOf(block), size, Form::Malloc})) << size;
  }
  std::free(block);
}

TEST(HeapBlocks, NeverStartWhereAnotherEnds) {
  std::vector<std::vector<double>> rows(100, std::vector<double>(8));
  for (const std::vector<double>& row : rows)
    EXPECT_TRUE(leadsTo(addressOf(row.data() + 8), {addressOf(row.data()), 8 * sizeof(double), Form::Object}));
}

TEST(HeapBlocks, AreNowhereElse) {
  static const int variable = 0;
  const int local = 0;
  // Likely to be where the freed block was.
  constexpr std::size_t size = 64 << 20;
  std::free(std::malloc(size));
  void* const mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (const Address address : {addressOf(&variable), addressOf(&local), addressOf(mapping) + size / 2, Address{0},
                                Address{1}, ~Address{0}, Address{1} << 47, Address{1} << 48, Address{1} << 63})
    EXPECT_FALSE(heapBlockAt(address)) << address;
  munmap(mapping, size);
  const auto block = std::make_unique<int>();
  EXPECT_FALSE(heapBlockAt(addressOf(block.get()) | Address{1} << 56));
}

/// Under jemalloc, many of these start where another ends.
TEST(HeapBlocks, StayRightWhileThreadsReuseOneAnothersMemory) {
  std::array<std::atomic<void*>, 64> handedOver{};
  const auto work = [&](unsigned seed) {
    std::mt19937 random(seed);
    std::vector<HeapBlock> blocks(500, HeapBlock{0, 0, Form::Malloc});
    for (int step = 0; step < 50'000; ++step) {
      HeapBlock& block = blocks[random() % blocks.size()];
      if (block.size != 0) {
        for (const std::uint64_t offset : {std::uint64_t{0}, random() % block.size, block.size - 1})
          EXPECT_TRUE(leadsTo(block.start + offset, block));
      }
      std::free(handedOver[random() % handedOver.size()].exchange(hostBytes(block.start)));
      block.size = step % 2 == 0 ? 8 << random() % 8 : 1 + random() % (1 << random() % 16);
      block.start = addressOf(std::malloc(block.size));
    }
    for (const HeapBlock& block : blocks) std::free(hostBytes(block.start));
  };
  std::array<std::thread, 4> threads;
  for (unsigned seed = 0; seed < threads.size(); ++seed) threads[seed] = std::thread(work, seed);
  for (std::thread& thread : threads) thread.join();
  for (std::atomic<void*>& block : handedOver) std::free(block);
}

TEST(HeapWatches, TellOfAFreeEvenIfTheAddressIsUsedAgain) {
  for (const std::size_t size : {8, 100, 100'000}) {
    char* const block = new char[size];
    const Address start = addressOf(block);
    const auto first = watchHeapBlock(start);
    const auto second = watchHeapBlock(start);
    const std::uint64_t before = watchedFrees();
    delete[] new char[size];
    EXPECT_TRUE(!*first && watchedFrees() == before && leadsTo(start + size - 1, {start, size, Form::Array}));
    delete[] block;
    const auto again = std::make_unique<char[]>(size);
    EXPECT_FALSE(*watchHeapBlock(addressOf(again.get())));
    EXPECT_TRUE(*first && *second && watchedFrees() == before + 1);
  }
}

TEST(HeapWatches, TellOfAReallocationOnlyIfItSucceeds) {
  for (const bool isWatched : {false, true}) {
    char* const block = strdup("contents");
    const Address start = addressOf(block);
    const auto isFreed = isWatched ? watchHeapBlock(start) : nullptr;
    if (void* const impossible = std::realloc(block, tooLarge)) FAIL() << impossible;
    EXPECT_TRUE(leadsTo(start, {start, 9, Form::Malloc}));
    EXPECT_FALSE(isWatched && *isFreed);
    void* const moved = std::realloc(hostBytes(start), 10);
    EXPECT_TRUE(!isWatched || *isFreed);
    EXPECT_STREQ(static_cast<char*>(moved), "contents");
    checkMalloc(moved, 10);
  }
}

TEST(HeapWatches, OfNoBlockAreRaisedAtOnce) {
  const auto block = std::make_unique<long[]>(4);
  EXPECT_TRUE(*watchHeapBlock(addressOf(&block[1])) && *watchHeapBlock(0) && *watchHeapBlock(~Address{0}));
}

TEST(HeapWatches, WorkInTheChildOfAFork) {
  auto block = std::make_unique<int>();
  const auto isFreed = watchHeapBlock(addressOf(block.get()));
  const pid_t child = fork();
  if (child == 0) {
    block.reset();
    _exit(*isFreed ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_TRUE(status == 0 && !*isFreed);
}

}  // namespace
}  // namespace rhizome::runtime
