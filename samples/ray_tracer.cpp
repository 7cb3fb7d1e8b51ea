// Renders the scene of ray_tracer.hpp, one work-item for each pixel.
#include "ray_tracer.hpp"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iostream>

#include "picture.hpp"
#include "sample.hpp"

struct RHIZOME_KERNEL Render {
  tracing::Scene scene = tracing::marbles();
  Picture picture{640, 320};
  int raysPerPixel = 32;

  static std::uint8_t brightness(float intensity) { return static_cast<std::uint8_t>(255 * std::sqrt(intensity)); }

  void gpuMethod() {
    const std::size_t column = rhizome::globalId(0);
    const std::size_t row = rhizome::globalId(1);
    const tracing::Colour colour = scene.pixel(column, row, picture.width(), picture.height(), raysPerPixel);
    picture.at(column, row) = {brightness(colour.x), brightness(colour.y), brightness(colour.z)};
  }
};

rhizome::Report renderMarbles(const rhizome::Device& device) {
  Render kernel;
  const rhizome::Range pixels(kernel.picture.width(), kernel.picture.height());
  std::cout << "Launch: " << device.run(kernel, pixels) << '\n';
  kernel.picture.save("ray_tracer.png");
  return rhizome::verify(device, Render{.raysPerPixel = 2}, pixels);
}

int main() { return runSample(renderMarbles); }
