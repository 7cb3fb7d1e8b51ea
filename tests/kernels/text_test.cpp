// Numbers to text and back, and <cctype>, against the host on seeded random inputs.
#include <array>
#include <bit>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <string>

#include "tests/kernels/mapping.hpp"
#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

using Line = std::array<char, 400>;

struct NumberCase {
  double real;
  std::uint64_t integer;
  int precision;
  std::chars_format format;
  std::array<char, 32> pattern;
};

/// Any bits at all, ties between two decimals, and the neighbours of powers of two.
double randomReal(std::mt19937_64& random) {
  const std::uint64_t bits = random();
  switch (random() % 4) {
    case 0: return std::bit_cast<double>(bits);
    case 1: return std::ldexp(static_cast<double>(bits % 20000) - 10000, -static_cast<int>(random() % 8));
    case 2: return std::bit_cast<double>((bits << 52) + random() % 3 - 1);
    default: return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  }
}

std::vector<NumberCase> numberCases() {
  using enum std::chars_format;
  std::mt19937_64 random(1);
  std::vector<NumberCase> cases(2000);
  for (NumberCase& next : cases) {
    next = {randomReal(random),
            random(),
            static_cast<int>(random() % 22) - 1,
            std::array{fixed, scientific, general, hex}[random() % 4],
            {}};
    next.integer >>= random() % 64;
    std::string flags = "%";
    for (const char flag : {'-', '+', ' ', '#', '0'})
      if (random() % 4 == 0) flags += flag;
    flags += std::to_string(1 + random() % 20) + ".*";
    std::string pattern = flags + "fFeEgGaA"[random() % 8] + flags + 'l';
    pattern += "diuoxX"[random() % 6];
    pattern.copy(next.pattern.data(), next.pattern.size() - 1);
  }
  return cases;
}

std::vector<std::string> numberTexts() {
  std::vector<std::string> texts{"",
                                 "-",
                                 " +12x",
                                 "0x",
                                 "0x1.8p1",
                                 "-0X.8",
                                 "1e",
                                 "1e+",
                                 ".",
                                 ".5",
                                 "5.",
                                 "077",
                                 "-0",
                                 "infinity",
                                 "-INFx",
                                 "nan(12)",
                                 "nan(",
                                 "1e999",
                                 "1e-999",
                                 "4.9e-324",
                                 "2.4703282292062327e-324",
                                 "2.2250738585072011e-308",
                                 "1.7976931348623159e308",
                                 "9007199254740993",
                                 "9223372036854775808",
                                 "-9223372036854775808",
                                 "18446744073709551616",
                                 "9007199254740993." + std::string(900, '0') + '1'};
  for (const NumberCase& number : numberCases()) {
    Line line{};
    std::snprintf(line.data(), line.size(), "%.*g", number.precision, number.real);
    texts.emplace_back(line.data());
  }
  return texts;
}

TEST(Text, SnprintfEqualsTheHosts) {
  EXPECT_TRUE(MapsLikeHost(numberCases(), [](const NumberCase& in) {
    Line line{};
    const std::size_t room = in.integer % 8 == 0 ? in.integer % 32 : line.size();
    const int length =
        std::snprintf(line.data(), room, in.pattern.data(), in.precision, in.real, in.precision, in.integer);
    return std::pair(line, length);
  }));
}

TEST(Text, ToCharsEqualsTheHosts) {
  EXPECT_TRUE(MapsLikeHost(numberCases(), [](const NumberCase& in) {
    std::array<Line, 4> lines{};
    const auto write = [&](int index, auto... what) {
      std::to_chars(lines[index].begin(), lines[index].end(), what...);
    };
    write(0, in.real);
    // Releases of libstdc++ disagree on how to write a denormal in hexadecimal.
    if (std::isnormal(static_cast<float>(in.real))) write(1, static_cast<float>(in.real), in.format);
    if (std::isnormal(in.real)) write(2, in.real, in.format, in.precision);
    write(3, in.integer, in.precision + 3);
    return lines;
  }));
}

TEST(Text, ToStringEqualsTheHosts) {
  EXPECT_TRUE(MapsLikeHost(numberCases(), [](const NumberCase& in) {
    return std::to_string(in.real) + ' ' + std::to_string(static_cast<long>(in.integer));
  }));
}

TEST(Text, StrtodAndStrtolEqualTheHosts) {
  EXPECT_TRUE(MapsLikeHost(numberTexts(), [](const std::string& text) {
    const auto outcome = [&](auto read) {
      char* end = nullptr;
      errno = 0;
      const auto value = static_cast<std::uint64_t>(read(text.c_str(), &end));
      return std::array<std::uint64_t, 3>{value, std::uint64_t(end - text.c_str()), std::uint64_t(errno)};
    };
    return std::array{outcome([](auto... in) { return std::bit_cast<std::uint64_t>(std::strtod(in...)); }),
                      outcome([](auto... in) { return std::bit_cast<std::uint32_t>(std::strtof(in...)); }),
                      outcome([](auto... in) { return std::strtol(in..., 0); }),
                      outcome([](auto... in) { return std::strtoul(in..., 16); })};
  }));
}

TEST(Text, StodAndFromCharsAcceptAndRefuseAsOnTheHost) {
  EXPECT_TRUE(MapsLikeHost(numberTexts(), [](const std::string& text) {
    double value = 7;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    std::array<double, 5> results{value, double(end - text.data()), double(static_cast<int>(error))};
    try {
      results[3] = std::stod(text);
      results[4] = std::stoi(text);
    } catch (const std::out_of_range&) {
      results[4] = 0.25;
    } catch (const std::invalid_argument&) {
      results[4] = 0.5;
    }
    return results;
  }));
}

TEST(Text, CharacterClassesEqualTheHosts) {
  std::vector<int> characters(257);
  std::iota(characters.begin(), characters.end(), EOF);
  EXPECT_TRUE(MapsLikeHost(characters, [](int c) {
    return std::array{std::isalnum(c), std::isalpha(c),  std::isblank(c), std::iscntrl(c), int{std::isdigit(c) != 0},
                      std::isgraph(c), std::islower(c),  std::isprint(c), std::ispunct(c), std::isspace(c),
                      std::isupper(c), std::isxdigit(c), std::tolower(c), std::toupper(c)};
  }));
}

struct RHIZOME_KERNEL Printing {
  const std::string name = "root";
  void gpuMethod() const {
    std::printf("%-6s|%.2s|%c|%hhd|%5.1Lf|100%%\n", name.c_str(), name.c_str(), 'x', 200, 2.25L);
    std::puts("line");
    std::putchar('!');
  }
};

TEST(Text, PrintsToStandardOutput) {
  Printing kernel;
  ::testing::internal::CaptureStdout();
  testDevice().run(kernel);
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), "root  |ro|x|-56|  2.2|100%\nline\n!");
}

}  // namespace
}  // namespace rhizome::testing
