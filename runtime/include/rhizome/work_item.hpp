// What a kernel class is written with: the annotation, and a work-item's place in its launch.
#pragma once

#include <cstddef>

#ifdef __RHIZOME_TRANSLATOR__
#define RHIZOME_KERNEL [[clang::annotate("rhizome.kernel")]]
#else
#define RHIZOME_KERNEL
#endif

namespace rhizome {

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

#endif

}  // namespace rhizome
