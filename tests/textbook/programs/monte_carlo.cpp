// Estimates pi and rolls dice with rand().
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <string>

double uniform() { return rand() / (RAND_MAX + 1.0); }

int main() {
  int hits = 0;
  for (int i = 1; i <= 10000; i++) {
    const double x = uniform();
    const double y = uniform();
    hits += x * x + y * y < 1;
    if (i % 2500 == 0) std::cout << i << '\t' << std::fixed << std::setprecision(5) << 4.0 * hits / i << '\n';
  }
  srand(2024);
  int tally[13] = {};
  for (int i = 0; i < 200; i++) {
    const int first = rand() % 6 + 1;
    tally[first + rand() % 6 + 1]++;
  }
  for (int sum = 2; sum <= 12; sum++) std::cout << std::setw(2) << sum << ' ' << std::string(tally[sum], '*') << '\n';
  return 0;
}
