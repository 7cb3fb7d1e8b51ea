// A recursive-descent calculator that reports errors with exceptions.
#include <iostream>
#include <sstream>
#include <stdexcept>

double expression(std::istream& in);

bool accept(std::istream& in, char symbol) { return (in >> std::ws).peek() == symbol && in.get(); }

double factor(std::istream& in) {
  double value = 0;
  if (accept(in, '(')) {
    value = expression(in);
    if (!accept(in, ')')) throw std::runtime_error("')' expected");
  } else if (!(in >> value)) {
    throw std::runtime_error("number expected");
  }
  return value;
}

double term(std::istream& in) {
  double value = factor(in);
  while (accept(in, '*')) value *= factor(in);
  return value;
}

double expression(std::istream& in) {
  double value = term(in);
  while (accept(in, '+')) value += term(in);
  return value;
}

int main() {
  for (const char* line : {"1 + 2 * 3", "(1.5 + -2e3) * 0.25", "2 * (3 + 4", "7 + x"}) {
    std::istringstream in(line);
    try {
      const double value = expression(in);
      std::cout << line << " = " << value << '\n';
    } catch (const std::exception& error) {
      std::cerr << line << ": " << error.what() << '\n';
    }
  }
  return 0;
}
