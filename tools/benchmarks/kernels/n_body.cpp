// Sums the pull of every body on each: a range-for over structures, with a square root and a division.
#include <cmath>

#include "tools/benchmarks/job.hpp"

namespace rhizome::benchmark {

struct RHIZOME_KERNEL NBody {
  struct Body {
    float x, y, z, mass;
  };
  struct Pull {
    float x, y, z;
  };
  std::vector<Body> bodies;
  std::vector<Pull> pulls;
  float softening = 0.01f;

  void gpuMethod() {
    const std::size_t i = globalId();
    const Body self = bodies[i];
    Pull pull{0, 0, 0};
    for (const Body& other : bodies) {
      const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      const float square = dx * dx + dy * dy + dz * dz + softening;
      const float strength = other.mass / (square * std::sqrt(square));
      pull.x += dx * strength;
      pull.y += dy * strength;
      pull.z += dz * strength;
    }
    pulls[i] = pull;
  }
};

constexpr const char* nBodyByHand = R"(
typedef struct { float x, y, z, mass; } Body;
typedef struct { float x, y, z; } Pull;
kernel void run(global const Body* restrict bodies, global Pull* restrict pulls, float softening, ulong count) {
  const size_t i = get_global_id(0);
  if (i >= count) return;
  const Body self = bodies[i];
  Pull pull = {0, 0, 0};
  for (size_t j = 0; j < count; ++j) {
    const Body other = bodies[j];
    const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
    const float square = dx * dx + dy * dy + dz * dz + softening;
    const float strength = other.mass / (square * sqrt(square));
    pull.x += dx * strength;
    pull.y += dy * strength;
    pull.z += dz * strength;
  }
  pulls[i] = pull;
})";

Job nBody(Scale scale) {
  const std::size_t count = Sizes{256, 4096, 32768}.at(scale);
  const auto kernel = std::make_shared<NBody>();
  Noise noise;
  for (std::size_t i = 0; i < count; ++i)
    kernel->bodies.push_back({noise.fraction(), noise.fraction(), noise.fraction(), noise.fraction()});
  kernel->pulls.resize(count);

  Job job(kernel, kernel->pulls, Range(count).groupedBy(256));
  job.byHand = nBodyByHand;
  job.arguments = {input(kernel->bodies), output(kernel->pulls), scalar(kernel->softening), scalar(count)};
  return job;
}

}  // namespace rhizome::benchmark
