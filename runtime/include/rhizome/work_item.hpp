// What a kernel class is written with: the annotation, and a work-item's place in its launch.
#pragma once

#include <cstddef>
#include <cstdint>

#include "rhizome/detail/requirements.hpp"

#ifdef __RHIZOME_TRANSLATOR__
#define RHIZOME_KERNEL [[clang::annotate("rhizome.kernel")]]
#else
#define RHIZOME_KERNEL
#endif

namespace rhizome {

namespace detail {

/// The item that a host thread is running. Outside a launch it is item 0 of 1.
struct WorkItem {
  std::size_t id[3] = {0, 0, 0};
  std::size_t globalSize[3] = {1, 1, 1};
  std::size_t groupSize[3] = {1, 1, 1};
  // For a launch in steps.
  std::uint64_t step = 0;
  std::byte* workingMemory = nullptr;
  void* returned = nullptr;
};

extern constinit thread_local WorkItem currentItem;

}  // namespace detail

/// True only in code that OpenCL runs. A branch that it rules out may hold host-only code.
bool onDevice() noexcept;

#ifdef __RHIZOME_TRANSLATOR__

// The device library defines these.
std::size_t globalId(unsigned dimension = 0) noexcept;
std::size_t localId(unsigned dimension = 0) noexcept;
std::size_t groupId(unsigned dimension = 0) noexcept;
std::size_t globalSize(unsigned dimension = 0) noexcept;
std::size_t groupSize(unsigned dimension = 0) noexcept;
std::size_t groupCount(unsigned dimension = 0) noexcept;

#else

// As in OpenCL, a dimension past the third has one item.

/// Equal to `groupId(d) * groupSize(d) + localId(d)`.
inline std::size_t globalId(unsigned dimension = 0) noexcept {
  return dimension < 3 ? detail::currentItem.id[dimension] : 0;
}

/// The size that the launch asked for.
inline std::size_t globalSize(unsigned dimension = 0) noexcept {
  return dimension < 3 ? detail::currentItem.globalSize[dimension] : 1;
}

/// Without `Range::groupedBy` the device chooses it, and the last group may not be full.
inline std::size_t groupSize(unsigned dimension = 0) noexcept {
  return dimension < 3 ? detail::currentItem.groupSize[dimension] : 1;
}

inline std::size_t localId(unsigned dimension = 0) noexcept { return globalId(dimension) % groupSize(dimension); }

inline std::size_t groupId(unsigned dimension = 0) noexcept { return globalId(dimension) / groupSize(dimension); }

inline std::size_t groupCount(unsigned dimension = 0) noexcept {
  return (globalSize(dimension) - 1) / groupSize(dimension) + 1;
}

#endif

}  // namespace rhizome
