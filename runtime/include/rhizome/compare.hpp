// Compares two object graphs of any type, with no annotation and no device.
#pragma once

#include <memory>

#include "rhizome/arrays.hpp"
#include "rhizome/detail/roots.hpp"
#include "rhizome/report.hpp"

namespace rhizome {

namespace detail {

Report compare(const Root& root, const void* expected, const void* actual, const Tolerance& tolerance);

}  // namespace detail

/// Compares values, sizes, dynamic types and sharing. NaN equals NaN. Throws `GraphError` for a field that cannot be
/// looked into.
template <class T>
Report compare(const T& expected, const T& actual, const Tolerance& tolerance = {}) {
  return detail::compare(detail::typeRoot<T>, std::addressof(expected), std::addressof(actual), tolerance);
}

}  // namespace rhizome
