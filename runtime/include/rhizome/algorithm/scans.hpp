// Scans, which may work in place, and `reduce_by_key`. Operands keep their order, and are grouped in a way that depends
// on the length alone.
#pragma once

#include <functional>

#include "rhizome/detail/algorithm/counted_output.hpp"
#include "rhizome/detail/algorithm/functions.hpp"
#include "rhizome/detail/algorithm/requirements.hpp"
#include "rhizome/detail/algorithm/scan.hpp"

namespace rhizome {

namespace detail {

/// `makeSink(plan)` says where the prefixes go.
template <Scanning scanning, class T, class Source, class Op, class MakeSink>
void scanValues(const OneDevice& on, Source source, std::size_t length, std::optional<T> init, Op op,
                MakeSink makeSink) {
  if (length == 0) return;
  on.runSteps<TileValue<T>>([&](auto form, Plan& plan) {
    return Scan<form, scanning, T, Source, Op, Result<MakeSink, Plan&>>(plan, length, std::move(source),
                                                                        std::move(init), std::move(op), makeSink(plan));
  });
}

template <class View>
struct Store {
  View results;

  template <class T>
  void operator()(std::size_t index, const T& prefix) const {
    results(index) = prefix;
  }
};

template <Scanning scanning, class T, class In, class Out, class Op, class Function>
Out scanRange(const OneDevice& on, In first, In last, Out out, std::optional<T> init, Op op, Function function) {
  if constexpr (fits<asInput<In>, asFunction<Function, Reference<In>>, asOperation<Op, T>, asOutput<Out, const T&>,
                     asOperand<Result<Function, Reference<In>>, T>>) {
    const std::size_t length = lengthOf(on, first, last);
    auto elements = viewOf(first, length);
    auto results = output(on, out, length);
    checkApart(on, InPlace::Allowed, elements, results);
    scanValues<scanning>(on, detail::mapped(std::move(function), std::move(elements)), length, std::move(init),
                         std::move(op), [&](Plan& /*plan*/) { return Store{std::move(results)}; });
    return advanced(out, length);
  }
}

/// What `reduce_by_key` scans: how many groups of equal keys start in some elements, and the total of their last group.
template <class T>
struct Groups {
  std::size_t count;
  T last;
};

template <class T, class Keys, class Values, class Equal>
struct GroupsOfOne {
  Keys keys;
  Values values;
  StartsGroup<Equal> startsGroup;

  Groups<T> operator()(std::size_t index) { return {startsGroup(keys, index), values(index)}; }
};

template <class T, class Op>
struct JoinGroups {
  Op op;

  Groups<T> operator()(Groups<T> left, Groups<T> right) {
    if (right.count != 0) return {left.count + right.count, std::move(right.last)};
    detail::accumulate(left.last, std::move(right.last), op);
    return left;
  }
};

/// Writes each group's first key and its total.
template <class Keys, class Equal, class KeysOut, class ValuesOut>
struct GroupWriter {
  Keys keys;
  std::size_t length;
  StartsGroup<Equal> startsGroup;
  KeysOut keysOut;
  ValuesOut valuesOut;
  std::size_t room;
  Returned<std::size_t> count;

  template <class T>
  void begin(const Groups<T>& all) {
    *count = all.count;
  }

  template <class T>
  void operator()(std::size_t index, const Groups<T>& soFar) {
    if (*count > room) return;
    if (startsGroup(keys, index)) keysOut(soFar.count - 1) = keys(index);
    if (index + 1 == length || startsGroup(keys, index + 1)) valuesOut(soFar.count - 1) = soFar.last;
  }
};

}  // namespace detail

template <class In, class Out, class T, class Op, class Function>
Out transform_exclusive_scan(detail::OneDevice on, In first, In last, Out out, T init, Op op, Function function) {
  return detail::scanRange<detail::Scanning::Exclusive>(
      on, first, last, out, std::optional<T>(std::in_place, std::move(init)), std::move(op), std::move(function));
}

template <class In, class Out, class Op, class Function, class T>
Out transform_inclusive_scan(detail::OneDevice on, In first, In last, Out out, Op op, Function function, T init) {
  return detail::scanRange<detail::Scanning::Inclusive>(
      on, first, last, out, std::optional<T>(std::in_place, std::move(init)), std::move(op), std::move(function));
}

template <class In, class Out, class Op, class Function>
Out transform_inclusive_scan(detail::OneDevice on, In first, In last, Out out, Op op, Function function) {
  if constexpr (detail::fits<detail::asFunction<Function, detail::Reference<In>>>) {
    using T = std::remove_cvref_t<detail::Result<Function, detail::Reference<In>>>;
    return detail::scanRange<detail::Scanning::Inclusive>(on, first, last, out, std::optional<T>(), std::move(op),
                                                          std::move(function));
  }
}

template <class In, class Out, class T, class Op = std::plus<>>
Out exclusive_scan(detail::OneDevice on, In first, In last, Out out, T init, Op op = {}) {
  return rhizome::transform_exclusive_scan(on, first, last, out, std::move(init), std::move(op), std::identity());
}

template <class In, class Out, class Op, class T>
Out inclusive_scan(detail::OneDevice on, In first, In last, Out out, Op op, T init) {
  return rhizome::transform_inclusive_scan(on, first, last, out, std::move(op), std::identity(), std::move(init));
}

template <class In, class Out, class Op = std::plus<>>
Out inclusive_scan(detail::OneDevice on, In first, In last, Out out, Op op = {}) {
  return detail::scanRange<detail::Scanning::Inclusive>(on, first, last, out, std::optional<detail::Value<In>>(),
                                                        std::move(op), std::identity());
}

/// For each group of neighbouring equal keys, writes the first key and the combination of the group's values. Returns
/// the ends of both outputs.
template <class Keys, class Values, class KeysOut, class ValuesOut, class Equal = std::equal_to<>,
          class Op = std::plus<>>
std::pair<KeysOut, ValuesOut> reduce_by_key(detail::OneDevice on, Keys first, Keys last, Values firstValue,
                                            KeysOut keysOut, ValuesOut valuesOut, Equal isEqual = {}, Op op = {}) {
  using T = detail::Value<Values>;
  if constexpr (detail::fits<detail::asInput<Keys>, detail::asInput<Values>,
                             detail::asPredicate<Equal, detail::Reference<Keys>, detail::Reference<Keys>>,
                             detail::asOperation<Op, T>, detail::asOutput<KeysOut, detail::Reference<Keys>>,
                             detail::asOutput<ValuesOut, const T&>>) {
    const std::size_t length = detail::lengthOf(on, first, last);
    auto keys = detail::viewOf(first, length);
    auto values = detail::secondInput(on, firstValue, length);
    detail::checkStartsApart(on, keys, keysOut, valuesOut);
    detail::checkStartsApart(on, values, keysOut, valuesOut);
    const detail::StartsGroup startsGroup{std::move(isEqual)};
    const detail::GroupsOfOne<T, decltype(keys), decltype(values), Equal> source{keys, values, startsGroup};
    const auto attempt = [&](std::size_t room, auto keyResults, auto valueResults) {
      std::size_t count = 0;
      const auto makeWriter = [&](detail::Plan& plan) {
        return detail::GroupWriter{keys,
                                   length,
                                   startsGroup,
                                   std::move(keyResults),
                                   std::move(valueResults),
                                   room,
                                   detail::Returned<std::size_t>(plan, count)};
      };
      detail::scanValues<detail::Scanning::Inclusive>(on, source, length, std::optional<detail::Groups<T>>(),
                                                      detail::JoinGroups<T, Op>{op}, makeWriter);
      return count;
    };
    const std::size_t count = detail::writeCounted(on, length, attempt, keysOut, valuesOut);
    return {detail::advanced(keysOut, count), detail::advanced(valuesOut, count)};
  }
}

RHIZOME_DETAIL_RANGE_OVERLOAD(transform_exclusive_scan, OneDevice)
RHIZOME_DETAIL_RANGE_OVERLOAD(transform_inclusive_scan, OneDevice)
RHIZOME_DETAIL_RANGE_OVERLOAD(exclusive_scan, OneDevice)
RHIZOME_DETAIL_RANGE_OVERLOAD(inclusive_scan, OneDevice)
RHIZOME_DETAIL_RANGE_OVERLOAD(reduce_by_key, OneDevice)

}  // namespace rhizome
