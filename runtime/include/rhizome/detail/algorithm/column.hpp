// A range that a sort rearranges: its keys, or the values that go with them.
#pragma once

#include "rhizome/detail/algorithm/plan.hpp"

namespace rhizome::detail {

enum class Direction : std::uint8_t { ToSpare, Back };

/// A view, and as much working memory to move its elements through.
template <class View>
struct Column {
  using Element = std::remove_cvref_t<std::invoke_result_t<View&, std::size_t>>;

  Column(Plan& plan, View view, std::size_t spareLength) : elements(std::move(view)), spare(plan, spareLength) {}

  template <Direction direction>
  Element& source(std::size_t index) {
    return direction == Direction::ToSpare ? elements(index) : spare(index);
  }

  template <Direction direction>
  void move(std::size_t from, std::size_t to) {
    if constexpr (direction == Direction::ToSpare)
      spare.put(to, std::move(elements(from)));
    else
      elements(to) = spare.take(from);
  }

  View elements;
  WorkingArray<Element> spare;
};

/// Stands for the values' view where there are only keys.
struct NoValues {};

template <>
struct Column<NoValues> {
  Column(Plan& /*plan*/, NoValues /*view*/, std::size_t /*spareLength*/) {}

  template <Direction>
  void move(std::size_t /*from*/, std::size_t /*to*/) {}
};

}  // namespace rhizome::detail
