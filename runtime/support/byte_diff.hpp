// Writes only the bytes that changed. The others may be read-only, or in use by another thread.
#pragma once

#include <span>

#include "runtime/support/address.hpp"

namespace rhizome::runtime {

/// Stores into `to` the bytes of `after` that differ from those of `before`. Large ranges use all cores.
void writeChanges(std::byte* to, const std::byte* before, const std::byte* after, std::uint64_t size) noexcept;

/// Toggles in `to` the bits that are set in `flips`.
void flipBits(std::byte* to, std::span<const std::byte> flips) noexcept;

/// A faster form for short ranges that belong to one writer: all or nothing is copied.
inline void copyIfChanged(std::byte* to, const std::byte* from, std::uint64_t size) noexcept {
  if (std::memcmp(to, from, size) != 0) std::memcpy(to, from, size);
}

}  // namespace rhizome::runtime
