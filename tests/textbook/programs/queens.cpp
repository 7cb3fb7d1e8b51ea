// Backtracking, which stops the program at the first solution.
#include <cstdio>
#include <cstdlib>

int column[8];

void place(int row) {
  if (row == 8) {
    for (int queen : column) {
      for (int c = 0; c < 8; c++) putchar(c == queen ? 'Q' : '.');
      fputs("\n", stdout);
    }
    fprintf(stderr, "stopping at the first of %d\n", 92);
    exit(3);
  }
  for (column[row] = 0; column[row] < 8; column[row]++) {
    bool safe = true;
    for (int r = 0; r < row; r++) safe = safe && column[r] != column[row] && abs(column[r] - column[row]) != row - r;
    if (safe) place(row + 1);
  }
}

int main() {
  place(0);
  return 0;
}
