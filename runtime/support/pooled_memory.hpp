// Pooled memory, for the runtime's own large arrays on the host. Faulting in fresh pages takes longer than filling
// them, so freed blocks are kept for the next launch or image, up to a limit.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace rhizome::runtime {

/// The contents are unspecified. May be called from any thread.
[[nodiscard]] void* takeFromPool(std::size_t bytes);
void returnToPool(void* block, std::size_t bytes) noexcept;

/// Asks for large pages under memory that is about to be touched for the first time.
void expectHeavyUse(void* block, std::size_t bytes) noexcept;

template <class T>
struct PooledAllocator {
  using value_type = T;

  PooledAllocator() = default;
  template <class U>
  PooledAllocator(const PooledAllocator<U>& /*other*/) {}  // NOLINT(google-explicit-constructor)

  [[nodiscard]] T* allocate(std::size_t count) { return static_cast<T*>(takeFromPool(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) noexcept { returnToPool(block, count * sizeof(T)); }
  bool operator==(const PooledAllocator&) const = default;
};

template <class T>
using PooledVector = std::vector<T, PooledAllocator<T>>;

struct ReturnToPool {
  std::size_t bytes = 0;
  void operator()(std::byte* block) const noexcept { returnToPool(block, bytes); }
};
using PooledBytes = std::unique_ptr<std::byte[], ReturnToPool>;

inline PooledBytes pooledBytes(std::size_t bytes) { return {static_cast<std::byte*>(takeFromPool(bytes)), {bytes}}; }

}  // namespace rhizome::runtime
