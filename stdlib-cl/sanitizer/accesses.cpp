// Checks an access against the block of its *base*, the pointer that its address was computed from. So an overrun is
// found however far it goes, even into another block.
#include "stdlib-cl/sanitizer/shadow.hpp"

namespace rhizome::device::sanitizer {

struct Extent {
  Address start;
  std::uint64_t size;
};

Extent readOnlyExtent(Address base) SANITIZER_ENTRY(readOnlyExtent);
void checkAccess(Address base, Address address, std::uint64_t size, std::uint32_t flags, std::uint64_t value,
                 std::uint32_t position) SANITIZER_ENTRY(checkAccess);
[[noreturn]] void failInLocal(std::uint64_t offset, std::uint64_t size, std::uint32_t declaration, std::uint32_t flags,
                              std::uint32_t position) SANITIZER_ENTRY(failInLocal);

namespace {

using Kind = MapEntry::Kind;

// A fault's message must be a literal.
#define FAIL_ON_ACCESS(flags, rest, ...)                                                  \
  do {                                                                                    \
    if (((flags) & format::writeAccess) != 0) rhizomeFault("a write " rest, __VA_ARGS__); \
    rhizomeFault("a read " rest, __VA_ARGS__);                                            \
  } while (false)

bool isAligned(Address address, std::uint32_t flags) { return (address & flags >> format::accessAlignmentShift) == 0; }

/// Programs do form pointers just outside an array, as for indices that start at 1. Such a base says nothing.
[[gnu::always_inline]] Block blockToAccess(Address base, Address address) {
  const Block block = blockAt(base);
  return block.holds(base, 0) || base < format::headerAddress ? block : blockAt(address);
}

[[noreturn]] void failOutsideLocal(std::uint64_t offset, std::uint64_t size, std::uint32_t declaration,
                                   std::uint32_t flags) {
  FAIL_ON_ACCESS(flags, "at byte {0} overruns the {1:u} bytes of the local that was declared at {2:l}", offset, size,
                 declaration);
}

[[noreturn, gnu::noinline, gnu::flatten]] void failOnAccess(Address base, Address address, std::uint64_t size,
                                                            std::uint32_t flags, std::uint32_t position) {
  blame(position);
  Block block = blockToAccess(base, address);
  if (block.entry.kind() == Kind::None) block = blockAt(base);
  const Kind kind = block.entry.kind();
  if (base < format::headerAddress) rhizomeFault("null pointer dereference");
  if (kind == Kind::None) FAIL_ON_ACCESS(flags, "through a pointer that leads to no object (address {0:u})", address);
  if (kind == Kind::Freed)
    FAIL_ON_ACCESS(flags, "of memory that was freed at {0:l}: a use after free", block.entry.value());
  if (kind == Kind::EndedLocal)
    FAIL_ON_ACCESS(flags, "of the local that was declared at {0:l}, after its scope or function has ended",
                   block.entry.value());
  if (!block.holds(address, size)) {
    // The first byte that is outside.
    const std::uint64_t offset = block.holds(address, 0) ? block.size : address - block.start;
    if (kind == Kind::Local) failOutsideLocal(offset, block.size, headerAt(block.start).granules, flags);
    if (kind == Kind::SharedBlock || kind == Kind::ItemBlock)
      FAIL_ON_ACCESS(flags, "at byte {0} overruns a block of {1:u} bytes that the kernel allocated", offset,
                     block.size);
    FAIL_ON_ACCESS(flags, "at byte {0} overruns the {1:u} bytes of {2:b}", offset, block.size, block.start);
  }
  if (!isAligned(address, flags))
    FAIL_ON_ACCESS(flags, "is misaligned: its type needs an address that is a multiple of {0}",
                   (flags >> format::accessAlignmentShift) + 1);
  rhizomeFault("a write to {0:b}, which is a constant or lies beyond the pointer's own block", block.start);
}

}  // namespace

[[gnu::always_inline]] Block blockAt(Address address) noexcept {
  const MapEntry entry = entryAt(address);
  const Kind kind = entry.kind();
  if (kind == Kind::ReadOnly || kind == Kind::Writable) {
    const format::ShadowBlock& known = blockTable()[entry.value()];
    return {entry, known.start, known.size, known.cells};
  }
  if (kind == Kind::None || kind >= Kind::Freed) return {entry};
  const Address start = (address / format::granule - entry.value()) * format::granule;
  const std::uint64_t size = headerAt(start).size;
  // An exception may have skipped the end of a local, whose header another frame has overwritten since.
  if (size > layout().mappedBytes - start) return {};
  return {entry, start, size, kind == Kind::SharedBlock ? layout().arenaCells + start * format::cellBytesPerByte : 0};
}

/// The block of `base`, if nothing writes that; else nothing. A read inside it needs no other check. The answer is the
/// same throughout a launch, so it can be taken out of loops.
Extent readOnlyExtent(Address base) noexcept {
  const MapEntry entry = entryAt(base);
  if (entry.kind() != Kind::ReadOnly) return {};
  const format::ShadowBlock& block = blockTable()[entry.value()];
  return {block.start, block.size};
}

void checkAccess(Address base, Address address, std::uint64_t size, std::uint32_t flags, std::uint64_t value,
                 std::uint32_t position) noexcept {
  if (size == 0) return;
  const Block block = blockToAccess(base, address);
  const bool changesConstant = (flags & format::writeAccess) != 0 && block.entry.kind() == Kind::ReadOnly;
  if (!block.holds(address, size) || !isAligned(address, flags) || changesConstant)
    failOnAccess(base, address, size, flags, position);
  if (block.cells == 0) return;
  checkForRaces(block.cellsAt(address), address, size, flags, value, position);
}

[[gnu::noinline]] void failInLocal(std::uint64_t offset, std::uint64_t size, std::uint32_t declaration,
                                   std::uint32_t flags, std::uint32_t position) noexcept {
  blame(position);
  failOutsideLocal(offset, size, declaration, flags);
}

}  // namespace rhizome::device::sanitizer
