// Nested vectors, a helper that is inlined and one that stays a function.
#include <cmath>
#include <rhizome/rhizome.hpp>
#include <vector>

template <class T>
T square(T value) {
  return value * value;
}

[[gnu::noinline]] double norm(const std::vector<double>& row) {
  double total = 0;
  for (const double value : row) total += square(value);
  return std::sqrt(total);
}

struct RHIZOME_KERNEL RowNorms {
  std::vector<std::vector<double>> rows;
  std::vector<double> norms;

  void gpuMethod() {
    const std::size_t i = rhizome::globalId();
    norms[i] = norm(rows[i]);
  }
};
