// String streams and sscanf, against the host.
#include <bitset>
#include <complex>
#include <cstdio>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <random>
#include <sstream>

#include "tests/kernels/mapping.hpp"
#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

struct StreamCase {
  std::ios::fmtflags flags;
  int width;
  int precision;
  std::uint64_t bits;
  std::array<char, 32> text;
};

/// Any flags at all, with text that is made of the pieces of numbers.
std::vector<StreamCase> streamCases() {
  constexpr const char* pieces[] = {"0",   "1",     "9",   "-",   "+",  ".",     "e",          "E",
                                    "x",   "0x",    "f",   " ",   "\n", "true",  "false",      "32768",
                                    "400", "99999", "inf", "nan", "p",  "inity", "4294967296", "9223372036854775808"};
  constexpr double reals[] = {0, -0.0, 0.5, -1234.5678, 1e-5, 1e21, INFINITY, -NAN, 100000};
  std::mt19937_64 random(1);
  std::vector<StreamCase> cases(3000);
  for (StreamCase& next : cases) {
    next.flags = static_cast<std::ios::fmtflags>(random() % (1 << 15));
    next.width = static_cast<int>(random() % 14);
    next.precision = static_cast<int>(random() % 22) - 1;
    next.bits = random() % 2 ? random() >> random() % 64 : std::bit_cast<std::uint64_t>(reals[random() % 9]);
    std::string text;
    for (std::size_t count = random() % 6; count > 0; --count) text += pieces[random() % std::size(pieces)];
    text.copy(next.text.data(), next.text.size() - 1);
  }
  return cases;
}

struct RHIZOME_KERNEL WritesAndReads {
  std::vector<StreamCase> cases = streamCases();
  std::vector<std::string> results = std::vector<std::string>(cases.size());

  static void write(std::ostream& out, const StreamCase& given) {
    const auto field = [&](auto value) { out << std::setw(given.width) << value << '|'; };
    out.flags(given.flags);
    out << std::setprecision(given.precision) << std::setfill('_');
    field(static_cast<short>(given.bits));
    field(static_cast<int>(given.bits));
    field(static_cast<long>(given.bits));
    field(given.bits);
    field(given.bits % 2 == 0);
    field(std::bit_cast<double>(given.bits));
    field(static_cast<const void*>(nullptr));
    field(given.text.data());
    field('c');
  }

  static void read(std::istream& in, std::ostream& out, int width) {
    const auto field = [&](auto value) {
      in >> std::setw(width) >> value;
      out << value << ',' << in.rdstate();
      in.clear();
      out << ',' << in.tellg() << '|';
      in.seekg(0);
    };
    field(short{7});
    field(7);
    field(7U);
    field(7L);
    field(7UL);
    field(true);
    field(7.F);
    field(7.);
    field('7');
    field(std::string("7"));
  }

  void gpuMethod() {
    const StreamCase& given = cases[globalId()];
    std::ostringstream out;
    write(out, given);
    out.flags(std::ios::dec);
    out.precision(17);
    std::istringstream in(given.text.data());
    in.flags(given.flags);
    read(in, out, given.width);
    results[globalId()] = out.str();
  }
};

TEST(StringStreams, FormatAndParseAsTheHost) {
  WritesAndReads kernel;
  EXPECT_TRUE(RunsLikeHost(kernel, kernel.cases.size()));

  struct Grouping : std::numpunct<char> {
    std::string do_grouping() const override { return "\3"; }
  };
  const std::locale old = std::locale::global(std::locale(std::locale(), new Grouping));
  EXPECT_THAT(thrownBy<KernelFault>([&] { testDevice().run(kernel); }).what(), HasSubstr("only the \"C\" locale"));
  std::locale::global(old);
}

/// Takes four characters, in capitals, and then throws.
struct ShortBuffer : std::streambuf {
  char taken[5] = {};
  int count = 0;

  int overflow(int c) override {
    if (count == 4) throw count;
    return taken[count++] = static_cast<char>(std::toupper(c));
  }
};

struct RHIZOME_KERNEL UsesStreams {
  std::string text = "first line\nsecond;\"a \\\"b\" 101 rest of it";
  std::string result;

  void gpuMethod() {
    std::stringstream log;
    std::istringstream first(text);
    std::istringstream in = std::move(first);
    std::string word;
    char letters[6] = {};
    const auto note = [&] { log << word << letters << in.gcount() << in.rdstate() << '|'; };
    in.getline(letters, sizeof letters);
    note();
    in.clear();
    in.ignore(100, '\n').read(letters, 2).unget().putback('s');
    std::getline(in, word, ';');
    note();
    std::bitset<3> bits;
    in >> std::quoted(word) >> bits >> std::ws >> letters;
    note();
    log << static_cast<char>(in.peek()) << std::quoted(word) << bits << std::setw(9) << std::complex(1.5, -2.);
    log << in.rdbuf() << std::setw(200) << '.';
    in.ignore(5);
    note();
    log.seekp(2).put('#').seekp(0, std::ios::end);

    ShortBuffer buffer;
    std::ostream custom(&buffer);
    custom << "overflow";
    std::streambuf* const console = std::cout.rdbuf(log.rdbuf());
    std::cout << buffer.taken << custom.bad() << 12;
    std::cout.rdbuf(console);
    try {
      in.exceptions(std::ios::eofbit);
    } catch (const std::ios::failure& failure) {
      log << failure.what();
    }
    result.assign(std::istreambuf_iterator<char>(log), {});
  }
};

TEST(StringStreams, MoveSeekAndThrowAsTheHosts) {
  UsesStreams expected, kernel;
  expected.gpuMethod();
  testDevice().run(kernel);
  EXPECT_EQ(kernel.result, expected.result);
}

TEST(StringStreams, SscanfReadsAsTheHost) {
  struct Scanned {
    std::array<int, 7> counts, ends;
    std::array<long, 3> integers;
    std::array<std::array<char, 32>, 2> words;
    double wide;
    float narrow;
  };
  EXPECT_TRUE(MapsLikeHost(streamCases(), [](const StreamCase& given) {
    Scanned r{};
    const char* const text = given.text.data();
    r.counts = {std::sscanf(text, "%li%n", &r.integers[0], &r.ends[0]),
                std::sscanf(text, "%3hhx%n", reinterpret_cast<unsigned char*>(&r.integers[1]), &r.ends[1]),
                std::sscanf(text, "%*d .%ld%n", &r.integers[2], &r.ends[2]),
                std::sscanf(text, "%lf%n", &r.wide, &r.ends[3]),
                std::sscanf(text, "%5g%n", &r.narrow, &r.ends[4]),
                std::sscanf(text, "%3s%c%n", r.words[0].data(), &r.words[0][5], &r.ends[5]),
                std::sscanf(text, "%[^]a-f-]%n", r.words[1].data(), &r.ends[6])};
    return r;
  }));
}

}  // namespace
}  // namespace rhizome::testing
