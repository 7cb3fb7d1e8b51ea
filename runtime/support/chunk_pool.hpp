// Large, numbered objects that many threads add at once. They never move, and all end with the pool.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <mutex>

#include "runtime/support/pooled_memory.hpp"

namespace rhizome::runtime {

/// `Chunk` has no constructor and no destructor.
template <class Chunk>
class ChunkPool {
 public:
  /// Returns the number of a new chunk, whose contents are unspecified.
  std::uint32_t add() {
    const std::scoped_lock lock(mutex_);
    const auto [slab, index, size] = placeOf(count_);
    if (index == 0) slabs_[slab] = pooledBytes(size * sizeof(Chunk));
    return count_++;
  }

  [[nodiscard]] Chunk& operator[](std::uint32_t number) const {
    // Chunks that are added in a row lie far apart, or their threads would all wait for one page to be cleared.
    constexpr std::uint64_t lanes = 16;
    const auto [slab, index, size] = placeOf(number);
    const std::uint64_t spread = size < lanes ? index : index % lanes * (size / lanes) + index / lanes;
    return reinterpret_cast<Chunk*>(slabs_[slab].get())[spread];
  }
  /// Not while a thread may be adding one.
  [[nodiscard]] std::uint32_t size() const { return count_; }

 private:
  struct Place {
    std::uint64_t slab;
    std::uint64_t index;
    std::uint64_t size;  ///< Of the slab.
  };

  /// The chunks come in slabs, which double in size after every four.
  static Place placeOf(std::uint64_t number) {
    const std::uint64_t doublings = std::bit_width(number + 4) - 3;
    const std::uint64_t size = std::uint64_t{1} << doublings;
    return {4 * doublings + ((number + 4) >> doublings) - 4, (number + 4) & (size - 1), size};
  }

  std::mutex mutex_;
  std::uint32_t count_ = 0;
  std::array<PooledBytes, 4 * 32> slabs_;
};

}  // namespace rhizome::runtime
