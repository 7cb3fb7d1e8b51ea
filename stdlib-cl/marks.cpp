// Records an atomic operation, as "format/marks.hpp" describes. A launch that is not split records nothing.
#include "stdlib-cl/device.hpp"

namespace rhizome::device {

std::uint64_t markedStart() noexcept asm("arg.markedStart");
std::uint64_t markedBytes() noexcept asm("arg.markedBytes");
std::uint32_t* marks() noexcept asm("arg.marks");

void markAtomic(std::uint64_t address, std::uint32_t mark) noexcept asm("support.markAtomic");
void markAtomic(std::uint64_t address, std::uint32_t mark) noexcept {
  const std::uint64_t offset = address - markedStart();
  if (offset >= markedBytes()) return;
  std::uint32_t& word = marks()[offset / 4];
  const std::uint32_t bits = mark << (offset % 4 * 8);
  // Bits are only ever set, so a stale read costs at most one needless atomic operation.
  if ((word & bits) != bits) __atomic_fetch_or(&word, bits, __ATOMIC_RELAXED);
}

}  // namespace rhizome::device
