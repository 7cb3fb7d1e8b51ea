// Scales two-dimensional vectors to length 1, in memory that the caller owns.
#include <cstddef>
#include <iostream>
#include <random>
#include <span>
#include <vector>

#include "sample.hpp"

using rhizome::float2;

struct RHIZOME_KERNEL Normalize {
  std::span<float2> vectors;

  void gpuMethod() const {
    float2& vector = vectors[rhizome::globalId()];
    vector = normalize(vector);
  }
};

rhizome::Report normalizeVectors(const rhizome::Device& device) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> coordinate(-100, 100);
  std::vector<float2> vectors(100'000);
  for (float2& vector : vectors) vector = {coordinate(random), coordinate(random)};

  const float2 before = vectors[0];
  rhizome::Report report = rhizome::verify(device, Normalize{vectors}, vectors.size());
  std::cout << "(" << before.x << ", " << before.y << ") became (" << vectors[0].x << ", " << vectors[0].y << ")\n";
  return report;
}

int main() { return runSample(normalizeVectors); }
