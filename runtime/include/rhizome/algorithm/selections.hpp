// The algorithms that pick elements by a test. All keep the order of the elements.
#pragma once

#include <functional>

#include "rhizome/detail/algorithm/counted_output.hpp"
#include "rhizome/detail/algorithm/functions.hpp"
#include "rhizome/detail/algorithm/requirements.hpp"
#include "rhizome/detail/algorithm/select.hpp"

namespace rhizome {

namespace detail {

/// Returns how many elements pass. `makeSink(plan)` says where they go.
template <class View, class Test, class MakeSink>
std::size_t select(const OneDevice& on, View elements, std::size_t length, Test test, MakeSink makeSink) {
  std::size_t passed = 0;
  if (length == 0) return passed;
  on.runSteps([&](auto form, Plan& plan) {
    return Select<form, View, Test, Result<MakeSink, Plan&>>(plan, std::move(elements), length, std::move(test),
                                                             makeSink(plan), passed);
  });
  return passed;
}

template <bool keepsOthers, class Out, class Test>
Out selectInPlace(const OneDevice& on, const Out& first, const Out& last, Test test) {
  const std::size_t length = lengthOf(on, first, last);
  const auto makeSink = [&](Plan& plan) { return MovePassed<Value<Out>, keepsOthers>{{plan, length}, length}; };
  return advanced(first, detail::select(on, viewOf(first, length), length, std::move(test), makeSink));
}

/// Passes the elements for which `predicate` gives `wanted`.
template <class Predicate, bool wanted = true>
struct TestElement {
  Predicate predicate;

  template <class View>
  bool operator()(const View& elements, std::size_t index) {
    return static_cast<bool>(predicate(elements(index))) == wanted;
  }
};

}  // namespace detail

template <class In, class Out, class Predicate>
Out copy_if(detail::OneDevice on, In first, In last, Out out, Predicate predicate) {
  if constexpr (detail::fits<detail::asInput<In>, detail::asPredicate<Predicate, detail::Reference<In>>,
                             detail::asOutput<Out, detail::Reference<In>>>) {
    const std::size_t length = detail::lengthOf(on, first, last);
    const auto elements = detail::viewOf(first, length);
    detail::checkStartsApart(on, elements, out);
    const auto attempt = [&]<class View>(std::size_t room, View results) {
      return detail::select(on, elements, length, detail::TestElement<Predicate>{predicate},
                            [&](detail::Plan& /*plan*/) { return detail::CopyPassed<View>{std::move(results), room}; });
    };
    return detail::advanced(out, detail::writeCounted(on, length, attempt, out));
  }
}

template <class Out, class Predicate>
Out remove_if(detail::OneDevice on, Out first, Out last, Predicate predicate) {
  if constexpr (detail::fits<detail::asMovable<Out>, detail::asPredicate<Predicate, detail::Reference<Out>>>) {
    return detail::selectInPlace<false>(on, first, last, detail::TestElement<Predicate, false>{std::move(predicate)});
  }
}

template <class Out, class Equal = std::equal_to<>>
Out unique(detail::OneDevice on, Out first, Out last, Equal isEqual = {}) {
  if constexpr (detail::fits<detail::asMovable<Out>,
                             detail::asPredicate<Equal, detail::Reference<Out>, detail::Reference<Out>>>) {
    return detail::selectInPlace<false>(on, first, last, detail::StartsGroup{std::move(isEqual)});
  }
}

template <class Out, class Predicate>
Out stable_partition(detail::OneDevice on, Out first, Out last, Predicate predicate) {
  if constexpr (detail::fits<detail::asMovable<Out>, detail::asPredicate<Predicate, detail::Reference<Out>>>) {
    return detail::selectInPlace<true>(on, first, last, detail::TestElement<Predicate>{std::move(predicate)});
  }
}

template <class Out, class Predicate>
Out partition(detail::OneDevice on, Out first, Out last, Predicate predicate) {
  return rhizome::stable_partition(on, first, last, std::move(predicate));
}

RHIZOME_DETAIL_RANGE_OVERLOAD(copy_if, OneDevice)
RHIZOME_DETAIL_RANGE_OVERLOAD(remove_if, OneDevice)
RHIZOME_DETAIL_RANGE_OVERLOAD(unique, OneDevice)
RHIZOME_DETAIL_RANGE_OVERLOAD(stable_partition, OneDevice)
RHIZOME_DETAIL_RANGE_OVERLOAD(partition, OneDevice)

}  // namespace rhizome
