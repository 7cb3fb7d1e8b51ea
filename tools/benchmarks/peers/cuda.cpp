// Loads the CUDA peer and calls it.
#include "tools/benchmarks/peers/cuda.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>

namespace rhizome::benchmark {
namespace {

void* loaded(void* address) {
  if (!address) throw std::runtime_error(dlerror());
  return address;
}

void throwCudaError(const char* error) {
  if (error) throw std::runtime_error(std::string("CUDA: ") + error);
}

}  // namespace

CudaLibrary::CudaLibrary(const std::string& path) {
  void* library = loaded(dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW));
  has_ = reinterpret_cast<decltype(has_)>(loaded(dlsym(library, "cudaPeerHas")));
  run_ = reinterpret_cast<decltype(run_)>(loaded(dlsym(library, "cudaPeerRun")));
  algorithms_ = reinterpret_cast<decltype(algorithms_)>(loaded(dlsym(library, "cudaPeerAlgorithms")));
  throwCudaError(reinterpret_cast<decltype(&cudaPeerDevice)>(loaded(dlsym(library, "cudaPeerDevice")))(&deviceName_));
}

Contestant CudaLibrary::running(const char* kernel, const Job& job) const {
  return [this, kernel, &job] {
    const auto start = std::chrono::steady_clock::now();
    if (job.flatten) job.flatten();
    float milliseconds = 0;
    throwCudaError(run_(kernel, job.arguments.data(), job.arguments.size(), job.range.size().data(),
                        job.range.group().value().data(), &milliseconds));
    return Timing{Milliseconds(milliseconds), std::chrono::steady_clock::now() - start};
  };
}

std::unique_ptr<AlgorithmLibrary> CudaLibrary::algorithms(const std::vector<unsigned>& input) const {
  return std::unique_ptr<AlgorithmLibrary>(algorithms_(input));
}

}  // namespace rhizome::benchmark
