// What a launch moved, and where its time went.
#pragma once

#include <chrono>
#include <cstddef>
#include <iosfwd>

namespace rhizome {

struct Stats {
  std::size_t bytesToDevice = 0;
  std::size_t bytesFromDevice = 0;

  std::chrono::nanoseconds build{};  ///< All of the driver's compiling, or finding the program already compiled.
  std::chrono::nanoseconds serialize{};
  std::chrono::nanoseconds upload{};
  std::chrono::nanoseconds execute{};  ///< The kernel alone, by the device's own clock.
  std::chrono::nanoseconds download{};
  std::chrono::nanoseconds deserialize{};
  std::chrono::nanoseconds total{};  ///< The whole call, by the host's clock.

  std::size_t version = 0;  ///< Which of the kernel's `openclVersions` ran.
  // How a large launch specialized that version.
  std::size_t derivedArrays = 0;  ///< For how many arrays it chose a layout, or found the range of values.
  std::size_t provedChecks = 0;   ///< How many different checks it dropped one by one.

  std::size_t deviceBytes = 0;  ///< Of a device's memory in use, with stacks, heaps and what SANITIZE adds.

  /// The rest of `total`: waiting for other threads, and for the driver to start the kernel and report its end.
  std::chrono::nanoseconds waiting{};
};

/// One line, without a newline.
std::ostream& operator<<(std::ostream& out, const Stats& stats);

}  // namespace rhizome
