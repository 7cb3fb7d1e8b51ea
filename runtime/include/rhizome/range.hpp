// The shape of a launch: how many work-items there are in up to three dimensions, and how they are grouped.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <optional>

#include "rhizome/detail/requirements.hpp"

namespace rhizome {

/// A size or a position in three dimensions.
using Extent = std::array<std::size_t, 3>;

namespace detail {

struct Steps;

[[noreturn]] void rejectNegativeSize(long long size);

/// Any integer, checked on the way in: a negative one would otherwise pass for a huge size.
struct Size {
  template <std::integral Integer>
  Size(Integer size) : value(static_cast<std::size_t>(size)) {
    if constexpr (std::signed_integral<Integer>)
      if (size < 0) rejectNegativeSize(size);
  }

  std::size_t value;
};

}  // namespace detail

/// Any size will do, zero included. A bad one throws `DeviceError`.
class Range {
 public:
  template <std::integral Integer>
  Range(Integer x) : Range(Extent{detail::Size(x).value, 1, 1}, 1) {}
  Range(detail::Size x, detail::Size y) : Range(Extent{x.value, y.value, 1}, 2) {}
  Range(detail::Size x, detail::Size y, detail::Size z) : Range(Extent{x.value, y.value, z.value}, 3) {}

  /// The same items in work-groups of this size, which must divide the range's.
  [[nodiscard]] Range groupedBy(detail::Size x, detail::Size y = 1, detail::Size z = 1) const;

  const Extent& size() const noexcept { return size_; }
  /// How many sizes it was given. The others are 1.
  std::size_t dimensions() const noexcept { return dimensions_; }
  /// Empty if the device may choose.
  const std::optional<Extent>& group() const noexcept { return group_; }
  std::size_t itemCount() const noexcept { return size_[0] * size_[1] * size_[2]; }

  /// For the library's own use: a range that is as long as the longest of `steps`, which must outlive it. Without
  /// `groupItems` the device chooses the groups.
  static Range inSteps(const detail::Steps& steps, std::optional<std::size_t> groupItems);
  const detail::Steps* steps() const noexcept { return steps_; }

 private:
  Range(const Extent& size, std::size_t dimensions);

  Extent size_;
  std::size_t dimensions_;
  std::optional<Extent> group_;
  const detail::Steps* steps_ = nullptr;
};

}  // namespace rhizome
