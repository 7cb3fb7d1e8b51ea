// The sample's ray tracer: virtual calls, shared pointers and recursion.
#include "samples/ray_tracer.hpp"

#include "tools/benchmarks/jobs/jobs.hpp"

namespace rhizome::benchmark {

struct RHIZOME_KERNEL Trace {
  struct Pixel {
    float red, green, blue;
  };
  tracing::Scene scene = tracing::marbles();
  std::vector<Pixel> pixels;
  int raysPerPixel = 0;

  void gpuMethod() {
    const tracing::Colour colour = scene.pixel(globalId(0), globalId(1), globalSize(0), globalSize(1), raysPerPixel);
    pixels[globalId(1) * globalSize(0) + globalId(0)] = {colour.x, colour.y, colour.z};
  }
};

Job rayTracer(Scale scale) {
  const std::size_t height = Sizes{8, 160, 640}.at(scale);
  const auto kernel = std::make_shared<Trace>();
  kernel->pixels.resize(2 * height * height);
  kernel->raysPerPixel = static_cast<int>(Sizes{1, 8, 32}.at(scale));
  return {kernel, kernel->pixels, Range(2 * height, height)};
}

}  // namespace rhizome::benchmark
