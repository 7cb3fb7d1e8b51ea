// The start of every `shared_ptr` control block in libstdc++.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

#include "runtime/graph/memory.hpp"

namespace rhizome::graph {

struct Counts {
  std::int32_t strong = 0;
  std::int32_t weak = 0;  ///< In a control block, all strong owners together add one to this.
};

/// Where its `Counts` are: after the vtable pointer.
inline constexpr std::uint64_t countsOffset = sizeof(Address);
inline constexpr std::uint64_t controlHeaderBytes = countsOffset + sizeof(Counts);

/// Other threads may be changing them.
inline Counts loadCounts(const std::byte* controlBlock) {
  auto& counts = *reinterpret_cast<Counts*>(const_cast<std::byte*>(controlBlock + countsOffset));
  return {std::atomic_ref(counts.strong).load(), std::atomic_ref(counts.weak).load()};
}

/// Copies its vtable pointer and its counts, and returns their size.
inline std::uint64_t copyControlHeader(std::byte* to, const std::byte* controlBlock) {
  store(to, load(controlBlock));
  store(to + countsOffset, loadCounts(controlBlock));
  return controlHeaderBytes;
}

/// Whether the byte at `offset` in a control block belongs to its counts.
constexpr bool isInCounts(std::uint64_t offset) { return offset - countsOffset < sizeof(Counts); }

/// These give up one count of a control block on the host, as the destructors of smart pointers do.
inline void releaseShare(Address controlBlock) {
  reinterpret_cast<std::_Sp_counted_base<>*>(controlBlock)->_M_release();
}
inline void releaseWeakShare(Address controlBlock) {
  reinterpret_cast<std::_Sp_counted_base<>*>(controlBlock)->_M_weak_release();
}

}  // namespace rhizome::graph
