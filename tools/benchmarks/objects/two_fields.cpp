// Updates one field of a large struct from another, in place.
#include "tools/benchmarks/object_job.hpp"

namespace rhizome::benchmark {

struct Particle {
  float x = 0, y = 0, z = 0;
  float vx = 0, vy = 0, vz = 0;
  float force[3]{}, spin[3]{}, color[4]{};
  double mass = 1, charge = 0, age = 0;
  std::size_t id = 0;
};
static_assert(sizeof(Particle) == 96);

struct RHIZOME_KERNEL Drift {
  std::vector<Particle> particles;
  float dt = 0.01F;

  void gpuMethod() {
    Particle& particle = particles[globalId()];
    particle.x += particle.vx * dt;
  }
};

namespace {

constexpr const char* driftSource = R"(
kernel void run(global float4* restrict x, global const float4* restrict vx, float dt) {
  const size_t i = get_global_id(0);
  x[i] += vx[i] * dt;
})";

HandWritten driftByHand(Drift& kernel) {
  const std::size_t count = kernel.particles.size();
  const auto x = std::make_shared<std::vector<float>>(count), vx = std::make_shared<std::vector<float>>(count);
  const auto flatten = [&kernel, x, vx, count] {
    for (std::size_t i = 0; i < count; ++i) {
      (*x)[i] = kernel.particles[i].x;
      (*vx)[i] = kernel.particles[i].vx;
    }
  };
  const auto unflatten = [&kernel, x, count] {
    for (std::size_t i = 0; i < count; ++i) kernel.particles[i].x = (*x)[i];
  };
  const std::vector arguments{inputAndOutput(*x), input(*vx), scalar(kernel.dt)};
  return {driftSource, Range(count / 4).groupedBy(256), arguments, flatten, unflatten};
}

}  // namespace

ObjectJob twoFields(std::size_t count) {
  const auto kernel = std::make_shared<Drift>();
  Noise noise;
  kernel->particles.reserve(count);
  for (std::size_t id = 0; id < count; ++id)
    kernel->particles.push_back({.x = noise.fraction(), .vx = noise.fraction(), .id = id});

  ObjectJob job(kernel, kernel->particles, count);
  job.accumulates = true;
  job.byHand = [kernel](DeviceType) { return driftByHand(*kernel); };
  return job;
}

}  // namespace rhizome::benchmark
