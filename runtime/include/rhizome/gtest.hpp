// One-line GoogleTest assertions: a device against the CPU, and a copy against its original.
// A failure prints the report. Errors are thrown as usual, so that none can pass for an expected difference.
#pragma once

#include <gtest/gtest.h>

#include "rhizome/rhizome.hpp"

namespace rhizome {

/// `EXPECT_TRUE(IsClean(compare(expected, actual)))`
inline ::testing::AssertionResult IsClean(const Report& report) {
  return ::testing::AssertionResult(report.ok()) << report;
}

/// Whether `verify` finds no difference. The objects end with the device's result.
template <class Kernel>
::testing::AssertionResult MatchesHost(const detail::VerifyTarget& device, Kernel&& kernel, const Range& range = 1,
                                       const Tolerance& tolerance = {}, const Options& options = {}) {
  return IsClean(rhizome::verify(device, kernel, range, tolerance, options));
}

/// Whether `object`, serialized and deserialized, compares equal to itself.
template <class T>
::testing::AssertionResult RoundTrips(const T& object) {
  return IsClean(rhizome::compare(object, *rhizome::deserialize<T>(rhizome::serialize(object))));
}

}  // namespace rhizome
