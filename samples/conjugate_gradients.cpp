// Finds the steady temperature of a square plate with a heater in it and cold edges: Poisson's equation, solved by
// conjugate gradients. The vectors stay on the device, and each step brings back only two numbers.
#include <cmath>
#include <cstddef>
#include <iostream>
#include <rhizome/algorithm.hpp>
#include <stdexcept>
#include <vector>

#include "sample.hpp"

using Grid = std::vector<double>;
constexpr std::size_t side = 200, points = side * side;

/// One element of the product A u: how much heat flows from point i to its four neighbours.
double outflow(const Grid& u, std::size_t i) {
  const std::size_t column = i % side, row = i / side;
  return 4 * u[i] - (column > 0 ? u[i - 1] : 0) - (column + 1 < side ? u[i + 1] : 0) - (row > 0 ? u[i - side] : 0) -
         (row + 1 < side ? u[i + side] : 0);
}

/// Solves A x = b.
Grid solve(const rhizome::Device& device, const Grid& b) {
  Grid x(points), residual = b, direction = b, product(points);
  rhizome::Mirror mirror(device);
  const auto dot = [&](const Grid& u, const Grid& v) { return rhizome::transform_reduce(mirror, u, v.begin(), 0.0); };

  int steps = 0;
  for (double error = dot(residual, residual); error > 1e-16; ++steps) {
    mirror.run([&](std::size_t i) { product[i] = outflow(direction, i); }, points);

    const double alpha = error / dot(direction, product);
    const auto advance = [&](std::size_t i) {
      x[i] += alpha * direction[i];
      residual[i] -= alpha * product[i];
    };
    mirror.run(advance, points);

    const double nextError = dot(residual, residual), beta = nextError / error;
    mirror.run([&](std::size_t i) { direction[i] = residual[i] + beta * direction[i]; }, points);
    error = nextError;
  }
  mirror.pull(x);
  std::cout << steps << " steps on " << device.info().name << '\n';
  return x;
}

rhizome::Report heatPlate(const rhizome::Device& device) {
  Grid heating(points);
  for (std::size_t row = 40; row < 80; ++row)
    for (std::size_t column = 60; column < 140; ++column) heating[row * side + column] = 0.1;

  const Grid temperature = solve(device, heating);
  for (std::size_t i = 0; i < points; ++i)
    if (!(std::abs(outflow(temperature, i) - heating[i]) < 1e-7)) throw std::runtime_error("the heat does not balance");
  std::cout << "The hottest point is " << *rhizome::max_element(device, temperature) << " degrees above the edges\n";

  // Sums are grouped alike on every device, so the results are equal to the last bit.
  return rhizome::compare(solve(rhizome::Device::host(), heating), temperature);
}

int main() { return runSample(heatPlate); }
