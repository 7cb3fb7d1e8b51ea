// CUB's algorithms, with their temporary storage allocated beforehand. Part of the library that cuda_peer.cu describes.
#include <cuda_runtime.h>

#include <algorithm>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <memory>
#include <stdexcept>
#include <string>

#include "cuda_peer.hpp"

namespace rhizome::benchmark {
namespace {

void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(error));
}

template <class T>
using CudaMemory = std::unique_ptr<T, cudaError_t (*)(void*)>;

template <class T>
CudaMemory<T> onDevice(std::size_t count) {
  T* address = nullptr;
  check(cudaMalloc(&address, count * sizeof(T)));
  return {address, cudaFree};
}

CudaMemory<unsigned> pinnedWord() {
  unsigned* address = nullptr;
  check(cudaMallocHost(&address, sizeof(unsigned)));
  return {address, cudaFreeHost};
}

struct IsOdd {
  __host__ __device__ bool operator()(unsigned value) const { return value % 2 != 0; }
};

struct IsLess {
  __host__ __device__ bool operator()(unsigned left, unsigned right) const { return left < right; }
};

class Cub final : public AlgorithmLibrary {
 public:
  explicit Cub(const std::vector<unsigned>& input) : count_(static_cast<int>(input.size())) {
    check(cudaMemcpy(input_.get(), input.data(), bytes(), cudaMemcpyHostToDevice));
    for (const Algorithm algorithm : {Algorithm::Reduce, Algorithm::ExclusiveScan, Algorithm::CopyIf, Algorithm::Sort,
                                      Algorithm::SortByComparison}) {
      std::size_t needed = 0;
      check(enqueue(algorithm, nullptr, needed));
      storageBytes_ = std::max(storageBytes_, needed);
    }
    storage_ = onDevice<char>(storageBytes_);
  }

  void copyInputToOutput() override {
    check(cudaMemcpy(output_.Current(), input_.get(), bytes(), cudaMemcpyDeviceToDevice));
    check(cudaDeviceSynchronize());
  }

  std::size_t run(Algorithm algorithm) override {
    const bool hasValue = algorithm == Algorithm::Reduce || algorithm == Algorithm::CopyIf;
    std::size_t available = storageBytes_;
    check(enqueue(algorithm, storage_.get(), available));
    if (hasValue) check(cudaMemcpyAsync(hostValue_.get(), value_.get(), sizeof(unsigned), cudaMemcpyDeviceToHost));
    check(cudaStreamSynchronize(nullptr));
    return hasValue ? *hostValue_ : 0;
  }

  std::vector<unsigned> output() override {
    std::vector<unsigned> values(count_);
    check(cudaMemcpy(values.data(), output_.Current(), bytes(), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  std::size_t bytes() const { return count_ * sizeof(unsigned); }

  /// With null `storage`, only sets `size` to what the algorithm needs.
  cudaError_t enqueue(Algorithm algorithm, void* storage, std::size_t& size) {
    const unsigned* const input = input_.get();
    switch (algorithm) {
      case Algorithm::Reduce: return cub::DeviceReduce::Sum(storage, size, input, value_.get(), count_);
      case Algorithm::ExclusiveScan:
        return cub::DeviceScan::ExclusiveSum(storage, size, input, output_.Current(), count_);
      case Algorithm::CopyIf:
        return cub::DeviceSelect::If(storage, size, input, output_.Current(), value_.get(), count_, IsOdd());
      case Algorithm::Sort: return cub::DeviceRadixSort::SortKeys(storage, size, output_, count_);
      case Algorithm::SortByComparison:
        return cub::DeviceMergeSort::SortKeys(storage, size, output_.Current(), count_, IsLess());
    }
    return cudaErrorInvalidValue;
  }

  int count_;  ///< An `int` lets CUB use 32-bit offsets.
  CudaMemory<unsigned> input_ = onDevice<unsigned>(count_);
  CudaMemory<unsigned> front_ = onDevice<unsigned>(count_), back_ = onDevice<unsigned>(count_);
  cub::DoubleBuffer<unsigned> output_{front_.get(), back_.get()};  ///< The radix sort may end in either.
  CudaMemory<unsigned> value_ = onDevice<unsigned>(1), hostValue_ = pinnedWord();
  CudaMemory<char> storage_{nullptr, cudaFree};
  std::size_t storageBytes_ = 0;
};

}  // namespace
}  // namespace rhizome::benchmark

rhizome::benchmark::AlgorithmLibrary* cudaPeerAlgorithms(const std::vector<unsigned>& input) {
  return new rhizome::benchmark::Cub(input);
}
