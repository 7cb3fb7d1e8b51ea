// Two kernels that between them take every path of a launch.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {

/// Changes a number, an array that takes several loads of the ring, and rows that travel packed.
struct RHIZOME_KERNEL Rescale {
  static constexpr std::size_t items = 1024;
  std::vector<int> large = std::vector<int>(items * 2048, 1);
  std::vector<std::vector<int>> rows{items, {1, 2, 3}};
  int last = 0;

  void gpuMethod() {
    const std::size_t item = globalId();
    large[item * 2048] += 2;
    rows[item][1] *= 3;
    if (item == 0) ++last;
  }
  bool operator==(const Rescale&) const = default;
};

/// Makes and frees objects of several kinds, beside changing a large array.
struct RHIZOME_KERNEL Reshape {
  static constexpr std::size_t items = 2;
  std::vector<int> large = std::vector<int>(1 << 18, 1);
  std::vector<std::vector<int>> rows{items, {1}};
  std::map<int, std::string> names{{1, std::string(40, 'a')}};
  std::shared_ptr<int> shared = std::make_shared<int>(5);

  void gpuMethod() {
    const std::size_t item = globalId();
    large[item * 100'000] += 2;
    rows[item].push_back(7);
    if (item != 0) return;
    names[2] = names[1] + "b";
    names.erase(1);
    shared = std::make_shared<int>(*shared + 1);
  }
  bool operator==(const Reshape& other) const {
    return large == other.large && rows == other.rows && names == other.names && *shared == *other.shared &&
           shared.use_count() == other.shared.use_count();
  }
};

template <class Kernel>
Kernel resultOnHost() {
  Kernel kernel;
  Device::host().run(kernel, Kernel::items);
  return kernel;
}

}  // namespace rhizome::testing
