// Reporting a fault, and the library functions that end a program, such as `abort`.
#include "stdlib-cl/fault.hpp"

namespace rhizome::device {

void recordFault(std::uint32_t reason, std::uint32_t position, std::uint64_t first, std::uint64_t second,
                 std::uint64_t third) noexcept asm("support.recordFault");

void recordFault(std::uint32_t reason, std::uint32_t position, std::uint64_t first, std::uint64_t second,
                 std::uint64_t third) noexcept {
  recordIfFirst(reason, position, first, second, third);
}

}  // namespace rhizome::device

namespace std {
void terminate() noexcept { rhizomeFault("std::terminate was called"); }
}  // namespace std

extern "C" [[noreturn]] void abort() noexcept { rhizomeFault("abort was called"); }
