// All work-items append to one list, so each item's records lie in the order in which it made them.
#include "stdlib-cl/output.hpp"

#include "stdlib-cl/device.hpp"

extern "C" [[noreturn]] void rhizomeOutputFull(std::uint64_t bytesWanted) noexcept;

namespace rhizome::device {

char* output() noexcept asm("arg.output");
std::size_t outputBytes() noexcept asm("arg.outputBytes");
/// It is in the header, but the points-to analysis can trace a write only through an argument.
std::uint64_t* printedBytes() noexcept asm("arg.printedBytes");

[[gnu::noinline]] char* appendRecord(format::Channel channel, format::Operation operation,
                                     std::uint64_t value) noexcept {
  thread_local bool hasPrinted = false;
  const std::uint64_t size = format::recordBytes(operation, value);
  const std::uint64_t start = __atomic_fetch_add(printedBytes(), size, __ATOMIC_RELAXED);
  const bool fits = start + size <= outputBytes();
  const std::uint64_t item = (clGlobalId(2) * globalSizeY() + clGlobalId(1)) * globalSizeX() + clGlobalId(0);
  const format::Record record{fits ? operation : format::Operation::End, channel, !hasPrinted, item, value};
  hasPrinted = true;
  if (start + sizeof record <= outputBytes()) *reinterpret_cast<format::Record*>(output() + start) = record;
  if (!fits) rhizomeOutputFull(start + size);
  return output() + start + sizeof record;
}

}  // namespace rhizome::device
