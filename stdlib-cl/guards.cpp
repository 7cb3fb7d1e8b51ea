// The check of a kernel's guarded version: a pointer must not leave the guarded range that it started in.
#include <algorithm>

#include "stdlib-cl/device.hpp"

namespace rhizome::device {
namespace {

/// The range that holds `address` or ends there; null if there is none.
const format::GuardedRange* guardedRangeAt(std::uint64_t address) {
  const auto* const first = reinterpret_cast<const format::GuardedRange*>(header().guardedRanges.address);
  const auto* const after =
      std::ranges::upper_bound(first, first + header().guardedRanges.count, address, {}, &format::GuardedRange::start);
  return after != first && address <= after[-1].end ? after - 1 : nullptr;
}

}  // namespace

bool leavesRange(std::uint64_t base, std::uint64_t address, std::uint64_t size) noexcept
    asm("support.leavesRange.early");

/// Whether `size` bytes at `address`, which was computed from `base`, lie outside the range of `base`.
[[clang::disable_sanitizer_instrumentation]] bool leavesRange(std::uint64_t base, std::uint64_t address,
                                                              std::uint64_t size) noexcept {
  const format::GuardedRange* const range = guardedRangeAt(base);
  return range && (address < range->start || address > range->end || size > range->end - address);
}

}  // namespace rhizome::device
