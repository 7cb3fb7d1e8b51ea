// std::cout, cerr, clog, stdout and stderr in kernels, against the same code run on the host.
#include <cstdio>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <sstream>

#include "tests/kernels/every_way.hpp"
#include "tests/kernels/optimized.hpp"

namespace rhizome::testing {
namespace {

/// Whether a build is slow enough to be logged depends on the driver and the machine.
std::string withoutBuildWarnings(std::string text) {
  for (std::size_t at; (at = text.find("] [rhizome] [warning] building ")) != std::string::npos;) {
    const std::size_t start = text.rfind('[', at);
    text.erase(start, text.find('\n', at) + 1 - start);
  }
  return text;
}

/// What `action` writes to the standard output and error, and the format that it leaves in `std::cout`.
template <class Action>
std::array<std::string, 3> consoleAfter(Action action) {
  Device::host().run(SanitizerProbe());  // Its one warning under SANITIZE is no part of the text.
  std::ios saved(nullptr);
  saved.copyfmt(std::cout);
  std::cout.precision(4);
  ::testing::internal::CaptureStdout();
  ::testing::internal::CaptureStderr();
  std::ostringstream format;
  try {
    action();
  } catch (const std::exception& error) {
    format << error.what();
  }
  format << std::cout.flags() << ' ' << std::cout.precision() << ' ' << std::cout.width() << std::cout.fill();
  std::cout.copyfmt(saved);
  return {::testing::internal::GetCapturedStdout(), withoutBuildWarnings(::testing::internal::GetCapturedStderr()),
          format.str()};
}

struct Fraction {
  int above, below;
};

[[gnu::noinline]] std::ostream& operator<<(std::ostream& out, const Fraction& fraction) {
  return out << fraction.above << '/' << std::setw(3) << fraction.below;
}

struct RHIZOME_KERNEL PrintsEverything {
  std::ostream& log = std::clog;
  std::ostream* chosen = nullptr;
  std::FILE* file = stderr;
  std::string name = "a name that is not short";

  void gpuMethod() {
    using namespace std;
    ios::sync_with_stdio(true);
    cin.tie(&cout);
    const int id = static_cast<int>(globalId());
    // NOLINTNEXTLINE(performance-avoid-endl): it is tested.
    cout << id << ' ' << -7L << 8U << short{-9} << true << 1.0 / 3 << 2.5F << 0.75L << nullptr << name << endl;
    printf("%d,", id);
    cout << hex << showbase << uppercase << -1 << short{-1} << ' ' << setbase(8) << 64ULL << dec << boolalpha << false;
    fputs("f", stdout);
    cout << setfill('*') << setw(7) << internal << showpos << 42 << left << setw(3) << 'c' << setw(4) << "s" << flush;
    putchar('\n');
    cout << cout.width() << cout.precision(2) << cout.fill() << cout.flags() << scientific << 1e100 << hexfloat << 1.5;
    cout.put('p').write("write", 2).rdbuf()->sputn("raw", 3);
    cout.setstate(ios::failbit);
    cout << setw(5) << "dropped";
    cout.clear();
    cout << cout.good() << Fraction{id, 2} << string_view(name).substr(2, 4) << fixed;
    const int numbers[] = {1, 2, 3};
    copy(begin(numbers), end(numbers), ostream_iterator<int>(cout, ";"));
    cerr << Fraction{1, id} << (cerr.tie() == &cout);
    log << 0.1 << '\n';
    fprintf(file, "%s", "file");
    fwrite("xyz", 1, 2, stderr);
    fputc('\n', stderr);
    fflush(stdout);
    if (id == 0) chosen = &cerr;
  }
};

class Console : public EveryWay {};
INSTANTIATE_TEST_SUITE_P(In, Console, allWays, nameOfWay);

TEST_P(Console, GivesTheHostsTextAndKeepsTheFormat) {
  PrintsEverything kernel;
  const auto expected = consoleAfter([&] { kernel.gpuMethod(); });
  kernel.chosen = nullptr;
  EXPECT_EQ(consoleAfter([&] { launch(kernel); }), expected);
  EXPECT_EQ(kernel.chosen, &std::cerr);
}

TEST_P(Console, PrintsEachItemInTurnAsTheHostDeviceDoes) {
  PrintsEverything kernel;
  constexpr std::size_t items = 1500;  // They overflow the first room for output.
  const auto expected = consoleAfter([&] { Device::host().run(kernel, items); });
  EXPECT_THAT(expected[0], HasSubstr("+3;1499 -78-910.3333"));
  EXPECT_TRUE(consoleAfter([&] { launch(kernel, items); }) == expected);
}

TEST(ConsoleText, IsPrintedOnceByVerify) {
  PrintsEverything kernel;
  const auto expected = consoleAfter([&] { Device::host().run(kernel, 2); });
  EXPECT_EQ(consoleAfter([&] { EXPECT_TRUE(RunsLikeHost(kernel, 2)); }), expected);
}

struct DecimalComma : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
};

TEST(ConsoleText, GoesThroughTheHostsBufferAndLocale) {
  std::ostringstream captured;
  consoleAfter([&] {
    std::streambuf* const buffer = std::cout.rdbuf(captured.rdbuf());
    std::cout.imbue(std::locale(std::locale(), new DecimalComma));
    EXPECT_NO_THROW(testDevice().run(PrintsEverything()));
    std::cout.rdbuf(buffer);
  });
  EXPECT_THAT(captured.str(), HasSubstr("0,33332,50,75"));
}

TEST(ConsoleFields, TravelByName) {
  const PrintsEverything kernel{.chosen = &std::cout};
  const auto copy = deserialize<PrintsEverything>(serialize(kernel));
  EXPECT_TRUE(&copy->log == &std::clog && copy->chosen == &std::cout && copy->file == stderr);
  EXPECT_TRUE(compare(kernel, *copy).ok());
  copy->chosen = &std::cerr;
  EXPECT_EQ(compare(kernel, *copy).differences().at(0).actual, "std::cerr");

  std::ostringstream other;
  EXPECT_THAT(thrownBy<GraphError>([&] { testDevice().run(PrintsEverything{.log = other}); }).what(),
              AllOf(HasSubstr("log"), HasSubstr("a stream other than std::cout")));
}

struct RHIZOME_KERNEL PrintsAndFails {
  bool recurses = false;

  static unsigned descend(unsigned depth) {
    return depth == 0 ? 1 : descend(depth - 1) / 3 + descend(depth / 2) + depth;
  }
  void gpuMethod() const {
    std::cout << 42;
    if (recurses) std::cout << descend(100'000'000);
    std::abort();
  }
};

TEST_P(Console, KeepsWhatWasPrintedBeforeAFault) {
  for (const bool recurses : {false, true}) {
    PrintsAndFails kernel{recurses};
    EXPECT_THAT(consoleAfter([&] { launch(kernel); }),
                ElementsAre("42", "", HasSubstr(recurses ? "the stack passed the cap" : "abort")));
  }
}

TEST(ConsoleText, BringsInNoAllocatorAndNoFormatting) {
  const std::string source(openclSource<PrintsAndFails>());
  EXPECT_THAT(source, AllOf(Not(HasSubstr("arena")), Not(HasSubstr("itemHeap")), Not(HasSubstr("insertInteger"))));
}

}  // namespace
}  // namespace rhizome::testing
