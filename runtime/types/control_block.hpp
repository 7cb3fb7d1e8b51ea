// Reads and changes reference counts. A libstdc++ `shared_ptr` control block starts with a vtable pointer and these.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

#include "runtime/types/memory.hpp"

namespace rhizome::runtime {

struct Counts {
  std::int32_t strong = 0;
  std::int32_t weak = 0;  ///< In a control block, all strong owners together add one to this.

  Counts operator+(Counts other) const { return {strong + other.strong, weak + other.weak}; }
  Counts operator-(Counts other) const { return {strong - other.strong, weak - other.weak}; }
  bool operator==(const Counts&) const = default;
};

/// Where its `Counts` are: after the vtable pointer.
inline constexpr std::uint64_t countsOffset = sizeof(Address);
inline constexpr std::uint64_t controlHeaderBytes = countsOffset + sizeof(Counts);

/// Reads them atomically, since other threads may be changing them.
inline Counts loadCounts(const std::byte* controlBlock) {
  auto& counts = *reinterpret_cast<Counts*>(const_cast<std::byte*>(controlBlock + countsOffset));
  return {std::atomic_ref(counts.strong).load(), std::atomic_ref(counts.weak).load()};
}

/// Copies the vtable pointer and the counts, and returns how many bytes that is.
inline std::uint64_t copyControlHeader(std::byte* to, const std::byte* controlBlock) {
  store(to, load(controlBlock));
  store(to + countsOffset, loadCounts(controlBlock));
  return controlHeaderBytes;
}

/// Whether the byte at `offset` in a control block belongs to its counts.
constexpr bool isInCounts(std::uint64_t offset) { return offset - countsOffset < sizeof(Counts); }

/// The counts of a control block on the host.
inline Counts& countsAt(Address controlBlock) {
  return *reinterpret_cast<Counts*>(hostBytes(controlBlock + countsOffset));
}

/// Other threads may be copying their own pointers to a shared object, so its counts are adjusted, never overwritten.
/// Returns the earlier counts.
inline Counts adjustCounts(Address controlBlock, Counts change) noexcept {
  Counts& counts = countsAt(controlBlock);
  return {std::atomic_ref(counts.strong).fetch_add(change.strong), std::atomic_ref(counts.weak).fetch_add(change.weak)};
}

/// These give up one count as the destructors of smart pointers do, so they may destroy the object and free the block.
inline void releaseShare(Address controlBlock) {
  reinterpret_cast<std::_Sp_counted_base<>*>(controlBlock)->_M_release();
}
inline void releaseWeakShare(Address controlBlock) {
  reinterpret_cast<std::_Sp_counted_base<>*>(controlBlock)->_M_weak_release();
}

}  // namespace rhizome::runtime
