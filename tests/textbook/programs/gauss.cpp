// Gaussian elimination with partial pivoting.
#include <cmath>
#include <iomanip>
#include <iostream>
#include <vector>

using Matrix = std::vector<std::vector<double>>;

std::ostream& operator<<(std::ostream& out, const Matrix& matrix) {
  const std::ios::fmtflags flags = out.flags();
  out.setf(std::ios::scientific | std::ios::showpos);
  for (const auto& row : matrix) {
    for (double x : row) out << std::setw(13) << x;
    out << '\n';
  }
  out.flags(flags);
  return out;
}

int main() {
  Matrix a{{2, 1, -1, 8}, {-3, -1, 2, -11}, {-2, 1, 2.5, -3}};
  for (int c = 0; c < 3; c++) {
    for (int r = c + 1; r < 3; r++)
      if (std::fabs(a[r][c]) > std::fabs(a[c][c])) std::swap(a[r], a[c]);
    for (int r = 0; r < 3; r++)
      for (int k = 3; k >= c && r != c; k--) a[r][k] -= a[r][c] / a[c][c] * a[c][k];
  }
  std::cout.precision(3);
  std::cout << a;
  for (int r = 0; r < 3; r++) std::cout << "x" << r << " = " << a[r][3] / a[r][r] << '\n';
  return 0;
}
