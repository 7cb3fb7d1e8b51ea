// The heap that all work-items share. A freed block goes on a lock-free list for its size class, and a new one is taken
// from such a list or else cut from the arena. Items are spread over many lists and stripes.
#include <utility>

#include "stdlib-cl/allocator.hpp"
#include "stdlib-cl/size_class.hpp"

extern "C" [[noreturn]] void rhizomeArenaFull(std::uint64_t bytesWanted) noexcept;

namespace rhizome::device {

namespace {

using format::ArenaHeader;
using format::BlockHeader;
using format::granule;

constexpr std::uint64_t largestStriped = 4096;
constexpr std::uint64_t largestBlock = std::uint64_t{1} << 35;

/// A list's head holds a block's address in granules, and above it a count of changes. Without the count, a block
/// that was taken and put back meanwhile would pass for an unchanged list.
constexpr unsigned changeShift = 36;
constexpr std::uint64_t addressMask = (std::uint64_t{1} << changeShift) - 1;

std::uint64_t& freeList(ArenaHeader& arena, SizeClass sizeClass) {
  const std::uint64_t list = indexInWave() & (arena.listsOf(sizeClass.index) - 1);
  return reinterpret_cast<std::uint64_t*>(&arena + 1)[arena.firstListOf(sizeClass.index) + list];
}

// Functions with atomics are inlined into the entry points, by whose names the translator knows to leave those
// unmarked.
[[gnu::always_inline]] bool replaceHead(std::uint64_t& list, std::uint64_t& seen, std::uint64_t address) {
  const std::uint64_t head = ((seen >> changeShift) + 1) << changeShift | address;
  return __atomic_compare_exchange_n(&list, &seen, head, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

[[gnu::always_inline]] void* takeFreed(ArenaHeader& arena, SizeClass sizeClass) {
  std::uint64_t& list = freeList(arena, sizeClass);
  for (std::uint64_t head = __atomic_load_n(&list, __ATOMIC_RELAXED); head & addressMask;) {
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    auto* block = reinterpret_cast<std::uint64_t*>((head & addressMask) * granule);
    if (replaceHead(list, head, __atomic_load_n(block, __ATOMIC_RELAXED) & addressMask)) return block;
  }
  return nullptr;
}

[[gnu::always_inline]] void putFreed(ArenaHeader& arena, void* block) {
  std::uint64_t& list = freeList(arena, SizeClass(headerOf(block).granules * granule));
  std::uint64_t head = __atomic_load_n(&list, __ATOMIC_RELAXED);
  do {
    __atomic_store_n(static_cast<std::uint64_t*>(block), head & addressMask, __ATOMIC_RELAXED);
    __atomic_thread_fence(__ATOMIC_RELEASE);
  } while (!replaceHead(list, head, reinterpret_cast<std::uint64_t>(block) / granule));
}

[[gnu::always_inline]] BlockHeader* cut(ArenaHeader& arena, std::uint64_t bytes) {
  std::uint32_t region = bytes <= largestStriped ? indexInWave() % format::stripeCount : format::commonRegion;
  for (;; region = format::commonRegion) {
    const std::uint64_t start = __atomic_fetch_add(&arena.regions[region].claimed, bytes, __ATOMIC_RELAXED);
    if (start + bytes <= arena.regionBytes(region))
      return reinterpret_cast<BlockHeader*>(reinterpret_cast<std::byte*>(&arena) + arena.regionOffset(region) + start);
    if (region == format::commonRegion) rhizomeArenaFull(start + bytes);
    if (start <= arena.regionBytes(region)) arena.regions[region].overflowAt = start;
  }
}

[[gnu::always_inline]] void countLive(ArenaHeader& arena, std::uint64_t size) {
  const std::uint64_t cap = arena.liveCap;
  const bool isPastCap = cap != 0 && (size > cap || __atomic_add_fetch(&arena.liveBytes, size, __ATOMIC_RELAXED) > cap);
  if (isPastCap)
    rhizomeFault("allocating {0:u} bytes passes the cap of {1:u} set by Options::allocationBytes", size, cap);
  if (size > largestBlock) rhizomeFault("{0:u} bytes are more than a device can allocate at once", size);
}

BlockHeader filler(std::uint64_t granules) {
  return {0, static_cast<std::uint32_t>(granules - 1), 0, BlockForm::Object, BlockHeader::State::Freed};
}

}  // namespace

[[gnu::noinline]] void* allocateInArena(ArenaHeader& arena, std::size_t size, BlockForm form) noexcept {
  countLive(arena, size);
  const SizeClass sizeClass(size);
  void* block = takeFreed(arena, sizeClass);
  if (!block) block = cut(arena, (sizeClass.granules + 1) * granule) + 1;
  headerOf(block) = {size, sizeClass.granules, 0, form, BlockHeader::State::Live};
  return block;
}

[[gnu::noinline]] void* allocateAlignedInArena(ArenaHeader& arena, std::size_t size, BlockForm form,
                                               std::size_t alignment) noexcept {
  countLive(arena, size);
  const SizeClass sizeClass(size);
  void* block = takeFreed(arena, sizeClass);
  if (block && reinterpret_cast<std::uint64_t>(block) % alignment != 0) putFreed(arena, std::exchange(block, nullptr));
  if (!block) {
    // The padding on either side becomes a free block, so that the host can still walk from block to block.
    const std::uint64_t slack = (alignment - 1) / granule;
    BlockHeader* start = cut(arena, (sizeClass.granules + 1 + slack) * granule);
    const std::uint64_t before = (-reinterpret_cast<std::uint64_t>(start + 1) & (alignment - 1)) / granule;
    if (before > 0) *start = filler(before);
    if (before < slack) start[before + 1 + sizeClass.granules] = filler(slack - before);
    block = start + before + 1;
  }
  const auto alignmentLog = static_cast<std::uint8_t>(__builtin_ctzll(alignment));
  headerOf(block) = {size, sizeClass.granules, alignmentLog, form, BlockHeader::State::Live};
  return block;
}

[[gnu::noinline]] void releaseInArena(ArenaHeader& arena, void* block, BlockForm form, std::size_t alignment) noexcept {
  if (!block) return;
  BlockHeader& header = headerOf(block);
  if (markFreed(block) == BlockHeader::State::FromHost) {  // The host will free it in the same way.
    header.form = form;
    header.alignmentLog = alignment == 0 ? 0 : __builtin_ctzll(alignment);
    return;
  }
  if (arena.liveCap != 0) __atomic_fetch_sub(&arena.liveBytes, header.size, __ATOMIC_RELAXED);
  // Without the fence, this item's writes to the block could land after those of its next owner.
  if (hasDeviceFence()) putFreed(arena, block);
}

}  // namespace rhizome::device
