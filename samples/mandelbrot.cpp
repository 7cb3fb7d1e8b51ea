// Draws the Mandelbrot set in double precision, one work-item for each pixel. The picture equals the CPU's exactly.
#include <cstddef>
#include <cstdint>
#include <iostream>

#include "picture.hpp"
#include "sample.hpp"

struct RHIZOME_KERNEL Mandelbrot {
  Picture picture{1200, 900};
  double left = -2.2, top = 1.2, pixelSize = 3.2 / 1200;
  int maxSteps = 250;

  int stepsToEscape(double re, double im) const {
    double x = 0, y = 0;
    int steps = 0;
    while (steps < maxSteps && x * x + y * y < 4) {
      const double nextX = x * x - y * y + re;
      y = 2 * x * y + im;
      x = nextX;
      ++steps;
    }
    return steps;
  }

  /// Black inside the set; from dark blue to white towards its edge.
  Pixel colourOf(int steps) const {
    if (steps == maxSteps) return {};
    const auto rise = [steps](int halfway) { return static_cast<std::uint8_t>(255 * steps / (steps + halfway)); };
    return {rise(40), rise(16), rise(5)};
  }

  void gpuMethod() {
    const std::size_t column = rhizome::globalId(0);
    const std::size_t row = rhizome::globalId(1);
    picture.at(column, row) = colourOf(stepsToEscape(left + pixelSize * column, top - pixelSize * row));
  }
};

rhizome::Report drawMandelbrot(const rhizome::Device& device) {
  Mandelbrot kernel;
  const rhizome::Range pixels(kernel.picture.width(), kernel.picture.height());
  std::cout << "Launch: " << device.run(kernel, pixels) << '\n';
  kernel.picture.save("mandelbrot.png");
  return rhizome::verify(device, Mandelbrot{}, pixels);
}

int main() { return runSample(drawMandelbrot); }
