// A work-item's own heap, which needs no atomic and no fence. A new block is a freed one of its size class, or else is
// cut from the top.
#include <array>
#include <bit>

#include "stdlib-cl/allocator.hpp"
#include "stdlib-cl/size_class.hpp"

extern "C" [[noreturn]] void rhizomeItemHeapFull(std::uint64_t bytesWanted) noexcept;

namespace rhizome::device {

std::uint64_t itemHeaps() noexcept asm("arg.itemHeaps");
std::uint64_t itemHeapBytes() noexcept asm("arg.itemHeapBytes");
std::uint64_t itemHeapLanes() noexcept asm("arg.itemHeapLanes");
format::ArenaHeader* itemArena() noexcept asm("arg.itemArena");

void startPrivateHeap(std::uint32_t start, std::uint32_t end) noexcept asm("support.startPrivateHeap");
void startBufferHeap() noexcept asm("support.startBufferHeap");
std::byte* bufferAddress(std::byte* pointer) noexcept asm("support.bufferAddress");

namespace {

using format::BlockHeader;
using format::granule;

/// The address by which the kernel knows item memory, and two offsets in that.
thread_local std::uint64_t itemOrigin;
thread_local std::uint32_t heapTop;
thread_local std::uint32_t heapEnd;
/// A bit for each size class that has a free block, so that the lists need no clearing.
thread_local std::uint64_t freeClasses;
/// Where offset 0 lies, if item memory is in the buffer.
thread_local std::uint64_t heapBase;

template <class Object>
[[gnu::always_inline]] Object* atOffset(std::uint32_t offset) {
  return reinterpret_cast<Object*>(itemOrigin + offset);
}

std::uint64_t offsetOf(const void* pointer) { return reinterpret_cast<std::uint64_t>(pointer) - itemOrigin; }

[[gnu::always_inline]] std::uint32_t& firstFree(SizeClass sizeClass) {
  return atOffset<std::uint32_t>(format::firstItemOffset)[sizeClass.index];
}

/// These return a block's offset, or 0.
[[gnu::always_inline]] std::uint32_t takeFreed(SizeClass sizeClass, std::uint64_t alignment) {
  const std::uint64_t bit = std::uint64_t{1} << sizeClass.index;
  if (!(freeClasses & bit)) return 0;
  const std::uint32_t block = firstFree(sizeClass);
  if (alignment != 0 && (itemOrigin + block) % alignment != 0) return 0;
  const std::uint32_t next = firstFree(sizeClass) = *atOffset<std::uint32_t>(block);
  if (next == 0) freeClasses &= ~bit;
  return block;
}

[[gnu::always_inline]] std::uint32_t cut(SizeClass sizeClass, std::uint64_t alignment) {
  std::uint64_t block = heapTop + sizeof(BlockHeader);
  if (alignment != 0) block += -(itemOrigin + block) & (alignment - 1);
  const std::uint64_t end = block + sizeClass.granules * granule;
  if (end > heapEnd) return 0;
  heapTop = end;
  return block;
}

}  // namespace

void startPrivateHeap(std::uint32_t start, std::uint32_t end) noexcept {
  itemOrigin = format::itemMemoryAddress;
  heapTop = start;
  heapEnd = end;
}

/// With an `itemArena` the heap has no bytes, so every block comes from there.
void startBufferHeap() noexcept {
  const std::uint64_t lane = indexInWave() & (itemHeapLanes() - 1);
  heapTop = format::firstItemOffset + format::itemListsBytes;
  heapEnd = itemHeapBytes();
  heapBase = itemHeaps() + (indexInWave() - lane) * itemHeapBytes() + lane * format::itemWordBytes;
  // On a CPU, interleaving would only spread each heap over more cache lines.
  itemOrigin = isTunedForCpu() ? heapBase : format::itemMemoryAddress;
}

/// Leaves any other pointer as it is.
std::byte* bufferAddress(std::byte* pointer) noexcept {
  const auto address = reinterpret_cast<std::uint64_t>(pointer);
  const auto offset = static_cast<std::uint32_t>(address);
  const std::uint32_t within = offset % format::itemWordBytes;
  const std::uint64_t word = std::uint64_t{offset - within} * static_cast<std::uint32_t>(itemHeapLanes());
  const bool isMoved = !isTunedForCpu() && address >= format::itemMemoryAddress;
  return isMoved ? reinterpret_cast<std::byte*>(heapBase + word + within) : pointer;
}

bool isInItemMemory(const void* pointer) noexcept { return offsetOf(pointer) < heapEnd; }

[[gnu::noinline]] void* allocateForItem(std::size_t size, std::size_t alignment) noexcept {
  const SizeClass sizeClass(size < format::mostItemBytes ? size : format::mostItemBytes);
  std::uint32_t offset = takeFreed(sizeClass, alignment);
  if (offset == 0) offset = cut(sizeClass, alignment);
  if (offset == 0) {
    if (!itemArena()) rhizomeItemHeapFull(heapTop + alignment + (sizeClass.granules + 1) * granule);
    return allocateIn(*itemArena(), size, BlockForm::Malloc, alignment);
  }
  void* block = atOffset<void>(offset);
  // Two stores, where the members would take five.
  using Words = std::array<std::uint64_t, 2>;
  constexpr auto live = std::bit_cast<Words>(BlockHeader{0, 0, 0, BlockForm::Malloc, BlockHeader::State::Live});
  static_cast<std::uint64_t*>(block)[-2] = size;
  static_cast<std::uint64_t*>(block)[-1] = live[1] | sizeClass.granules;
  return block;
}

[[gnu::noinline]] void releaseForItem(void* block) noexcept {
  if (!block) return;
  if (!isInItemMemory(block)) {
    if (!itemArena()) failAsNotAllocated();
    return releaseInArena(*itemArena(), block, BlockForm::Malloc, 0);
  }
  markFreed(block);
  const std::uint32_t bytes = headerOf(block).granules * granule;
  if (offsetOf(block) + bytes == heapTop) {
    heapTop = offsetOf(block) - sizeof(BlockHeader);
    return;
  }
  const SizeClass sizeClass(bytes);
  const std::uint64_t bit = std::uint64_t{1} << sizeClass.index;
  *static_cast<std::uint32_t*>(block) = freeClasses & bit ? firstFree(sizeClass) : 0;
  firstFree(sizeClass) = offsetOf(block);
  freeClasses |= bit;
}

}  // namespace rhizome::device
