// The function objects that several algorithms make from the user's.
//
// No kernel of the library holds a lambda of its own. Compilers name closures differently, and the translator could not
// always tell two of them apart that come from one line of a template.
#pragma once

#include <type_traits>
#include <utility>

#include "rhizome/detail/algorithm/requirements.hpp"

namespace rhizome::detail {

/// What a mapped view gives. A reference that its function returns may lead into a computed element, which is gone by
/// then, so that is copied.
template <class Function, class... Elements>
using MappedElement =
    std::conditional_t<std::is_lvalue_reference_v<Result<Function, Elements...>> &&
                           (std::is_lvalue_reference_v<Elements> && ...),
                       Result<Function, Elements...>, std::remove_cvref_t<Result<Function, Elements...>>>;

/// A view of `function` applied to the elements of one or two other views.
template <class Function, class... Views>
struct Mapped;

template <class Function, class View>
struct Mapped<Function, View> {
  Function function;
  View input;

  MappedElement<Function, Result<View, std::size_t>> operator()(std::size_t index) { return function(input(index)); }
};

template <class Function, class Left, class Right>
struct Mapped<Function, Left, Right> {
  Function function;
  Left left;
  Right right;

  MappedElement<Function, Result<Left, std::size_t>, Result<Right, std::size_t>> operator()(std::size_t index) {
    return function(left(index), right(index));
  }
};

template <class Function, class... Views>
Mapped<Function, Views...> mapped(Function function, Views... views) {
  return {std::move(function), std::move(views)...};
}

template <class Predicate>
struct AsBool {
  Predicate predicate;

  template <class... Elements>
  bool operator()(Elements&&... elements) {
    return static_cast<bool>(predicate(std::forward<Elements>(elements)...));
  }
};

/// Tests whether an element of a view is the first, or not equal to the one before.
template <class Equal>
struct StartsGroup {
  Equal isEqual;

  template <class View>
  bool operator()(const View& elements, std::size_t index) {
    return index == 0 || !static_cast<bool>(isEqual(elements(index - 1), elements(index)));
  }
};

}  // namespace rhizome::detail
