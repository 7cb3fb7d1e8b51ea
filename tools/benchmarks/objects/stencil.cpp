// A five-point stencil from one `vector<vector<float>>` into another.
#include <algorithm>
#include <cmath>

#include "tools/benchmarks/object_job.hpp"

namespace rhizome::benchmark {

struct RHIZOME_KERNEL Stencil {
  std::vector<std::vector<float>> grid, next;

  void gpuMethod() {
    const std::size_t x = globalId(0), y = globalId(1);
    if (x == 0 || y == 0 || x + 1 == grid[y].size() || y + 1 == grid.size())
      next[y][x] = grid[y][x];
    else
      next[y][x] = 0.2F * (grid[y][x] + grid[y][x - 1] + grid[y][x + 1] + grid[y - 1][x] + grid[y + 1][x]);
  }
};

namespace {

// An item does four cells of a row.
constexpr const char* stencilOnGpu = R"(
kernel void run(global const float4* restrict grid, global float4* restrict next, uint width, uint height) {
  const uint x = get_global_id(0), y = get_global_id(1), quads = width / 4, i = y * quads + x;
  const float4 here = grid[i];
  float4 result = here;
  if (y > 0 && y + 1 < height) {
    global const float* cells = (global const float*)(grid + i);
    const float4 left = (float4)(x > 0 ? cells[-1] : 0, here.xyz);
    const float4 right = (float4)(here.yzw, x + 1 < quads ? cells[4] : 0);
    result = 0.2f * (here + left + right + grid[i - quads] + grid[i + quads]);
    if (x == 0) result.x = here.x;
    if (x + 1 == quads) result.w = here.w;
  }
  next[i] = result;
})";

// An item does a row, in a loop that has no test for the border.
constexpr const char* stencilOnCpu = R"(
kernel void run(global const float* restrict grid, global float* restrict next, uint width, uint height) {
  const long y = get_global_id(0), n = width;
  grid += y * n;
  next += y * n;
  if (y == 0 || y + 1 == height) {
    for (long x = 0; x < n; ++x) next[x] = grid[x];
    return;
  }
  next[0] = grid[0];
  for (long x = 1; x < n - 1; ++x) next[x] = 0.2f * (grid[x] + grid[x - 1] + grid[x + 1] + grid[x - n] + grid[x + n]);
  next[n - 1] = grid[n - 1];
})";

HandWritten stencilByHand(Stencil& kernel, DeviceType type) {
  const std::uint32_t width = kernel.grid[0].size(), height = kernel.grid.size();
  const auto grid = std::make_shared<std::vector<float>>(width * height);
  const auto next = std::make_shared<std::vector<float>>(width * height);
  const auto flatten = [&kernel, grid, width, height] {
    for (std::size_t y = 0; y < height; ++y) std::copy_n(kernel.grid[y].data(), width, &(*grid)[y * width]);
  };
  const auto unflatten = [&kernel, next, width, height] {
    for (std::size_t y = 0; y < height; ++y) std::copy_n(&(*next)[y * width], width, kernel.next[y].data());
  };
  const std::vector arguments{input(*grid), output(*next), scalar(width), scalar(height)};
  if (type == DeviceType::Cpu) return {stencilOnCpu, Range(height).groupedBy(16), arguments, flatten, unflatten};
  return {stencilOnGpu, Range(width / 4, height).groupedBy(std::min(width / 4, 32U), 8), arguments, flatten, unflatten};
}

}  // namespace

ObjectJob stencil(std::size_t count) {
  const auto side = static_cast<std::size_t>(std::sqrt(count));
  const auto kernel = std::make_shared<Stencil>();
  Noise noise;
  kernel->grid.resize(side);
  for (std::vector<float>& row : kernel->grid) row = noise.fractions(side);
  kernel->next.assign(side, std::vector<float>(side));

  ObjectJob job(kernel, kernel->next, Range(side, side));
  job.byHand = [kernel](DeviceType type) { return stencilByHand(*kernel, type); };
  return job;
}

}  // namespace rhizome::benchmark
