// Some of the hand-written kernels again, in CUDA, with the same arguments. The build makes it if it finds nvcc; for
// `--cuda` on another machine:
//   nvcc -std=c++17 -O2 -arch=native --fmad=false -shared -Xcompiler -fPIC *.cu -o libbenchmark_cuda.so
#include <cuda_runtime.h>

#include <map>
#include <string>
#include <vector>

#include "cuda_peer.hpp"

namespace {

using rhizome::benchmark::Argument;

__device__ size_t idX() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ size_t idY() { return size_t{blockIdx.y} * blockDim.y + threadIdx.y; }

__global__ void vectorAdd(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ sum,
                          size_t count) {
  const size_t i = idX();
  if (i < count) sum[i] = a[i] + b[i];
}

__global__ void triad(float* __restrict__ a, const float* __restrict__ b, const float* __restrict__ c, float factor,
                      size_t count) {
  const size_t i = idX();
  if (i < count) a[i] = b[i] + factor * c[i];
}

__global__ void matrixProduct(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int n) {
  const int column = idX(), row = idY();
  if (column >= n || row >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

__global__ void mandelbrot(int* __restrict__ steps, int side, int maxSteps) {
  const int column = idX(), row = idY();
  if (column >= side || row >= side) return;
  const double re = 3.0 * column / side - 2.0;
  const double im = 3.0 * row / side - 1.5;
  double x = 0, y = 0;
  int step = 0;
  for (; step < maxSteps && x * x + y * y < 4; ++step) {
    const double nextX = x * x - y * y + re;
    y = 2 * x * y + im;
    x = nextX;
  }
  steps[row * side + column] = step;
}

__global__ void sobel(const unsigned char* __restrict__ image, unsigned char* __restrict__ edges, int width,
                      int height) {
  const int x = idX(), y = idY();
  if (x >= width || y >= height) return;
  const auto at = [=](int column, int row) -> int { return image[row * width + column]; };
  int strength = 0;
  if (x > 0 && y > 0 && x < width - 1 && y < height - 1) {
    const int across =
        at(x + 1, y - 1) + 2 * at(x + 1, y) + at(x + 1, y + 1) - at(x - 1, y - 1) - 2 * at(x - 1, y) - at(x - 1, y + 1);
    const int down =
        at(x - 1, y + 1) + 2 * at(x, y + 1) + at(x + 1, y + 1) - at(x - 1, y - 1) - 2 * at(x, y - 1) - at(x + 1, y - 1);
    strength = min(abs(across) + abs(down), 255);
  }
  edges[y * width + x] = strength;
}

__global__ void sparseProduct(const int* __restrict__ rowStarts, const int* __restrict__ columns,
                              const float* __restrict__ values, const float* __restrict__ x, float* __restrict__ y,
                              int rows) {
  const int row = idX();
  if (row >= rows) return;
  float sum = 0;
  for (int k = rowStarts[row]; k < rowStarts[row + 1]; ++k) sum += values[k] * x[columns[k]];
  y[row] = sum;
}

const std::map<std::string, const void*> kernels = {
    {"vector-add", reinterpret_cast<const void*>(vectorAdd)},
    {"triad", reinterpret_cast<const void*>(triad)},
    {"matrix-product", reinterpret_cast<const void*>(matrixProduct)},
    {"mandelbrot", reinterpret_cast<const void*>(mandelbrot)},
    {"sobel", reinterpret_cast<const void*>(sobel)},
    {"sparse-product", reinterpret_cast<const void*>(sparseProduct)},
};

#define RETURN_IF_FAILED(call) \
  if (const cudaError_t error = (call); error != cudaSuccess) return cudaGetErrorString(error)

struct Buffer {
  void* address = nullptr;
  size_t bytes = 0;
};

std::map<size_t, Buffer> buffers;  // By the argument's place.
cudaEvent_t started = nullptr, ended = nullptr;

}  // namespace

const char* cudaPeerDevice(const char** name) {
  static cudaDeviceProp properties;
  RETURN_IF_FAILED(cudaGetDeviceProperties(&properties, 0));
  *name = properties.name;
  return nullptr;
}

bool cudaPeerHas(const char* kernel) { return kernels.count(kernel) > 0; }

const char* cudaPeerRun(const char* kernel, const Argument* arguments, size_t count, const size_t* size,
                        const size_t* group, float* kernelMilliseconds) {
  if (!cudaPeerHas(kernel)) return "no such kernel";
  if (!ended) {
    RETURN_IF_FAILED(cudaEventCreate(&started));
    RETURN_IF_FAILED(cudaEventCreate(&ended));
  }

  std::vector<void*> parameters(count);
  for (size_t place = 0; place < count; ++place) {
    const Argument& argument = arguments[place];
    if (argument.isScalar()) {
      parameters[place] = const_cast<std::uint64_t*>(&argument.value);
      continue;
    }
    Buffer& buffer = buffers[place];
    if (buffer.bytes != argument.bytes) {
      RETURN_IF_FAILED(cudaFree(buffer.address));
      buffer = Buffer();
      RETURN_IF_FAILED(cudaMalloc(&buffer.address, argument.bytes));
      buffer.bytes = argument.bytes;
    }
    if (argument.source) {
      RETURN_IF_FAILED(cudaMemcpy(buffer.address, argument.source, argument.bytes, cudaMemcpyHostToDevice));
    }
    parameters[place] = &buffer.address;
  }

  const dim3 blocks(size[0] / group[0], size[1] / group[1], size[2] / group[2]);
  const dim3 threads(group[0], group[1], group[2]);
  RETURN_IF_FAILED(cudaEventRecord(started));
  RETURN_IF_FAILED(cudaLaunchKernel(kernels.at(kernel), blocks, threads, parameters.data(), 0, nullptr));
  RETURN_IF_FAILED(cudaEventRecord(ended));
  RETURN_IF_FAILED(cudaEventSynchronize(ended));
  RETURN_IF_FAILED(cudaEventElapsedTime(kernelMilliseconds, started, ended));

  for (size_t place = 0; place < count; ++place) {
    const Argument& argument = arguments[place];
    if (!argument.destination) continue;
    RETURN_IF_FAILED(cudaMemcpy(argument.destination, buffers[place].address, argument.bytes, cudaMemcpyDeviceToHost));
  }
  return nullptr;
}
