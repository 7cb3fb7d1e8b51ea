// What the translator offers the device library.
//
// A function labelled "cl.NAME" is an OpenCL built-in, and one labelled "arg.NAME" reads a kernel argument. One
// defined as "support.NAME" is kept for the translator's passes to call, or as "support.NAME.early" only for those
// before the optimiser. A `thread_local` is the work-item's own. A weak function gives way to the program's own of that
// name.
#pragma once

#include <cstddef>
#include <cstdint>

#include "format/heap.hpp"

/// Ends the work-item with a `KernelFault`. `message` is a literal, as in `format::Reason`.
extern "C" [[noreturn]] void rhizomeFault(const char* message, std::uint64_t first = 0, std::uint64_t second = 0,
                                          std::uint64_t third = 0) noexcept;
/// The position of the user's call that led here: an index into `Catalog::positions`.
std::uint32_t callPosition() noexcept asm("rhizome.callPosition");

namespace rhizome::device {

std::size_t clGlobalId(unsigned dimension) noexcept asm("cl.get_global_id");
std::size_t clGlobalOffset(unsigned dimension) noexcept asm("cl.get_global_offset");
std::size_t clGlobalSize(unsigned dimension) noexcept asm("cl.get_global_size");
std::size_t clLocalId(unsigned dimension) noexcept asm("cl.get_local_id");
std::size_t clLocalSize(unsigned dimension) noexcept asm("cl.get_local_size");
std::size_t clGroupId(unsigned dimension) noexcept asm("cl.get_group_id");

// OpenCL sees a launch rounded up to whole groups and cut into waves, so the figures that the user asked for arrive as
// arguments.
std::size_t globalSizeX() noexcept asm("arg.globalSizeX");
std::size_t globalSizeY() noexcept asm("arg.globalSizeY");
std::size_t globalSizeZ() noexcept asm("arg.globalSizeZ");
std::size_t groupCountX() noexcept asm("arg.groupCountX");
std::size_t groupCountY() noexcept asm("arg.groupCountY");
std::size_t groupCountZ() noexcept asm("arg.groupCountZ");
std::size_t firstGroupX() noexcept asm("arg.firstGroupX");
std::size_t firstGroupY() noexcept asm("arg.firstGroupY");
std::size_t firstGroupZ() noexcept asm("arg.firstGroupZ");

/// `format::cpuSwitch`, which is a constant to the driver.
bool isTunedForCpu() noexcept asm("arg.switch.62.isTunedForCpu");

/// Whether a fence orders memory between groups. It is a constant to the driver.
[[gnu::const]] bool hasDeviceFence() noexcept asm("cl.hasDeviceFence");

/// A constant, once the library is linked.
bool isSanitized() noexcept asm("rhizome.isSanitized");

inline format::HeapHeader& header() { return *reinterpret_cast<format::HeapHeader*>(format::headerAddress); }

/// Lets a spin loop stop when the launch has failed. The translator recognises spin loops by this load, so it must be
/// inlined.
[[gnu::always_inline]] inline bool hasLaunchFailed() {
  return __atomic_load_n(&header().fault.claimed, __ATOMIC_RELAXED) != 0;
}

/// The item's place among those that were enqueued with it.
inline std::size_t indexInWave() {
  const auto along = [](unsigned dimension) { return clGlobalId(dimension) - clGlobalOffset(dimension); };
  return (along(2) * clGlobalSize(1) + along(1)) * clGlobalSize(0) + along(0);
}

}  // namespace rhizome::device
