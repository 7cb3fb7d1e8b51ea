// Launches with so little work that only their overhead is left.
#include "tools/benchmarks/jobs/jobs.hpp"

namespace rhizome::benchmark {

struct RHIZOME_KERNEL Nothing{void gpuMethod(){}};

struct RHIZOME_KERNEL Count {
  std::vector<int> counts = std::vector<int>(256);

  void gpuMethod() { ++counts[globalId()]; }
};

std::function<void()> emptyMirrorLaunch(const Device& device) {
  return [mirror = std::make_shared<Mirror>(device)] { mirror->run(Nothing{}); };
}

std::function<bool()> smallLaunch(const Device& device) {
  return [device, kernel = Count(), launches = 0]() mutable {
    device.run(kernel, kernel.counts.size());
    return kernel.counts.back() == ++launches;
  };
}

}  // namespace rhizome::benchmark
