// What the tests of graphs share: copying through an image, and reading reports.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <rhizome/gtest.hpp>
#include <string>

#include "tests/support/thrown.hpp"

namespace rhizome::testing {

using ::testing::HasSubstr;

inline bool sameBytes(const Image& left, const Image& right) { return std::ranges::equal(left.bytes(), right.bytes()); }

/// A copy of `original`, which must compare equal to it and give the same image. `compare` and `serialize` could
/// overlook the same thing, so a test also examines the copy in plain C++.
template <class T>
Graph<T> copyOf(const T& original) {
  const Image image = serialize(original);
  Graph<T> copy = deserialize<T>(Image(image.bytes()));
  EXPECT_TRUE(IsClean(compare(original, *copy)));
  EXPECT_TRUE(sameBytes(image, serialize(*copy))) << "the copy's image is not the original's";
  return copy;
}

/// The paths of a report's differences, sorted and separated by spaces.
inline std::string pathsOf(const Report& report) {
  std::vector<std::string> paths;
  for (const Difference& difference : report.differences()) paths.push_back(difference.path);
  std::sort(paths.begin(), paths.end());
  std::string text;
  for (const std::string& path : paths) text += (text.empty() ? "" : " ") + path;
  return text;
}

/// Too long for a string to keep in itself.
inline std::string longText(char letter = 'x') { return std::string(40, letter); }

}  // namespace rhizome::testing
