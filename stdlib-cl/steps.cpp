// Launches in steps ("rhizome/detail/steps.hpp"), and the faults of the algorithms that are built on them.
#include "stdlib-cl/device.hpp"

namespace rhizome::device {

std::uint64_t step() noexcept asm("arg.step");
std::byte* workingMemory() noexcept asm("arg.workingMemory");
void* returned() noexcept asm("arg.returned");

}  // namespace rhizome::device

namespace rhizome::detail {

std::uint64_t currentStep() noexcept {
  return device::header().hasStepFailed != 0 ? ~std::uint64_t{0} : device::step();
}

void* workingMemoryAt(std::size_t offset) noexcept { return device::workingMemory() + offset; }

void* returnedNumber() noexcept { return device::returned(); }

/// Inlined, since the translator ignores only a fault itself when it asks whether a whole group reaches a barrier.
[[noreturn, gnu::always_inline]] void rejectOrder() noexcept {
  rhizomeFault("the comparison is not a strict weak order of these elements, or the input of a merge is not sorted");
}

}  // namespace rhizome::detail
