// A launch in steps runs one kernel several times in a row, with one transfer of its objects and one wait. Each step
// sees all that the earlier ones wrote. The steps share working memory, which stays on the device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "rhizome/work_item.hpp"

namespace rhizome::detail {

struct Steps {
  struct Step {
    std::uint64_t code;  ///< What `currentStep` returns.
    std::size_t items;   ///< It is rounded up to whole groups.
  };

  /// Working memory that holds objects with destructors. The host zeroes it first and calls `destroy` last, so that an
  /// exception leaks nothing. A device drops all its memory after a failure.
  struct Objects {
    std::size_t offset;
    std::size_t bytes;
    void (*destroy)(void* start, std::size_t bytes) noexcept;
  };

  static constexpr std::size_t alignment = 256;  ///< Of the working memory.

  std::vector<Step> list;
  std::size_t workingBytes = 0;
  std::vector<Objects> objects;
  /// Takes the number, of up to 8 bytes, that the kernel leaves at `returnedNumber`. Unlike a variable, it needs no
  /// transfer of its own.
  std::span<std::byte> returned;
};

#ifdef __RHIZOME_TRANSLATOR__

// The device library defines these. After a failed step the code is all ones, for which a kernel must do nothing.
std::uint64_t currentStep() noexcept;
void* workingMemoryAt(std::size_t offset) noexcept;
void* returnedNumber() noexcept;

#else

/// 0 in a launch without steps.
inline std::uint64_t currentStep() noexcept { return currentItem.step; }
inline void* workingMemoryAt(std::size_t offset) noexcept { return currentItem.workingMemory + offset; }
inline void* returnedNumber() noexcept { return currentItem.returned; }

#endif

}  // namespace rhizome::detail
