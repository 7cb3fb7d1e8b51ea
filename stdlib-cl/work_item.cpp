// A work-item's place in its launch, and its stack.
#include "stdlib-cl/device.hpp"

namespace rhizome::device {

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
