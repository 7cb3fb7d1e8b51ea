// The device's side of `SANITIZE`: its view of the shadow memory ("format/shadow.hpp"), and what its files share.
//
// The passes in "translator/transforms/sanitize" call the functions that are labelled "support.sanitizer.NAME". A
// `position` is an index into `Catalog::positions`, or `noPosition` for the line of the user's call.
#pragma once

#include "format/shadow.hpp"
#include "stdlib-cl/device.hpp"

#define SANITIZER_ENTRY(name) noexcept asm("support.sanitizer." #name)

namespace rhizome::device::sanitizer {

using format::MapEntry;
using Address = std::uint64_t;

inline constexpr std::uint32_t noPosition = ~std::uint32_t{0};

const format::ShadowLayout* layoutAddress() noexcept asm("arg.shadow");

inline const format::ShadowLayout& layout() { return *layoutAddress(); }
inline const format::ShadowBlock* blockTable() { return reinterpret_cast<const format::ShadowBlock*>(layout().blocks); }
inline MapEntry* blockMap() { return reinterpret_cast<MapEntry*>(layout().map); }

inline MapEntry entryAt(Address address) {
  return address < layout().mappedBytes ? blockMap()[address / format::granule] : MapEntry{};
}

inline format::BlockHeader& headerAt(Address start) { return reinterpret_cast<format::BlockHeader*>(start)[-1]; }

/// It is empty unless it is alive.
struct Block {
  MapEntry entry;
  Address start = 0;
  std::uint64_t size = 0;
  Address cells = 0;  ///< As in `format::ShadowBlock`.

  [[nodiscard]] bool holds(Address address, std::uint64_t bytes) const {
    return address - start <= size && bytes <= size - (address - start);
  }
  [[nodiscard]] Address cellsAt(Address address) const {
    return cells + (address / format::shadowWordBytes - start / format::shadowWordBytes) * sizeof(format::WordCells);
  }
};

/// What the map has at `address`.
Block blockAt(Address address) noexcept;

/// Resolves `noPosition`.
std::uint32_t usersPosition(std::uint32_t position) noexcept;
/// Makes `position` the line of the fault that is about to be raised.
void blame(std::uint32_t position) noexcept;

/// Freeing conflicts with any other access, as a write does. But it has no value that another write could share.
inline constexpr std::uint32_t freeAccess = 1U << 31;

/// Fails if an earlier access of the same bytes by another work-item conflicts with this one and is not ordered before
/// it. `cells` are those of its first word, and `flags` are `format::AccessFlag`s. A write's byte `k` is byte `k % 8`
/// of `value`, unless it is a copy.
void checkForRaces(Address cells, Address address, std::uint64_t size, std::uint32_t flags, std::uint64_t value,
                   std::uint32_t position) noexcept;

}  // namespace rhizome::device::sanitizer
