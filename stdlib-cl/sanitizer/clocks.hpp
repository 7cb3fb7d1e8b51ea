// Decides whether an access by another work-item happens before the present one. Vector clocks for a million items
// would not fit, so each item has one Lamport clock. That takes some unordered accesses for ordered, but never the
// reverse, so there is no false alarm.
#pragma once

#include "stdlib-cl/sanitizer/shadow.hpp"

namespace rhizome::device::sanitizer {

/// A work-item's number ("format/shadow.hpp"), and a time of its clock.
struct Moment {
  std::uint64_t item;
  std::uint32_t time;

  [[nodiscard]] std::uint64_t group() const { return item >> layout().localBits; }
};

Moment now() noexcept;

/// `earlier` is a moment of another work-item's.
bool happensBefore(Moment earlier) noexcept;

/// The linear id of a work-item of this step, by its number.
std::uint64_t linearIdOf(std::uint64_t item) noexcept;

}  // namespace rhizome::device::sanitizer
