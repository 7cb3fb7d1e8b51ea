// The matrix product through tiles in shared memory: two barriers in a loop.
#include "tools/benchmarks/job.hpp"

namespace rhizome::benchmark {

struct RHIZOME_KERNEL TiledProduct {
  static constexpr int tile = 16;
  std::vector<float> a, b, c;
  int n = 0;

  void gpuMethod() {
    RHIZOME_SHARED float aTile[tile][tile];
    RHIZOME_SHARED float bTile[tile][tile];
    const int column = static_cast<int>(globalId(0)), row = static_cast<int>(globalId(1));
    const int x = static_cast<int>(localId(0)), y = static_cast<int>(localId(1));
    float sum = 0;
    for (int start = 0; start < n; start += tile) {
      aTile[y][x] = a[row * n + start + x];
      bTile[y][x] = b[(start + y) * n + column];
      barrier();
      for (int k = 0; k < tile; ++k) sum += aTile[y][k] * bTile[k][x];
      barrier();
    }
    c[row * n + column] = sum;
  }
};

constexpr const char* tiledProductByHand = R"(
#define TILE 16
kernel void run(global const float* restrict a, global const float* restrict b, global float* restrict c, int n) {
  local float aTile[TILE][TILE];
  local float bTile[TILE][TILE];
  const int column = get_global_id(0), row = get_global_id(1);
  const int x = get_local_id(0), y = get_local_id(1);
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    aTile[y][x] = a[row * n + start + x];
    bTile[y][x] = b[(start + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) sum += aTile[y][k] * bTile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
})";

Job tiledProduct(Scale scale) {
  const std::size_t n = Sizes{64, 480, 1440}.at(scale);
  Noise noise;
  const auto kernel = std::make_shared<TiledProduct>(
      TiledProduct{noise.fractions(n * n), noise.fractions(n * n), std::vector<float>(n * n), static_cast<int>(n)});

  Job job(kernel, kernel->c, Range(n, n).groupedBy(TiledProduct::tile, TiledProduct::tile));
  job.hasBarriers = true;
  job.byHand = tiledProductByHand;
  job.arguments = {input(kernel->a), input(kernel->b), output(kernel->c), scalar(kernel->n)};
  return job;
}

}  // namespace rhizome::benchmark
