// A job is one kernel with its data, and the same work written by hand. Translated files define jobs; the harness
// times and checks them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <rhizome/rhizome.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/benchmarks/argument.hpp"

namespace rhizome::benchmark {

/// `Quick` is enough to check results, and too little to time.
enum class Scale { Quick, Cpu, Gpu };

struct Sizes {
  std::size_t quick, cpu, gpu;

  std::size_t at(Scale scale) const { return scale == Scale::Quick ? quick : scale == Scale::Cpu ? cpu : gpu; }
};

/// The same numbers in every run, and fast enough to fill gigabytes.
class Noise {
 public:
  std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(next() * limit >> 32); }
  float fraction() { return static_cast<float>(below(1 << 24)) / (1 << 24); }

  std::vector<float> fractions(std::size_t count) {
    std::vector<float> values(count);
    for (float& value : values) value = fraction();
    return values;
  }

 private:
  std::uint64_t next() { return (state_ = state_ * 6364136223846793005 + 1442695040888963407) >> 32; }

  std::uint64_t state_ = 1;
};

/// A kernel in OpenCL C, with all that the host must do to run it.
struct HandWritten {
  std::string source;  ///< Defines a kernel named `run`.
  Range range;
  std::vector<Argument> arguments;
  std::function<void()> flatten{};    ///< Fills, and owns, the inputs that are no field of the C++ kernel.
  std::function<void()> unflatten{};  ///< Copies such outputs into the C++ kernel's objects.
};

struct Job {
  /// `written` is the kernel's field that holds its result.
  template <class Kernel, class T>
  Job(const std::shared_ptr<Kernel>& kernel, std::vector<T>& written, const Range& items)
      : launch([kernel](const Device& device, const Range& shape) { return device.run(*kernel, shape); }),
        fastestSource(openclVersions<Kernel>().back()),
        result(std::as_writable_bytes(std::span(written))),
        range(items) {}

  std::function<Stats(const Device&, const Range&)> launch;  ///< Owns the kernel.
  std::string_view fastestSource;
  std::span<std::byte> result;  ///< Zero before each run. Peers write here too.
  Range range;
  bool hasBarriers = false;

  const char* byHand = nullptr;  ///< OpenCL C that defines a kernel named `run`.
  std::vector<Argument> arguments;
  std::function<void()> flatten;  ///< Fills, and owns, the arguments that are no field of the kernel.
};

struct NamedJob {
  const char* name;
  Job (*prepare)(Scale);
};

/// The folder `kernels`, from the three libraries that it is built into.
[[gnu::visibility("default")]] std::span<const NamedJob> checkedKernels();
[[gnu::visibility("default")]] std::span<const NamedJob> uncheckedKernels();
[[gnu::visibility("default")]] std::span<const NamedJob> sanitizedKernels();

}  // namespace rhizome::benchmark
