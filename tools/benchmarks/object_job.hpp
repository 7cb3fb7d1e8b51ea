// A kernel over ordinary C++ objects, and the same work as an expert would write it, on flat arrays of their choice.
#pragma once

#include "tools/benchmarks/job.hpp"

namespace rhizome::benchmark {

struct ObjectJob {
  /// `written` is the kernel's field that holds its results: an array, or an array of rows.
  template <class Kernel, class T>
  ObjectJob(const std::shared_ptr<Kernel>& kernel, std::vector<T>& written, const Range& range)
      : run([kernel, range](const Device& device) { return device.run(*kernel, range); }),
        launch([kernel, range](Mirror& mirror) { return mirror.run(*kernel, range); }),
        pushResults([&written](Mirror& mirror) { mirror.push(written); }),
        pullResults([&written](Mirror& mirror) { mirror.pull(written); }),
        fastestSource(openclVersions<Kernel>().back()) {
    if constexpr (std::is_trivially_copyable_v<T>)
      results.push_back(std::as_writable_bytes(std::span(written)));
    else
      for (T& row : written) results.push_back(std::as_writable_bytes(std::span(row)));
  }

  std::function<Stats(const Device&)> run;  ///< Owns the kernel.
  std::function<Stats(Mirror&)> launch;
  std::function<void(Mirror&)> pushResults, pullResults;
  std::string_view fastestSource;
  std::vector<std::span<std::byte>> results;
  bool accumulates = false;  ///< Whether a launch starts from the results of the one before.

  /// Makes the form that is best on this type of device. Its results end up in `results` too.
  std::function<HandWritten(DeviceType)> byHand;
};

struct NamedObjectJob {
  const char* name;
  ObjectJob (*prepare)(std::size_t count);
  Sizes counts;         ///< Powers of two.
  double mostOverHand;  ///< The target on a GPU for the kernel's time over the hand-written one's.
};

/// The folder `objects`.
[[gnu::visibility("default")]] std::span<const NamedObjectJob> objectKernels();

}  // namespace rhizome::benchmark
