// Blocks come in size classes. A freed block goes on a lock-free list for its class, and a new one is taken from such
// a list or else cut from the arena. Items are spread over many lists and stripes.
#include "stdlib-cl/allocator.hpp"

#include <utility>

extern "C" [[noreturn]] void rhizomeArenaFull(std::uint64_t bytesWanted) noexcept;

namespace rhizome::device {

format::ArenaHeader* arena() noexcept asm("arg.arena");

namespace {

using format::BlockHeader;
using format::granule;

constexpr std::uint64_t largestStriped = 4096;
constexpr std::uint64_t largestBlock = std::uint64_t{1} << 35;

/// A list's head holds a block's address in granules, and above it a count of changes. Without the count, a block
/// that was taken and put back meanwhile would pass for an unchanged list.
constexpr unsigned changeShift = 36;
constexpr std::uint64_t addressMask = (std::uint64_t{1} << changeShift) - 1;

/// Classes hold 1, 2, 3, 4, 6, 8, 12, 16... granules.
struct SizeClass {
  explicit SizeClass(std::uint64_t bytes) {
    const std::uint64_t below = bytes == 0 ? 0 : (bytes - 1) / granule;
    if (below < 2) {
      index = below;
      granules = below + 1;
      return;
    }
    const unsigned power = 63 - __builtin_clzll(below);
    const unsigned isUpperHalf = (below >> (power - 1)) & 1;
    index = 2 * power + isUpperHalf;
    granules = (3 + isUpperHalf) << (power - 1);
  }

  std::uint32_t index;
  std::uint32_t granules;
};

/// Large size classes have fewer lists, or each list would keep a large block unused.
std::uint64_t& freeList(SizeClass sizeClass) {
  constexpr unsigned firstSharedClass = 12;
  const std::uint64_t halvedPerClass = ((arena()->listCount << firstSharedClass) - 1) >> sizeClass.index;
  const std::uint64_t list = indexInWave() & (arena()->listCount - 1) & halvedPerClass;
  return reinterpret_cast<std::uint64_t*>(arena() + 1)[sizeClass.index * arena()->listCount + list];
}

bool replaceHead(std::uint64_t& list, std::uint64_t& seen, std::uint64_t address) {
  const std::uint64_t head = ((seen >> changeShift) + 1) << changeShift | address;
  return __atomic_compare_exchange_n(&list, &seen, head, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

void* takeFreed(SizeClass sizeClass) {
  std::uint64_t& list = freeList(sizeClass);
  for (std::uint64_t head = __atomic_load_n(&list, __ATOMIC_RELAXED); head & addressMask;) {
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    auto* block = reinterpret_cast<std::uint64_t*>((head & addressMask) * granule);
    if (replaceHead(list, head, __atomic_load_n(block, __ATOMIC_RELAXED) & addressMask)) return block;
  }
  return nullptr;
}

void putFreed(void* block) {
  std::uint64_t& list = freeList(SizeClass(headerOf(block).granules * granule));
  std::uint64_t head = __atomic_load_n(&list, __ATOMIC_RELAXED);
  do {
    __atomic_store_n(static_cast<std::uint64_t*>(block), head & addressMask, __ATOMIC_RELAXED);
    __atomic_thread_fence(__ATOMIC_RELEASE);
  } while (!replaceHead(list, head, reinterpret_cast<std::uint64_t>(block) / granule));
}

BlockHeader* cut(std::uint64_t bytes) {
  format::ArenaHeader& header = *arena();
  std::uint32_t region = bytes <= largestStriped ? indexInWave() % format::stripeCount : format::commonRegion;
  for (;; region = format::commonRegion) {
    const std::uint64_t start = __atomic_fetch_add(&header.regions[region].claimed, bytes, __ATOMIC_RELAXED);
    if (start + bytes <= header.regionBytes(region))
      return reinterpret_cast<BlockHeader*>(reinterpret_cast<std::byte*>(&header) + header.regionOffset(region) +
                                            start);
    if (region == format::commonRegion) rhizomeArenaFull(start + bytes);
    if (start <= header.regionBytes(region)) header.regions[region].overflowAt = start;
  }
}

void countLive(std::uint64_t size) {
  const std::uint64_t cap = arena()->liveCap;
  const bool isPastCap =
      cap != 0 && (size > cap || __atomic_add_fetch(&arena()->liveBytes, size, __ATOMIC_RELAXED) > cap);
  if (isPastCap)
    rhizomeFault("allocating {0:u} bytes passes the cap of {1:u} set by Options::allocationBytes", size, cap);
  if (size > largestBlock) rhizomeFault("{0:u} bytes are more than a device can allocate at once", size);
}

BlockHeader filler(std::uint64_t granules) {
  return {0, static_cast<std::uint32_t>(granules - 1), 0, BlockForm::Object, BlockHeader::State::Freed};
}

}  // namespace

[[gnu::noinline]] void* allocate(std::size_t size, BlockForm form) noexcept {
  countLive(size);
  const SizeClass sizeClass(size);
  void* block = takeFreed(sizeClass);
  if (!block) block = cut((sizeClass.granules + 1) * granule) + 1;
  headerOf(block) = {size, sizeClass.granules, 0, form, BlockHeader::State::Live};
  return block;
}

[[gnu::noinline]] void* allocateAligned(std::size_t size, std::size_t alignment, BlockForm form) noexcept {
  countLive(size);
  const SizeClass sizeClass(size);
  void* block = takeFreed(sizeClass);
  if (block && reinterpret_cast<std::uint64_t>(block) % alignment != 0) putFreed(std::exchange(block, nullptr));
  if (!block) {
    // The padding on either side becomes a free block, so that the host can still walk from block to block.
    const std::uint64_t slack = (alignment - 1) / granule;
    BlockHeader* start = cut((sizeClass.granules + 1 + slack) * granule);
    const std::uint64_t before = (-reinterpret_cast<std::uint64_t>(start + 1) & (alignment - 1)) / granule;
    if (before > 0) *start = filler(before);
    if (before < slack) start[before + 1 + sizeClass.granules] = filler(slack - before);
    block = start + before + 1;
  }
  const auto alignmentLog = static_cast<std::uint8_t>(__builtin_ctzll(alignment));
  headerOf(block) = {size, sizeClass.granules, alignmentLog, form, BlockHeader::State::Live};
  return block;
}

[[gnu::noinline]] void release(void* block, BlockForm form, std::size_t alignment) noexcept {
  if (!block) return;
  BlockHeader& header = headerOf(block);
  if (header.state == BlockHeader::State::Freed) rhizomeFault("memory was freed twice");
  const bool isFromHost = header.state == BlockHeader::State::FromHost;
  if (header.state != BlockHeader::State::Live && !isFromHost) rhizomeFault("what was freed had not been allocated");
  header.state = BlockHeader::State::Freed;
  if (isFromHost) {  // The host will free it in the same way.
    header.form = form;
    header.alignmentLog = alignment == 0 ? 0 : __builtin_ctzll(alignment);
    return;
  }
  if (arena()->liveCap != 0) __atomic_fetch_sub(&arena()->liveBytes, header.size, __ATOMIC_RELAXED);
  putFreed(block);
}

}  // namespace rhizome::device
