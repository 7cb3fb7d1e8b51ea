#include "runtime/traverse/probe.hpp"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>

#include "runtime/support/heap_blocks.hpp"

/// Null unless the program runs under AddressSanitizer.
extern "C" [[gnu::weak]] void* __asan_region_is_poisoned(void* start, std::size_t size);  // NOLINT

namespace rhizome::runtime {
namespace {

constexpr std::uint64_t pageBytes = 4096;
/// No container needs so many reads to get from one block to the next, but links that are garbage may form a cycle.
constexpr std::uint64_t mostReadsPerRegion = 4096;

/// A program's own `operator new` may take its memory from anywhere.
bool notesOperatorNew() {
  static const bool notes = [] {
    void* const sample = ::operator new(1);
    const std::optional<HeapBlock> block = heapBlockAt(addressOf(sample));
    const bool isNoted = block && block->start == addressOf(sample) && block->size == 1;
    ::operator delete(sample);
    return isNoted;
  }();
  return notes;
}

bool isLiveBlock(const Region& region, bool mayBeDestroyed) {
  if (region.resource != 0) return true;  // It may be a part of any memory.
  if (region.count == 0 && region.spare == 1 && heapBlockAt(region.address)) return true;  // An empty valarray's.
  // A smart pointer may know only a part of its block, and its class may have an allocator of its own.
  if (!notesOperatorNew() || (region.ownership != Ownership::Storage && !mayBeDestroyed)) return true;
  const std::optional<HeapBlock> block = heapBlockAt(region.address);
  if (!block || region.ownership != Ownership::Storage) return block.has_value();
  const std::uint64_t size = region.limit() - region.address;
  if (!mayBeDestroyed || region.isSharedArray) return size <= block->start + block->size - region.address;
  return block->start == region.address && block->size == size;
}

}  // namespace

Probe::Finding Probe::inspect(const Plan& plan, Address object, bool mayBeDestroyed) {
  pointerCount_ = wildCount_ = 0;
  mayBeDestroyed_ = mayBeDestroyed;
  if (!blocks_.empty()) blocks_ = {};
  try {
    inspectRegion({.address = object, .plan = &plan});
  } catch (const InvalidObject&) {
    return Finding::Invalid;
  }
  if (wildCount_ != 0) return wildCount_ < pointerCount_ ? Finding::SomeWild : Finding::AllWild;
  return pointerCount_ == 0 ? Finding::NoPointers : Finding::Pointers;
}

void Probe::inspectRegion(const Region& region) {
  readsSinceRegion_ = 0;
  forEachWord(region, at(region.address, region.size()), [&](std::uint64_t, Word::Kind kind, Address value, Address) {
    if (kind == Word::Kind::Vtable && (heapBlockAt(value) || !isReadable(value - sizeof(Address), sizeof(Address))))
      throw InvalidObject("it has no vtable");
    if (value != 0) ++pointerCount_;
  });
  forEachSlot(region, [&](const Rule& rule, Address slot) {
    readsSinceRegion_ = 0;
    try {
      rule.trace(*this, slot, *this);
    } catch (const InvalidObject&) {
      throw;
    } catch (const CopyError&) {  // NOLINT(bugprone-empty-catch): it may be alive, so the traversal must refuse it.
    }
  });
}

void Probe::reach(const Region& region) {
  readsSinceRegion_ = 0;
  if (region.isBorrowed()) {
    if (!heapBlockAt(region.address) && !isReadable(region.address, 1)) ++wildCount_;
  } else if (region.ownership == Ownership::Inline) {
    if (!region.plan->isFlat()) inspectRegion(region);
  } else if (!isReadable(region.address, region.size()) || !isLiveBlock(region, mayBeDestroyed_) ||
             (region.ownership != Ownership::Shared && !blocks_.insert(region.address).second)) {
    throw InvalidObject("it owns no valid block");
  }
}

const std::byte* Probe::at(Address address, std::uint64_t size) const {
  if (++readsSinceRegion_ > mostReadsPerRegion || !isReadable(address, size)) throw InvalidObject("it cannot be read");
  return hostBytes(address);
}

bool Probe::isReadable(Address address, std::uint64_t size) const {
  if (address + size < address) return false;
  const std::optional<HeapBlock> block = heapBlockAt(address);
  if (block) return address + size <= block->start + block->size;
  for (Address page = address / pageBytes; page * pageBytes < address + size; ++page)
    if (!isPageReadable(page)) return false;
  return !__asan_region_is_poisoned || !__asan_region_is_poisoned(hostBytes(address), size);
}

std::uint64_t Probe::lengthOfText(Address start, std::uint64_t size) const {
  Address readableEnd = start;
  for (std::uint64_t length = 0;; ++length) {
    const Address character = start + length * size;
    if (character + size > readableEnd) {
      const Address pageEnd = alignUp(character + size, pageBytes);
      readableEnd = isReadable(character, pageEnd - character) ? pageEnd : character + size;
      if (!isReadable(character, size)) return length;
    }
    if (isZero(character, size)) return length + 1;
  }
}

/// The operating system makes the read, so a bad address is an error and no signal.
bool Probe::isPageReadable(Address page) const {
  const auto [known, isNew] = readablePages_.try_emplace(page);
  if (!isNew) return known->second;
  char byte = 0;
  const iovec to{&byte, 1};
  const iovec from{hostBytes(page * pageBytes), 1};
  return known->second = syscall(SYS_process_vm_readv, getpid(), &to, 1, &from, 1, 0) == 1 || errno != EFAULT;
}

}  // namespace rhizome::runtime
