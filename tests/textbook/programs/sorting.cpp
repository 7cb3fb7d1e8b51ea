// Shuffles, sorts by insertion, and prints through iterators.
#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <iostream>
#include <iterator>
#include <numeric>
#include <vector>

template <class T>
void print(const char* label, const std::vector<T>& values) {
  std::cout << label << ": ";
  std::copy(values.begin(), values.end(), std::ostream_iterator<T>(std::cout, ", "));
  std::cout.put('\n');
}

int main() {
  std::vector<short> values(20);
  std::iota(values.begin(), values.end(), -5);
  std::srand(7);
  for (size_t i = values.size(); i > 1; i--) std::swap(values[i - 1], values[std::rand() % i]);
  print("shuffled", values);
  for (auto next = values.begin(); next != values.end(); ++next)
    std::rotate(std::upper_bound(values.begin(), next, *next), next, next + 1);
  assert(std::is_sorted(values.begin(), values.end()));
  print("sorted", values);
  return EXIT_SUCCESS;
}
