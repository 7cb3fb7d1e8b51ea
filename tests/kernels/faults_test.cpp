// A fault names the user's line and the work-item, changes nothing on the host, and leaves the device usable.
#undef NDEBUG
#include <array>
#include <bitset>
#include <cassert>
#include <map>
#include <span>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

enum class Slip {
  None,
  Vector,
  Negative,
  Span,
  StdArray,
  CArray,
  Local,
  Bits,
  Bitset,
  Empty,
  Null,
  Divide,
  Modulo,
  Assert
};

struct RHIZOME_KERNEL Slippery {
  Slip slip = Slip::None;
  std::vector<int> marks = std::vector<int>(60);
  std::vector<int> empty;
  std::vector<bool> bits = std::vector<bool>(9);
  std::bitset<11> flags;
  std::array<int, 3> triple{};
  int pair[2] = {};
  int* null = nullptr;
  int zero = 0;

  static constexpr unsigned lineOfNone = __LINE__ + 4;  // The cases follow in the order of `Slip`, one on a line.
  int stumble(int far) {
    const int local[4] = {far, 1, zero, 3};
    switch (slip) {
      case Slip::None: return 1;
      case Slip::Vector: return marks[far];
      case Slip::Negative: return marks[-far];
      case Slip::Span: return std::span(marks).first(5)[far];
      case Slip::StdArray: return triple[far];
      case Slip::CArray: return pair[far];
      case Slip::Local: return local[far];
      case Slip::Bits: return bits[far];
      case Slip::Bitset: return flags[far];
      case Slip::Empty: return empty.back();
      case Slip::Null: return *null;
      case Slip::Divide: return far / zero;
      case Slip::Modulo: return far % zero;
      case Slip::Assert: assert(far < 0);
    }
    return 1;
  }

  void gpuMethod() {
    const std::size_t item = globalId(1) * globalSize(0) + globalId(0);
    marks[item] = 1;
    if (item == 47) marks[item] = stumble(1234 + zero);
  }
};

TEST(Faults, NameTheLineAndItemAndChangeNothing) {
  const std::map<Slip, std::vector<std::string>> expectations = {
      {Slip::Vector, {"1234", "60"}},  {Slip::Negative, {"-1234"}},   {Slip::Span, {"1234", "5"}},
      {Slip::StdArray, {"1234", "3"}}, {Slip::CArray, {"1234", "2"}}, {Slip::Local, {"1234", "4"}},
      {Slip::Bits, {"1234", "9"}},     {Slip::Empty, {"empty"}},      {Slip::Null, {"null"}},
      {Slip::Divide, {"zero"}},        {Slip::Modulo, {"zero"}},      {Slip::Assert, {"far < 0"}},
      {Slip::Bitset, {"1234", "11"}}};
  Slippery kernel;
  for (const auto& [slip, words] : expectations) {
    SCOPED_TRACE(static_cast<int>(slip));
    kernel.slip = slip;
    const auto fault = thrownBy<KernelFault>([&] { testDevice().run(kernel, Range(10, 6)); });
    EXPECT_THAT(fault.file(), ::testing::EndsWith("faults_test.cpp"));
    EXPECT_EQ(fault.line(), Slippery::lineOfNone + static_cast<unsigned>(slip));
    EXPECT_EQ(fault.workItem(), 47U);
    EXPECT_THAT(fault.what(), HasSubstr("(7, 4)"));
    for (const std::string& word : words) EXPECT_THAT(fault.what(), HasSubstr(word));
    EXPECT_THAT(kernel.marks, ::testing::Each(0));
  }
  kernel.slip = Slip::None;
  testDevice().run(kernel, Range(10, 6));
  EXPECT_THAT(kernel.marks, ::testing::Each(1));
}

struct RHIZOME_KERNEL Overrun {
  std::vector<double> values = std::vector<double>(200'000);

  void gpuMethod() { values[globalId()] = 1; }
};

TEST(Faults, LeaveLargeArraysUnchangedAndReportOneOfManyItems) {
  Overrun kernel;
  EXPECT_GE(thrownBy<KernelFault>([&] { testDevice().run(kernel, 201'000); }).workItem(), 200'000U);
  EXPECT_EQ(kernel.values, Overrun().values);
}

TEST(Faults, StopVerifyBeforeTheHostOverrunsItsOwnMemory) {
  EXPECT_THROW(verify(testDevice(), Overrun(), 400'000), KernelFault);
}

}  // namespace
}  // namespace rhizome::testing
