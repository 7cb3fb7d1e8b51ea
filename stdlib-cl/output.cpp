// What kernels print is gathered in the heap, for the host to write out once.
#include "stdlib-cl/device.hpp"

extern "C" [[noreturn]] void rhizomeOutputFull(std::uint64_t bytesWanted) noexcept;

namespace rhizome::device {

char* output() noexcept asm("arg.output");
std::size_t outputBytes() noexcept asm("arg.outputBytes");

extern "C" char* rhizomeReserveOutput(std::size_t size) noexcept {
  const std::uint64_t start = __atomic_fetch_add(&header().printedBytes, size, __ATOMIC_RELAXED);
  if (start + size > outputBytes()) rhizomeOutputFull(start + size);
  return output() + start;
}

}  // namespace rhizome::device
