// The smallest useful kernel: adds two vectors, and shows where the time of a launch goes.
#include <cstddef>
#include <iostream>
#include <vector>

#include "sample.hpp"

struct RHIZOME_KERNEL VectorAdd {
  std::vector<float> a, b, sum;

  void gpuMethod() {
    const std::size_t i = rhizome::globalId();
    sum[i] = a[i] + b[i];
  }
};

rhizome::Report addVectors(const rhizome::Device& device) {
  constexpr std::size_t count = 1'444'477;  // Any size will do: it need not fill whole work-groups.
  VectorAdd kernel;
  for (std::size_t i = 0; i < count; ++i) {
    kernel.a.push_back(static_cast<float>(i) / 7);
    kernel.b.push_back(static_cast<float>(count - i) / 3);
  }
  kernel.sum.resize(count);
  std::cout << "Memory: 3 vectors of " << count << " floats, " << 3 * count * sizeof(float) << " bytes\n";

  std::cout << "First launch:  " << device.run(kernel, count) << '\n';
  std::cout << "Second launch: " << device.run(kernel, count) << '\n';  // The program is already built.
  std::cout << kernel.a.back() << " + " << kernel.b.back() << " = " << kernel.sum.back() << '\n';

  kernel.sum.assign(count, 0);
  return rhizome::verify(device, kernel, count);
}

int main() { return runSample(addVectors); }
