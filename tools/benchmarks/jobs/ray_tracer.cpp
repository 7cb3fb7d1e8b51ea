#include "tools/benchmarks/jobs/ray_tracer.hpp"

#include "tools/benchmarks/jobs/jobs.hpp"

namespace rhizome::benchmark {

Job rayTracer(Scale scale) {
  const std::size_t height = Sizes{8, 160, 640}.at(scale);
  const auto kernel = std::make_shared<Trace>();
  kernel->pixels.resize(2 * height * height);
  kernel->raysPerPixel = static_cast<int>(Sizes{1, 8, 32}.at(scale));
  return {kernel, kernel->pixels, Range(2 * height, height)};
}

}  // namespace rhizome::benchmark
