// Barriers, and each group's block in the buffer, for shared variables whose address escapes.
#include "stdlib-cl/device.hpp"

namespace rhizome::device {

void clBarrier() noexcept asm("cl.barrier");
std::byte* groupBlocks() noexcept asm("arg.groupBlocks");

bool isFirstInGroup() noexcept asm("support.isFirstInGroup");
bool isFirstInGroup() noexcept { return (clLocalId(0) | clLocalId(1) | clLocalId(2)) == 0; }

std::byte* groupBlock(std::size_t size) noexcept asm("support.groupBlock");
std::byte* groupBlock(std::size_t size) noexcept {
  const auto groups = [](unsigned dimension) { return clGlobalSize(dimension) / clLocalSize(dimension); };
  return groupBlocks() + ((clGroupId(2) * groups(1) + clGroupId(1)) * groups(0) + clGroupId(0)) * size;
}

}  // namespace rhizome::device

namespace rhizome::detail {

void waitForGroup(const char* /*file*/, unsigned /*line*/) noexcept { device::clBarrier(); }

}  // namespace rhizome::detail
