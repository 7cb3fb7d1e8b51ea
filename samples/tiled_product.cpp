// Multiplies two matrices. Each work-group loads a tile of both into shared memory, and reads it from there.
#include <cstddef>
#include <iostream>
#include <random>
#include <vector>

#include "sample.hpp"

constexpr std::size_t tile = 16;

struct RHIZOME_KERNEL TiledProduct {
  std::size_t side = 0;
  std::vector<float> left, right, product;

  void gpuMethod() {
    RHIZOME_SHARED float leftTile[tile][tile];
    RHIZOME_SHARED float rightTile[tile][tile];
    const auto column = rhizome::globalId(0), row = rhizome::globalId(1);
    const auto x = rhizome::localId(0), y = rhizome::localId(1);

    float sum = 0;
    for (std::size_t start = 0; start < side; start += tile) {
      leftTile[y][x] = left[row * side + start + x];
      rightTile[y][x] = right[(start + y) * side + column];
      rhizome::barrier();  // The tiles are full.
      for (std::size_t k = 0; k < tile; ++k) sum += leftTile[y][k] * rightTile[k][x];
      rhizome::barrier();  // Nobody reads them any more.
    }
    product[row * side + column] = sum;
  }
};

rhizome::Report multiply(const rhizome::Device& device) {
  constexpr std::size_t side = 256;
  const std::vector<float> zeros(side * side);
  TiledProduct kernel{side, zeros, zeros, zeros};
  std::mt19937 random(1);
  std::uniform_real_distribution<float> entry(-1, 1);
  for (float& value : kernel.left) value = entry(random);
  for (float& value : kernel.right) value = entry(random);

  rhizome::Report report = rhizome::verify(device, kernel, rhizome::Range(side, side).groupedBy(tile, tile));
  std::cout << "The product of two " << side << " x " << side << " matrices starts with " << kernel.product[0] << '\n';
  return report;
}

int main() { return runSample(multiply); }
