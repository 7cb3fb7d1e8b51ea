// How times are taken and results are checked.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "tools/benchmarks/job.hpp"

namespace rhizome::benchmark {

using Milliseconds = std::chrono::duration<double, std::milli>;

class CudaLibrary;

struct Setup {
  Device device;
  Scale scale;
  int rounds;
  int shrink;                 ///< Divides the counts of the object kernels.
  const CudaLibrary* cuda;    ///< Null if there is none.
  std::string baseline = {};  ///< `rhizome-first-launch` as an earlier release builds it; empty if there is none.
};

struct Timing {
  Milliseconds kernel{};  ///< By the device's clock.
  Milliseconds total{};   ///< From host objects to host objects, by the host's.
};

using Contestant = std::function<Timing()>;

/// Runs each once to warm up, then all in turns, so that a busy machine slows them alike. Returns their medians.
std::vector<Timing> race(int rounds, const std::vector<Contestant>& contestants);

/// A contestant that has only a total.
Contestant timed(std::function<void()> work);

/// Each turn is the median of `calls` in a row. The first call after another contestant's may have to wake the device,
/// or wait for it to switch contexts.
Contestant inBursts(std::size_t calls, Contestant contestant);

/// For a race whose contestants differ a thousandfold. A quick one runs in bursts. A slow one sits out the rounds after
/// its first two seconds, not counting the warm-up, and its median stands for them.
Contestant paced(Contestant contestant);

/// Rhizome doing a job.
Contestant launching(const Job& job, const Device& device, const Range& range);

/// The job's range for `Device::host()`, which needs work-groups only for barriers.
Range hostRange(const Job& job);

double geometricMean(const std::vector<double>& values);

/// Throws if a result is wrong.
void require(bool correct, const std::string& what);

/// What the host compiler's build of a job's kernel gives. Everybody else must give the same bytes.
class Reference {
 public:
  explicit Reference(const Job& job);

  /// Clears the job's result before each run and compares it afterwards, outside the time.
  Contestant checking(const std::string& who, const Job& job, Contestant contestant) const;

 private:
  std::vector<std::byte> expected_;
};

/// The most by which the process's resident memory grows during `work`, in MiB.
double peakGrowth(const std::function<void()>& work);

}  // namespace rhizome::benchmark
