// Random flow graphs, irreducible ones included, compute the same on a device as on the host. They try the
// structuring of loops and jumps, the sharing of variables between phis, and the order of loads and stores.
#include <random>

#include "tests/emit/differential.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::testing {
namespace {

class RandomFlow {
 public:
  explicit RandomFlow(unsigned seed) : random_(seed), blocks_(3 + below(14)) {}

  std::string body() {
    text_ = "%fuel = alloca i32\nstore i32 40, ptr %fuel\n";
    for (unsigned index = 0; index < variables; ++index) {
      line("%v{0} = alloca i32", index);
      store(value("load i32, ptr " + value("getelementptr i128, ptr %in, i32 " + std::to_string(index % 3))), index);
    }
    line("br label %b0");
    for (unsigned block = 0; block < blocks_; ++block) {
      line("b{0}:", block);
      for (unsigned count = below(4); count > 0; --count) statement();
      terminator(block);
    }
    line("b{0}:", blocks_);
    for (unsigned index = 0; index < variables; ++index) {
      const std::string result = load(index);
      line("store i32 {0}, ptr {1}", result, cell(index));
    }
    return text_ + "ret void\n";
  }

 private:
  static constexpr unsigned variables = 4;

  unsigned below(unsigned limit) { return random_() % limit; }

  template <class... Arguments>
  void line(const char* pattern, const Arguments&... arguments) {
    text_ += llvm::formatv(pattern, arguments...).str() + "\n";
  }

  std::string value(const std::string& instruction) {
    std::string name = "%t" + std::to_string(values_++);
    text_ += name + " = " + instruction + "\n";
    return name;
  }

  std::string load(unsigned variable) { return value("load i32, ptr %v" + std::to_string(variable)); }
  void store(const std::string& result, unsigned variable) { line("store i32 {0}, ptr %v{1}", result, variable); }
  std::string cell(unsigned index) { return value("getelementptr i32, ptr %out, i32 " + std::to_string(index)); }
  std::string memory() { return cell(variables + below(2)); }

  std::string operand() {
    const unsigned kind = below(8);
    return kind == 0   ? std::to_string(below(9))
           : kind == 1 ? value("load i32, ptr " + memory())
                       : load(below(variables));
  }

  std::string combine(const std::string& operation) {
    const std::string left = operand();
    return value(operation + " i32 " + left + ", " + operand());
  }

  void statement() {
    const unsigned kind = below(6);
    const unsigned target = below(variables);
    if (kind == 0) {
      const unsigned other = below(variables);
      const std::string held = load(target);
      store(load(other), target);
      store(held, other);
    } else if (kind == 1) {
      const std::string result = combine("add");
      line("store i32 {0}, ptr {1}", result, memory());
    } else {
      store(kind == 2 ? operand() : combine(std::array{"add", "sub", "xor"}[kind - 3]), target);
    }
  }

  /// Each way back burns fuel, so that every run ends.
  std::string target(unsigned from, std::string& detours) {
    if (below(4) != 0) return "%b" + std::to_string(std::min(from + 1 + below(3), blocks_));
    const unsigned detour = values_++;
    const unsigned onward = std::min(from + 1 + below(3), blocks_);
    detours += llvm::formatv(R"(back{0}:
      %had{0} = load i32, ptr %fuel
      %left{0} = sub i32 %had{0}, 1
      store i32 %left{0}, ptr %fuel
      %more{0} = icmp sgt i32 %left{0}, 0
      br i1 %more{0}, label %b{1}, label %b{2}
    )",
                             detour, below(from + 1), onward);
    return "%back" + std::to_string(detour);
  }

  void terminator(unsigned block) {
    std::string detours;
    const unsigned kind = below(12);
    const std::string first = target(block, detours);
    if (kind < 2) {
      line("br label {0}", first);
    } else if (kind == 2 && block > 2) {
      line("ret void");
    } else if (const std::string second = target(block, detours); kind < 5) {
      const std::string selector = value("and i32 " + operand() + ", 3");
      line("switch i32 {0}, label {1} [i32 0, label {2} i32 1, label {3} i32 3, label {2}]", selector, first, second,
           target(block, detours));
    } else {
      line("br i1 {0}, label {1}, label {2}", combine(below(2) == 0 ? "icmp slt" : "icmp ugt"), first, second);
    }
    text_ += detours;
  }

  std::mt19937 random_;
  unsigned blocks_;
  unsigned values_ = 0;
  std::string text_;
};

/// `--gtest_repeat=N --gtest_shuffle` tries other graphs each time.
::testing::AssertionResult randomFlowsAgree(unsigned firstSeed, const std::string& pipeline) {
  constexpr unsigned graphs = 60;
  if (GTEST_FLAG_GET(shuffle)) firstSeed += 2 * graphs * ::testing::UnitTest::GetInstance()->random_seed();
  Differential test;
  for (unsigned seed = firstSeed; seed < firstSeed + graphs; ++seed) test.addBody(RandomFlow(seed).body());
  return test.agreesOn({{0}, {1}, {2}, {7}, {12}, {0x7fff'fffe}, {0x8000'0001}, {0xffff'fffd}, {0x9e37'79b9}},
                       pipeline);
}

TEST(RandomFlow, AsWritten) { EXPECT_TRUE(randomFlowsAgree(0, "function(mem2reg)")); }

TEST(RandomFlow, Optimised) {
  EXPECT_TRUE(randomFlowsAgree(
      60, "function(mem2reg,instcombine<no-verify-fixpoint>,simplifycfg,loop(loop-rotate),gvn,simplifycfg)"));
}

}  // namespace
}  // namespace rhizome::testing
