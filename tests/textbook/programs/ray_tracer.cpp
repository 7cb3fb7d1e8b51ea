// Shades a sphere, and writes the picture as a PGM file with progress on the side.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <random>

struct Vec {
  double x, y, z;
  Vec operator-(const Vec& v) const { return {x - v.x, y - v.y, z - v.z}; }
  Vec operator*(double s) const { return {x * s, y * s, z * s}; }
  double dot(const Vec& v) const { return x * v.x + y * v.y + z * v.z; }
};

double jitter() {
  static std::mt19937 generator;
  static std::uniform_real_distribution<double> distribution(0, 1);
  return distribution(generator);
}

double shade(const Vec& ray) {
  const Vec centre{0, 0, 3};
  const double a = ray.dot(ray), b = ray.dot(centre);
  const double discriminant = b * b - a * (centre.dot(centre) - 1);
  if (discriminant < 0) return 0.1;
  return std::max(0.0, (ray * ((b - std::sqrt(discriminant)) / a) - centre).dot({0.6, 0, -0.8}));
}

int main() {
  const int size = 16;
  std::cout << "P2\n" << size << ' ' << size << "\n255\n";
  for (int row = 0; row < size; row++) {
    std::clog << "\rrows left: " << size - row << ' ' << std::flush;
    for (int col = 0; col < size; col++)
      std::cout << static_cast<int>(255.999 * shade({(col + jitter()) / size - 0.5, (row + jitter()) / size - 0.5, 1}))
                << '\n';
  }
  return 0;
}
