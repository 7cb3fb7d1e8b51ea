// Reporting a fault, and the library functions that end a program, such as `abort`.
#include "stdlib-cl/device.hpp"

namespace rhizome::device {

void recordFault(std::uint32_t reason, std::uint32_t position, std::uint64_t first, std::uint64_t second,
                 std::uint64_t third) noexcept asm("support.recordFault");

/// The first item to fail fills in the record.
void recordFault(std::uint32_t reason, std::uint32_t position, std::uint64_t first, std::uint64_t second,
                 std::uint64_t third) noexcept {
  format::FaultRecord& record = header().fault;
  if (__atomic_exchange_n(&record.claimed, 1, __ATOMIC_RELAXED) != 0) return;
  record.reason = reason;
  record.position = position;
  for (unsigned dimension = 0; dimension < 3; ++dimension) record.item[dimension] = clGlobalId(dimension);
  record.values[0] = first;
  record.values[1] = second;
  record.values[2] = third;
}

}  // namespace rhizome::device

namespace std {
void terminate() noexcept { rhizomeFault("std::terminate was called"); }
}  // namespace std

extern "C" [[noreturn]] void abort() noexcept { rhizomeFault("abort was called"); }
