// The small function objects that the algorithms make from the user's.
#pragma once

#include <type_traits>
#include <utility>

namespace rhizome::detail {

/// A view of `function` applied to the elements of `views`. A reference that it returns is kept only if the elements
/// are real, since it may lead into a temporary.
template <class Function, class... Views>
auto mapped(Function function, Views... views) {
  using Returned = decltype(function(views(0)...));
  constexpr bool keepsReference =
      std::is_lvalue_reference_v<Returned> && (std::is_lvalue_reference_v<decltype(views(0))> && ...);
  using Value = std::conditional_t<keepsReference, Returned, std::remove_cvref_t<Returned>>;
  return [function = std::move(function), ... views = std::move(views)](std::size_t index) mutable -> Value {
    return function(views(index)...);
  };
}

template <class Predicate>
auto asBool(Predicate predicate) {
  return [predicate = std::move(predicate)](auto&&... elements) mutable -> bool {
    return static_cast<bool>(predicate(std::forward<decltype(elements)>(elements)...));
  };
}

/// A test of whether an element of a view is the first, or not equal to the one before.
template <class Equal>
auto differsFromPrevious(Equal isEqual) {
  return [isEqual = std::move(isEqual)](const auto& elements, std::size_t index) mutable -> bool {
    return index == 0 || !static_cast<bool>(isEqual(elements(index - 1), elements(index)));
  };
}

}  // namespace rhizome::detail
