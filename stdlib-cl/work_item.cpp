// A work-item's place in its launch. OpenCL sees a launch rounded up to whole groups and cut into waves, so the
// figures that the user asked for arrive as arguments.
#include "stdlib-cl/device.hpp"

namespace rhizome::device {

std::size_t globalSizeX() noexcept asm("arg.globalSizeX");
std::size_t globalSizeY() noexcept asm("arg.globalSizeY");
std::size_t globalSizeZ() noexcept asm("arg.globalSizeZ");
std::size_t groupCountX() noexcept asm("arg.groupCountX");
std::size_t groupCountY() noexcept asm("arg.groupCountY");
std::size_t groupCountZ() noexcept asm("arg.groupCountZ");
std::size_t firstGroupX() noexcept asm("arg.firstGroupX");
std::size_t firstGroupY() noexcept asm("arg.firstGroupY");
std::size_t firstGroupZ() noexcept asm("arg.firstGroupZ");
std::byte* stacks() noexcept asm("arg.stacks");
std::size_t stackBytes() noexcept asm("arg.stackBytes");

std::size_t itemIndex() noexcept asm("support.itemIndex");
std::size_t itemIndex() noexcept { return indexInWave(); }

std::byte* itemStack() noexcept asm("support.itemStack");
std::byte* itemStack() noexcept { return stacks() + indexInWave() * stackBytes(); }

namespace {

std::size_t choose(unsigned dimension, std::size_t x, std::size_t y, std::size_t z, std::size_t beyond) {
  return dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : beyond;
}

}  // namespace
}  // namespace rhizome::device

namespace rhizome {

std::size_t globalId(unsigned dimension) noexcept { return dimension < 3 ? device::clGlobalId(dimension) : 0; }

std::size_t localId(unsigned dimension) noexcept { return dimension < 3 ? device::clLocalId(dimension) : 0; }

std::size_t groupSize(unsigned dimension) noexcept { return dimension < 3 ? device::clLocalSize(dimension) : 1; }

std::size_t groupId(unsigned dimension) noexcept {
  if (dimension >= 3) return 0;
  return device::choose(dimension, device::firstGroupX(), device::firstGroupY(), device::firstGroupZ(), 0) +
         device::clGroupId(dimension);
}

std::size_t globalSize(unsigned dimension) noexcept {
  return device::choose(dimension, device::globalSizeX(), device::globalSizeY(), device::globalSizeZ(), 1);
}

std::size_t groupCount(unsigned dimension) noexcept {
  return device::choose(dimension, device::groupCountX(), device::groupCountY(), device::groupCountZ(), 1);
}

}  // namespace rhizome
