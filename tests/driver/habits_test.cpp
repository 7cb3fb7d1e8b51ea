// What programs written for g++ and glibc alone rely on. Each runs as it is, and then in a kernel.
#include "tests/driver/workspace.hpp"

namespace rhizome::translator {
namespace {

class Habits : public Workspace {};

TEST_F(Habits, PrintTheSameInAKernel) {
  write("extensions.cpp", R"(
    #include <cmath>
    #include <cstdio>
    #define LENGTH n
    struct Pair { int first, second; };
    constexpr double twice(double x) { return 2 * std::sqrt(x); }
    const int levels = log2(1024) + 1;
    int table[levels][static_cast<int>(std::pow(10, 2))];
    constexpr double constants[] = {
        twice(2), std::acos(-1), std::asin(0.3), atan2(-1, -3), std::cbrt(-27), std::ceil(-0.5), std::cos(100.0),
        std::exp(-7.5F), std::exp2(0.5), fabs(-2), std::floor(-1.5), std::hypot(3, 4), std::log(1e-300),
        std::log10(1000), pow(1.1, 2.5), std::round(2.5), std::sin(M_PI), std::tan(1), std::trunc(9.9), 4 * atanl(1)};
    template <class T> T last(int n) { T row[n] = {7}; return row[0] + row[n - 1]; }
    [[gnu::noinline]] void useExtensions(int n) {
      for (const double constant : constants) std::printf("%a\n", constant);
      double (*const root)(double) = sqrt;
      std::printf("%zu %g %g\n", sizeof table, root(n * n), std::sqrt(4.0F * n * n));
      for (int turn = 0; turn < 2; ++turn) {
        int some[n + 1] = {1,
                           turn}, between = __LINE__, none [LENGTH]{};
        bool grid[n][n] = {{0}};
        char text[n] = "a" "b", *words[n] = {text};
        Pair pairs[n] = {{1, 2}, {3, 4}};
        std::printf("%d %d %d %d %d %s %p %d %d %g\n", some[1], some[n], between, none[n - 1], grid[n - 1][n - 1], *words,
                    words[1], pairs[1].second, pairs[2].first, last<double>(n) + last<int>(n));
        [size = some[0] + n] { long inner[size] = {size}; std::printf("%ld %ld\n", inner[0], inner[1]); }();
        some[n] = none[n - 1] = pairs[2].first = grid[n - 1][n - 1] = true;
      }
    })");
  write("library.cpp", R"(
    #include <errno.h>
    #include <stdio.h>
    #include <string.h>
    int y1 = 5, remainder;
    const long double pi = __builtin_acosl(-1), multiples[] = {pi, pi * y1};
    extern "C" double gamma(double x) { return x + 100; }
    [[gnu::noinline]] void useLibrary(int n) {
      char text[] = "abcdef";
      bcopy(text, text + 1, 3);
      bzero(text + n, 1);
      remainder += y1;
      fprintf(stderr, "%s %d %g %d %d %s\n", text, remainder, gamma(n), ferror(stdout), fileno(stderr), strerror(-n));
      printf("%.12Lf %.12Lf\n", pi, multiples[n % 2]);
      errno = ERANGE;
      perror(text);
    })");
  write("main.cpp", R"(
    #include <rhizome/rhizome.hpp>
    void useExtensions(int), useLibrary(int);
    int main(int count, char**) {
      const auto kernel = [n = count > 0 ? 5 : 0] { useLibrary(n), useExtensions(n); };
      if (count > 1) rhizome::Device::best().run(kernel); else kernel();
    })");
  outputOf("rhizome-translate g++ $FLAGS main.cpp extensions.cpp library.cpp -w $RUNTIME");
  const std::string expected = outputOf("./a.out");
  EXPECT_THAT(expected, ::testing::HasSubstr("aabce 5 105 0 2 Unknown error -5"));
  EXPECT_EQ(outputOf("./a.out device"), expected);
}

}  // namespace
}  // namespace rhizome::translator
