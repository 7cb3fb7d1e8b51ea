// Simpson's rule on whole arrays, against the closed forms.
#include <cmath>
#include <iomanip>
#include <iostream>
#include <valarray>

double simpson(double (*f)(double), double a, double b, size_t n) {
  std::valarray<double> y(n + 1);
  for (size_t i = 0; i <= n; i++) y[i] = f(a + (b - a) * i / n);
  const std::valarray<double> odd = y[std::slice(1, n / 2, 2)];
  return (b - a) / n / 3 * (2 * y.sum() + 2 * odd.sum() - y[0] - y[n]);
}

int main() {
  std::cout << std::setprecision(10);
  for (size_t n = 4; n <= 256; n *= 4) {
    const double bell = simpson([](double x) { return std::exp(-x * x); }, 0, 2, n);
    const double bessel = simpson([](double t) { return std::cos(3 * std::sin(t)); }, 0, M_PI, n) / M_PI;
    std::cout << std::setw(4) << n << std::setw(16) << bell << std::setw(16) << bessel << '\n';
  }
  std::cout << "true" << std::setw(16) << std::sqrt(M_PI) / 2 * std::erf(2.0) << std::setw(16) << j0(3) << '\n';
  return 0;
}
