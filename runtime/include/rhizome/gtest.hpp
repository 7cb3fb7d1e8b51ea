// One-line GoogleTest assertions: a device against the CPU, a copy against its original, and an object
// against a stored image.
// A failure prints the report. Errors are thrown as usual, so that none can pass for an expected difference.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string_view>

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

/// Whether `object` compares equal to the image in a file, which is the expected side. It fails if there is no file.
/// Under `RHIZOME_UPDATE_IMAGES=1` it writes the file instead.
template <class T>
::testing::AssertionResult MatchesImage(const T& object, const std::filesystem::path& path,
                                        const Tolerance& tolerance = {}) {
  if (const char* const update = std::getenv("RHIZOME_UPDATE_IMAGES"); update && std::string_view(update) == "1") {
    std::filesystem::create_directories(std::filesystem::absolute(path).parent_path());
    rhizome::serialize(object).save(path);
    return ::testing::AssertionSuccess() << "wrote " << path;
  }
  if (!std::filesystem::exists(path))
    return ::testing::AssertionFailure() << "there is no image " << path << "; RHIZOME_UPDATE_IMAGES=1 writes it";
  const Report report = rhizome::compare(*rhizome::deserialize<T>(Image::load(path)), object, tolerance);
  return IsClean(report) << "against " << path << (report.ok() ? "" : "; RHIZOME_UPDATE_IMAGES=1 rewrites it");
}

}  // namespace rhizome
