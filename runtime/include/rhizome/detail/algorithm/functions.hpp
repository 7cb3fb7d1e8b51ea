// The function objects that several algorithms make from the user's.
//
// No kernel of the library holds a lambda of its own. Compilers name closures differently, and the translator could not
// always tell two of them apart that come from one line of a template.
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

namespace rhizome::detail {

/// A view of `function` applied to the elements of other views.
template <class Function, class... Views>
class Mapped {
  using Returned = decltype(std::declval<Function&>()(std::declval<Views&>()(0)...));
  /// A reference may lead into a computed element, which is gone by then.
  static constexpr bool keepsReference =
      std::is_lvalue_reference_v<Returned> && (std::is_lvalue_reference_v<std::invoke_result_t<Views&, int>> && ...);
  using Element = std::conditional_t<keepsReference, Returned, std::remove_cvref_t<Returned>>;

 public:
  explicit Mapped(Function function, Views... views) : function_(std::move(function)), inputs_(std::move(views)...) {}

  Element operator()(std::size_t index) {
    return std::apply([&](Views&... views) -> Element { return function_(views(index)...); }, inputs_);
  }

 private:
  Function function_;
  std::tuple<Views...> inputs_;
};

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
