// Smooths a signal: sorts each window of nine samples, and takes the mean of all but the least and the greatest. One
// kernel keeps the window in a local `std::array`, and the other in a local `std::vector`.
#include <algorithm>
#include <array>
#include <numeric>

#include "tools/benchmarks/object_job.hpp"

namespace rhizome::benchmark {

struct RHIZOME_KERNEL SmoothInArray {
  std::vector<float> samples, smoothed;

  void gpuMethod() {
    const std::size_t i = globalId();
    std::array<float, 9> window;
    for (std::size_t k = 0; k < window.size(); ++k) window[k] = samples[i + k];
    std::sort(window.begin(), window.end());
    smoothed[i] = std::accumulate(window.begin() + 1, window.end() - 1, 0.0F) / 7;
  }
};

struct RHIZOME_KERNEL SmoothInVector {
  std::vector<float> samples, smoothed;

  void gpuMethod() {
    const std::size_t i = globalId();
    std::vector<float> window;
    // NOLINTNEXTLINE(performance-inefficient-vector-operation): its growth is what is measured.
    for (std::size_t k = 0; k < 9; ++k) window.push_back(samples[i + k]);
    std::sort(window.begin(), window.end());
    smoothed[i] = std::accumulate(window.begin() + 1, window.end() - 1, 0.0F) / 7;
  }
};

namespace {

// Three aligned loads hold four windows.
constexpr const char* windowsOnGpu = R"(
typedef float4 Floats;
void loadWindows(Floats* w, global const float* restrict samples, size_t i) {
#pragma unroll
  for (int k = 0; k < 3; ++k) w[4 * k] = ((global const float4*)samples)[i + k];
#pragma unroll
  for (int k = 0; k < 8; k += 4) {
    w[k + 1] = (float4)(w[k].yzw, w[k + 4].x);
    w[k + 2] = (float4)(w[k].zw, w[k + 4].xy);
    w[k + 3] = (float4)(w[k].w, w[k + 4].xyz);
  }
})";

constexpr const char* windowsOnCpu = R"(
typedef float8 Floats;
void loadWindows(Floats* w, global const float* restrict samples, size_t i) {
#pragma unroll
  for (int k = 0; k < 9; ++k) w[k] = vload8(i, samples + k);
})";

// The shortest sorting network for nine, in registers. An item does as many windows as `Floats` has lanes.
constexpr const char* smoothSource = R"(
#define ORDER(a, b) { const Floats least = min(w[a], w[b]); w[b] = max(w[a], w[b]); w[a] = least; }
kernel void run(global const float* restrict samples, global Floats* restrict smoothed) {
  const size_t i = get_global_id(0);
  Floats w[9];
  loadWindows(w, samples, i);
  ORDER(0, 3) ORDER(1, 7) ORDER(2, 5) ORDER(4, 8)
  ORDER(0, 7) ORDER(2, 4) ORDER(3, 8) ORDER(5, 6)
  ORDER(0, 2) ORDER(1, 3) ORDER(4, 5) ORDER(7, 8)
  ORDER(1, 4) ORDER(3, 6) ORDER(5, 7)
  ORDER(0, 1) ORDER(2, 4) ORDER(3, 5) ORDER(6, 8)
  ORDER(2, 3) ORDER(4, 5) ORDER(6, 7)
  ORDER(1, 2) ORDER(3, 4) ORDER(5, 6)
  smoothed[i] = (w[1] + w[2] + w[3] + w[4] + w[5] + w[6] + w[7]) / 7;
})";

HandWritten smoothByHand(const std::vector<float>& samples, std::vector<float>& smoothed, DeviceType type) {
  const bool onCpu = type == DeviceType::Cpu;
  return {std::string(onCpu ? windowsOnCpu : windowsOnGpu) + smoothSource,
          Range(smoothed.size() / (onCpu ? 8 : 4)).groupedBy(128),
          {input(samples), output(smoothed)}};
}

template <class Kernel>
ObjectJob smoothing(std::size_t count) {
  const auto kernel = std::make_shared<Kernel>(Kernel{Noise().fractions(count + 8), std::vector<float>(count)});
  ObjectJob job(kernel, kernel->smoothed, count);
  job.byHand = [kernel](DeviceType type) { return smoothByHand(kernel->samples, kernel->smoothed, type); };
  return job;
}

}  // namespace

ObjectJob localArray(std::size_t count) { return smoothing<SmoothInArray>(count); }
ObjectJob localVector(std::size_t count) { return smoothing<SmoothInVector>(count); }

}  // namespace rhizome::benchmark
