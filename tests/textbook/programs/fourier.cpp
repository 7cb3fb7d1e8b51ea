// The fast Fourier transform.
#include <complex>
#include <iomanip>
#include <iostream>
#include <numbers>
#include <vector>

using Signal = std::vector<std::complex<double>>;

void fft(Signal& x) {
  const size_t half = x.size() / 2;
  if (half == 0) return;
  Signal even(half), odd(half);
  for (size_t k = 0; k < half; k++) {
    even[k] = x[2 * k];
    odd[k] = x[2 * k + 1];
  }
  fft(even);
  fft(odd);
  for (size_t k = 0; k < half; k++) {
    const auto twiddled = std::polar(1.0, -std::numbers::pi * k / half) * odd[k];
    x[k] = even[k] + twiddled;
    x[k + half] = even[k] - twiddled;
  }
}

int main() {
  Signal x{{3, 1}, 1, 4, 1, 5, 9, 2, 6};
  fft(x);
  for (const auto& value : x) std::cout << std::fixed << std::setprecision(4) << std::setw(22) << value << '\n';
  return 0;
}
