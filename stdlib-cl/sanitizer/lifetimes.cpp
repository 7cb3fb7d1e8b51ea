// Enters locals and new blocks in the block map, and marks them when they end. A freed block then waits in a quarantine
// before it is used again, so that a stale pointer still finds it marked.
#include "stdlib-cl/allocator.hpp"
#include "stdlib-cl/sanitizer/shadow.hpp"

namespace rhizome::device::sanitizer {

void beginLocal(Address start, std::uint64_t size, std::uint32_t declaration) SANITIZER_ENTRY(beginLocal);
void endLocal(Address start, std::uint64_t size, std::uint32_t declaration) SANITIZER_ENTRY(endLocal);
void beginSharedBlock(Address start) SANITIZER_ENTRY(beginSharedBlock);
void beginItemBlock(Address start) SANITIZER_ENTRY(beginItemBlock);
void freeSharedBlock(void* block, BlockForm form, std::size_t alignment) SANITIZER_ENTRY(freeSharedBlock);
void freeItemBlock(void* block) SANITIZER_ENTRY(freeItemBlock);
void drainSharedBlocks() SANITIZER_ENTRY(drainSharedBlocks);
void drainItemBlocks() SANITIZER_ENTRY(drainItemBlocks);

namespace {

using format::granule;
using Kind = MapEntry::Kind;

void markAlive(Address start, std::uint64_t size, Kind kind) {
  MapEntry* const entries = blockMap() + start / granule;
#pragma nounroll
  for (std::uint32_t index = 0; index <= size / granule; ++index) entries[index] = MapEntry::of(kind, index);
}

void markDead(Address start, std::uint64_t size, Kind kind, std::uint32_t position) {
  const MapEntry entry = MapEntry::of(kind, usersPosition(position));
#pragma nounroll
  for (Address index = start / granule; index <= (start + size) / granule; ++index) blockMap()[index] = entry;
}

/// Checks that a block starts at `start` and that no other work-item may still be using it, and marks it as freed.
[[gnu::noinline]] void retire(Address start) {
  const Block block = blockAt(start);
  if (block.entry.kind() == Kind::Freed) rhizomeFault("memory was freed twice, first at {0:l}", block.entry.value());
  if (block.start != start || block.entry.kind() == Kind::Local) failAsNotAllocated();
  if (block.cells != 0 && block.size != 0)
    checkForRaces(block.cells, start, block.size, format::writeAccess | freeAccess, 0, noPosition);
  markDead(start, block.size, Kind::Freed, noPosition);
}

/// A queue of the blocks that this work-item has freed, linked through their first words.
template <void (*release)(void*)>
class Quarantine {
 public:
  static void add(void* block) {
    const bool isFirst = count_++ == 0;
    if (!isFirst) *static_cast<void**>(newest_) = block;
    oldest_ = isFirst ? block : oldest_;
    newest_ = block;
    bytes_ += headerOf(block).size;
    while (count_ > mostBlocks || (count_ > 1 && bytes_ > mostBytes)) releaseOldest();
  }

  static void drain() {
    while (count_ > 0) releaseOldest();
  }

 private:
  static constexpr std::uint32_t mostBlocks = 32;
  static constexpr std::uint64_t mostBytes = 16 << 10;

  static void releaseOldest() {
    void* const block = oldest_;
    oldest_ = *static_cast<void**>(block);
    --count_;
    bytes_ -= headerOf(block).size;
    release(block);
  }

  static inline thread_local void* oldest_;
  static inline thread_local void* newest_;
  static inline thread_local std::uint32_t count_;
  static inline thread_local std::uint64_t bytes_;
};

/// The form matters only for a block of the host's, which never waits.
void releaseShared(void* block) { releaseInArena(*sharedArena(), block, BlockForm::Malloc, 0); }

}  // namespace

/// The translator has left room for a header before it.
void beginLocal(Address start, std::uint64_t size, std::uint32_t declaration) noexcept {
  headerAt(start) = {.size = size, .granules = usersPosition(declaration), .alignmentLog = 0, .form = {}, .state = {}};
  markAlive(start, size, Kind::Local);
}

void endLocal(Address start, std::uint64_t size, std::uint32_t declaration) noexcept {
  markDead(start, size, Kind::EndedLocal, declaration);
}

void beginSharedBlock(Address start) noexcept {
  const std::uint64_t size = headerAt(start).size;
  auto* const cells = reinterpret_cast<format::WordCells*>(layout().arenaCells + start * format::cellBytesPerByte);
#pragma nounroll
  for (std::uint64_t word = 0; word * format::shadowWordBytes < size; ++word) cells[word] = {};
  markAlive(start, size, Kind::SharedBlock);
}

void beginItemBlock(Address start) noexcept { markAlive(start, headerAt(start).size, Kind::ItemBlock); }

void freeSharedBlock(void* block, BlockForm form, std::size_t alignment) noexcept {
  if (!block) return;
  retire(reinterpret_cast<Address>(block));
  // A waiting block would count against the cap.
  if (headerOf(block).state == format::BlockHeader::State::Live && sharedArena()->liveCap == 0)
    return Quarantine<releaseShared>::add(block);
  releaseInArena(*sharedArena(), block, form, alignment);
}

void freeItemBlock(void* block) noexcept {
  if (!block) return;
  if (entryAt(reinterpret_cast<Address>(block)).kind() < Kind::ItemBlock) failAsNotAllocated();
  retire(reinterpret_cast<Address>(block));
  Quarantine<releaseForItem>::add(block);
}

void drainSharedBlocks() noexcept { Quarantine<releaseShared>::drain(); }

void drainItemBlocks() noexcept { Quarantine<releaseForItem>::drain(); }

}  // namespace rhizome::device::sanitizer
