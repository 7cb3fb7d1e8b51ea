// A loop with two exits, whose arithmetic and names a reader should recognise.
#include <rhizome/rhizome.hpp>
#include <vector>

struct RHIZOME_KERNEL Mandelbrot {
  double left, top, pixelSize;
  int maxSteps;
  std::vector<int> picture;

  void gpuMethod() {
    const std::size_t column = rhizome::globalId(0);
    const std::size_t row = rhizome::globalId(1);
    const double re = left + pixelSize * column;
    const double im = top - pixelSize * row;
    double x = 0, y = 0;
    int steps = 0;
    while (steps < maxSteps && x * x + y * y < 4) {
      const double nextX = x * x - y * y + re;
      y = 2 * x * y + im;
      x = nextX;
      ++steps;
    }
    picture[row * rhizome::globalSize(0) + column] = steps;
  }
};
