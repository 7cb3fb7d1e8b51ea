// The sample's ray tracer: virtual calls, shared pointers and recursion.
#pragma once

#include "samples/ray_tracer.hpp"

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

}  // namespace rhizome::benchmark
