// Conway's game of life on a torus.
#include <array>
#include <iostream>
#include <string_view>

constexpr int side = 8;
using Board = std::array<std::array<char, side>, side>;

Board step(const Board& board) {
  Board next;
  for (int r = 0; r < side; r++) {
    for (int c = 0; c < side; c++) {
      int alive = 0;
      for (int k = 0; k < 9; k++) alive += board[(r + k / 3 + side - 1) % side][(c + k % 3 + side - 1) % side] == '#';
      next[r][c] = alive == 3 || (alive == 4 && board[r][c] == '#') ? '#' : '.';
    }
  }
  return next;
}

int main() {
  Board board{{{'.', '#'}, {'.', '.', '#'}, {'#', '#', '#'}}};
  for (unsigned generation = 1; generation <= 12; generation++) {
    board = step(board);
    if (generation % 4 != 0) continue;
    std::cout << std::string_view("generation ") << generation << '\n';
    for (const auto& row : board) std::cout.write(row.data(), row.size()) << '\n';
  }
  return 0;
}
