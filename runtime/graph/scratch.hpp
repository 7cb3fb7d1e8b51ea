// Working memory. The system takes longer to hand out fresh pages than a copy takes to fill them, so large blocks are
// kept for the next launch or image, up to a limit.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace rhizome::graph {

/// The contents are unspecified. May be called from any thread.
[[nodiscard]] void* takeScratch(std::size_t bytes);
void returnScratch(void* block, std::size_t bytes) noexcept;

/// Asks for large pages under memory that is about to be touched for the first time.
void expectHeavyUse(void* block, std::size_t bytes) noexcept;

template <class T>
struct ScratchAllocator {
  using value_type = T;

  ScratchAllocator() = default;
  template <class U>
  ScratchAllocator(const ScratchAllocator<U>& /*other*/) {}  // NOLINT(google-explicit-constructor)

  [[nodiscard]] T* allocate(std::size_t count) { return static_cast<T*>(takeScratch(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) noexcept { returnScratch(block, count * sizeof(T)); }
  bool operator==(const ScratchAllocator&) const = default;
};

template <class T>
using ScratchVector = std::vector<T, ScratchAllocator<T>>;

struct ScratchReturn {
  std::size_t bytes = 0;
  void operator()(std::byte* block) const noexcept { returnScratch(block, bytes); }
};
using ScratchBytes = std::unique_ptr<std::byte[], ScratchReturn>;

inline ScratchBytes scratchBytes(std::size_t bytes) { return {static_cast<std::byte*>(takeScratch(bytes)), {bytes}}; }

}  // namespace rhizome::graph
