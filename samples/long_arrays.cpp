// One kernel object for each work-item. Each has private arrays of `long`, of rank 0 to 3, that the device changes.
#include <cstddef>
#include <iostream>
#include <vector>

#include "sample.hpp"

class RHIZOME_KERNEL LongArrays {
 public:
  LongArrays(long start, std::size_t side)
      : scalar_(start), row_(side, start), plane_(side, row_), cube_(side, plane_) {}

  void gpuMethod() {
    ++scalar_;
    for (long& value : row_) value += scalar_;
    for (std::size_t i = 0; i < row_.size(); ++i) {
      plane_[i][i] += row_[i];
      cube_[i][i][i] += plane_[i][i];
    }
  }

  long corner() const { return cube_.back().back().back(); }

 private:
  long scalar_;
  std::vector<long> row_;
  std::vector<std::vector<long>> plane_;
  std::vector<std::vector<std::vector<long>>> cube_;
};

rhizome::Report updateArrays(const rhizome::Device& device) {
  constexpr long count = 500;
  std::vector<LongArrays> kernels;
  kernels.reserve(count);
  for (long i = 0; i < count; ++i) kernels.emplace_back(i * 10'000'000'000, 1 + i % 12);

  std::cout << "The last object's corner before: " << kernels.back().corner() << '\n';
  rhizome::Report report = rhizome::verifyEach(device, kernels);
  std::cout << "The last object's corner after:  " << kernels.back().corner() << '\n';
  return report;
}

int main() { return runSample(updateArrays); }
