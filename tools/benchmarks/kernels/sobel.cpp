// Sobel's edge filter on bytes, whose stores may alias anything as far as C++ is concerned.
#include <algorithm>
#include <cstdlib>

#include "tools/benchmarks/job.hpp"

namespace rhizome::benchmark {

struct RHIZOME_KERNEL Sobel {
  std::vector<std::uint8_t> image, edges;
  int width = 0, height = 0;

  int at(int x, int y) const { return image[y * width + x]; }

  void gpuMethod() {
    const int x = static_cast<int>(globalId(0));
    const int y = static_cast<int>(globalId(1));
    int strength = 0;
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1) {
      const int across = at(x + 1, y - 1) + 2 * at(x + 1, y) + at(x + 1, y + 1) - at(x - 1, y - 1) - 2 * at(x - 1, y) -
                         at(x - 1, y + 1);
      const int down = at(x - 1, y + 1) + 2 * at(x, y + 1) + at(x + 1, y + 1) - at(x - 1, y - 1) - 2 * at(x, y - 1) -
                       at(x + 1, y - 1);
      strength = std::min(std::abs(across) + std::abs(down), 255);
    }
    edges[y * width + x] = static_cast<std::uint8_t>(strength);
  }
};

constexpr const char* sobelByHand = R"(
#define AT(x, y) image[(y) * width + (x)]
kernel void run(global const uchar* restrict image, global uchar* restrict edges, int width, int height) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= width || y >= height) return;
  int strength = 0;
  if (x > 0 && y > 0 && x < width - 1 && y < height - 1) {
    const int across = AT(x + 1, y - 1) + 2 * AT(x + 1, y) + AT(x + 1, y + 1) -
                       AT(x - 1, y - 1) - 2 * AT(x - 1, y) - AT(x - 1, y + 1);
    const int down = AT(x - 1, y + 1) + 2 * AT(x, y + 1) + AT(x + 1, y + 1) -
                     AT(x - 1, y - 1) - 2 * AT(x, y - 1) - AT(x + 1, y - 1);
    strength = min((int)(abs(across) + abs(down)), 255);
  }
  edges[y * width + x] = strength;
})";

Job sobel(Scale scale) {
  const std::size_t side = Sizes{64, 4096, 16384}.at(scale);
  const auto kernel = std::make_shared<Sobel>();
  kernel->width = kernel->height = static_cast<int>(side);
  kernel->image.resize(side * side);
  kernel->edges.resize(side * side);
  Noise noise;
  // Dim enough that only some edges saturate.
  for (std::uint8_t& pixel : kernel->image) pixel = static_cast<std::uint8_t>(noise.below(100));

  Job job(kernel, kernel->edges, Range(side, side).groupedBy(32, 8));
  job.byHand = sobelByHand;
  job.arguments = {input(kernel->image), output(kernel->edges), scalar(kernel->width), scalar(kernel->height)};
  return job;
}

}  // namespace rhizome::benchmark
