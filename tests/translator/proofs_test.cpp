// The version without checks, from IR to the launch's verdict: which checks go, and for which inputs that is allowed.
#include <functional>

#include "runtime/launch/proof.hpp"
#include "tests/translator/pass_fixture.hpp"
#include "translator/analysis/fills.hpp"
#include "translator/transforms/specialize/check_elimination.hpp"

namespace rhizome::translator::proofs {

constexpr const char* declarations = R"(
  declare void @rhizome.fault(i32, i32)
  declare i64 @cl.get_global_id(i32)
  declare i64 @cl.get_group_id(i32)
  declare i64 @arg.firstGroupX()
  declare i64 @arg.globalSizeX()
  declare i64 @unknown()
  !0 = !{}
)";

constexpr const char* endings = R"(
  fail:
    call void @rhizome.fault(i32 0, i32 0)
    unreachable
  done:
    ret void
  })";

class ProofFixture : public PassFixture {
 protected:
  /// The kernel has the inputs `%a`, `%b` and `%size` of the type `input`, and the pointer `%array`. Its ids are `%x`
  /// and `%y`. `body` ends in the blocks `%fail` and `%done`.
  void analyse(const std::string& input, const std::string& body, const std::string& functions = "") {
    std::string text = declarations + functions + "\ndeclare ptr @arg.input.3.array()\n";
    std::string start = "define void @kernel() {\nentry:\n";
    for (const auto [index, name] : llvm::enumerate(std::array{"a", "b", "size"})) {
      text += llvm::formatv("declare {0} @arg.input.{1}.{2}()\n", input, index, name);
      start += llvm::formatv("%{2} = call {0} @arg.input.{1}.{2}()\n", input, index, name);
    }
    parse(text + start + R"(
      %array = call ptr @arg.input.3.array()
      %x = call i64 @cl.get_global_id(i32 0)
      %y = call i64 @cl.get_global_id(i32 1)
    )" + body +
          endings);
    proof = {};
    Bounds bounds;
    addFills(function("kernel"), bounds, proof);
    proveChecks(function("kernel"), bounds, proof);
    eliminateChecks(*function("kernel").getParent());
  }

  bool keepsCheck(llvm::StringRef name = "kernel") { return llvm::StringRef(text(name)).contains("br i1 %ok"); }

  bool isProved(std::uint64_t a, std::uint64_t b, std::uint64_t size, const Range& range = 1) const {
    return runtime::cannotFail(proof, std::array{a, b, size, arrayAddress}, range);
  }

  static constexpr std::uint64_t arrayAddress = 4096;
  format::Proof proof;
};

/// Ends a block by checking `%index` against `%size`.
std::string check(const std::string& type = "i64", const std::string& next = "done") {
  return "\n%ok = icmp ult " + type + " %index, %size\nbr i1 %ok, label %" + next + ", label %fail\n";
}

using NoFailure = ProofFixture;

TEST_F(NoFailure, DropsACheckOfTheIdForRangesThatFit) {
  analyse("i64", "%index = add i64 %x, %a" + check());
  EXPECT_THAT(text("kernel"), HasSubstr("br i1 true, label %done, label %fail"));
  EXPECT_TRUE(isProved(2, 0, 10, 8));
  EXPECT_FALSE(isProved(3, 0, 10, 8));
  EXPECT_FALSE(isProved(-1, 0, 10, 8));
}

TEST_F(NoFailure, KnowsOnWhichSideTheFaultIs) {
  analyse("i64", R"(
    %bad = icmp uge i64 %x, %size
    br i1 %bad, label %fail, label %done)");
  EXPECT_THAT(text("kernel"), HasSubstr("br i1 false, label %fail, label %done"));
  EXPECT_TRUE(isProved(0, 0, 8, 8));
  EXPECT_FALSE(isProved(0, 0, 7, 8));
}

TEST_F(NoFailure, KeepsACheckOfWhatItCannotFollow) {
  for (const std::string index :
       {"%index = load i64, ptr %array", "%index = call i64 @unknown()", "%index = call i64 %array()",
        "%index = ptrtoint ptr @unknown to i64", "%index = call i64 @cl.get_global_id(i32 undef)",
        "%real = uitofp i64 %x to float %index = fptoui float %real to i64",
        "%wide = zext i64 %x to i128 %index = trunc i128 %wide to i64", "%index = call i64 @arg.firstGroupX()"}) {
    analyse("i64", index + check());
    EXPECT_TRUE(keepsCheck()) << index;
    EXPECT_THAT(proof.failures, IsEmpty()) << index;
  }
}

TEST_F(NoFailure, BoundsDataByAMask) {
  analyse("i64", "%data = load i64, ptr %array %index = and i64 %data, %a" + check());
  EXPECT_FALSE(keepsCheck());
  EXPECT_TRUE(isProved(7, 0, 8));
  EXPECT_FALSE(isProved(8, 0, 8));
}

TEST_F(NoFailure, ProvesEachHalfOfACondition) {
  analyse("i64", R"(
    %first = icmp ult i64 %x, %a
    %second = icmp ult i64 %y, %b
    %ok = and i1 %first, %second
    br i1 %ok, label %done, label %fail)");
  EXPECT_TRUE(isProved(4, 5, 0, {4, 5}));
  EXPECT_FALSE(isProved(3, 5, 0, {4, 5}));
  EXPECT_FALSE(isProved(4, 4, 0, {4, 5}));
}

TEST_F(NoFailure, UsesAGuardOnlyWhereItHolds) {
  const std::string guard = "%index = add i64 %x, 0 %inside = icmp ult i64 %x, %a ";
  analyse("i64", guard + "br i1 %inside, label %then, label %done then:" + check());
  EXPECT_TRUE(isProved(8, 0, 8, 100));
  EXPECT_FALSE(isProved(9, 0, 8, 100));
  analyse("i64", guard + "br i1 %inside, label %done, label %else else:" + check());
  EXPECT_FALSE(isProved(8, 0, 8, 100));
  EXPECT_TRUE(isProved(100, 0, 0, 100));  // No item comes this way.
  analyse("i64", guard + "br i1 %inside, label %then, label %after then: br label %after after:" + check());
  EXPECT_FALSE(isProved(8, 0, 8, 100));
}

TEST_F(NoFailure, BoundsAParameterOnlyIfItSeesEveryCall) {
  const std::string calls = "call void @at(i64 %x, i64 %size) call void @at(i64 %a, i64 %size) br label %done";
  const std::string at = " void @at(i64 %index, i64 %size) {" + check() + endings;
  analyse("i64", calls, "define internal" + at);
  EXPECT_FALSE(keepsCheck("at"));
  EXPECT_TRUE(isProved(7, 0, 8, 8));
  EXPECT_FALSE(isProved(8, 0, 8, 8));
  EXPECT_FALSE(isProved(7, 0, 8, 9));
  analyse("i64", calls, "define" + at);
  EXPECT_TRUE(keepsCheck("at"));
  analyse("i64", "store ptr @at, ptr %array " + calls, "define internal" + at);
  EXPECT_TRUE(keepsCheck("at"));
}

TEST_F(NoFailure, TellsAGroupsIdFromItsPlaceInAWave) {
  const std::string ids = R"(
    %first = call i64 @arg.firstGroupX()
    %inWave = call i64 @cl.get_group_id(i32 0)
    %group = add i64 %inWave, %first)";
  analyse("i64", ids + " %index = add i64 %group, 0" + check());
  EXPECT_TRUE(isProved(0, 0, 4, Range(16).groupedBy(4)));
  EXPECT_FALSE(isProved(0, 0, 3, Range(16).groupedBy(4)));
  // Group 2 may be the first of its wave.
  analyse("i64", ids + R"(
      %isLate = icmp uge i64 %group, 2
      br i1 %isLate, label %late, label %done
    late:
      %index = sub i64 %inWave, 2)" +
                     check());
  EXPECT_FALSE(isProved(0, 0, 4, Range(16).groupedBy(4)));
}

/// `for (i = start; i test %b; i = i step) check(i)` on bytes, beside the same loop in C++.
struct Loop {
  const char* name;
  std::string start;  ///< From `%a`.
  std::string test;
  std::string step;
  std::function<std::uint8_t(std::uint8_t a)> first;
  std::function<bool(std::uint8_t i, std::uint8_t b)> stays;
  std::function<std::uint8_t(std::uint8_t i)> next;
  std::array<std::uint8_t, 3> provable;  ///< `%a`, `%b`, and the least `%size`.

  friend std::ostream& operator<<(std::ostream& out, const Loop& loop) { return out << loop.name; }
};

class NoFailureInLoop : public ProofFixture, public ::testing::WithParamInterface<Loop> {};

/// A larger size only helps a proof, so the size that matters is the largest that fails.
TEST_P(NoFailureInLoop, IsNeverProvedForAStartAndLimitThatFail) {
  const Loop& loop = GetParam();
  analyse("i8", llvm::formatv(R"(
      %start = {0}
      br label %head
    head:
      %index = phi i8 [%start, %entry], [%next, %latch]
      %stays = icmp {1} i8 %index, %b
      br i1 %stays, label %body, label %done
    body: {2}
    latch:
      %next = {3}
      br label %head)",
                              loop.start, loop.test, check("i8", "latch"), loop.step));
  ASSERT_FALSE(keepsCheck());
  EXPECT_TRUE(isProved(loop.provable[0], loop.provable[1], loop.provable[2]));
  for (unsigned a = 0; a < 256; ++a) {
    for (unsigned b = 0; b < 256; ++b) {
      int largest = -1;
      std::uint8_t i = loop.first(a);
      for (unsigned turns = 0; turns < 256 && loop.stays(i, b); ++turns, i = loop.next(i))
        largest = std::max<int>(largest, i);
      ASSERT_FALSE(largest >= 0 && isProved(a, b, largest)) << "a = " << a << ", b = " << b << ", i = " << largest;
    }
  }
}

std::vector<Loop> loops() {
  using Byte = std::uint8_t;
  const auto same = [](Byte a) { return a; };
  const auto less = [](Byte i, Byte b) { return static_cast<std::int8_t>(i) < static_cast<std::int8_t>(b); };
  const auto atLeast = [](Byte i, Byte b) { return static_cast<std::int8_t>(i) >= static_cast<std::int8_t>(b); };
  const auto plus = [](int step) { return [step](Byte i) -> Byte { return i + step; }; };
  const std::string a = "add i8 %a, 0";
  return {
      {"Up", a, "slt", "add i8 %index, 1", same, less, plus(1), {0, 9, 9}},
      {"UpToUnsigned", a, "ule", "add i8 %index, 1", same, std::less_equal<Byte>(), plus(1), {0, 9, 10}},
      {"InSteps", a, "slt", "add i8 %index, 4", same, less, plus(4), {1, 12, 10}},
      {"InStepsThatWrap", a, "ult", "add i8 %index, 100", same, std::less<Byte>(), plus(100), {0, 20, 20}},
      {"FromARemainder",
       "urem i8 %a, 4",
       "slt",
       "add i8 %index, 4",
       [](Byte a) { return a % 4; },
       less,
       plus(4),
       {6, 12, 11}},
      {"FromBits", "or i8 %a, 1", "slt", "add i8 %index, 4", [](Byte a) { return a | 1; }, less, plus(4), {2, 12, 12}},
      {"Down", a, "sge", "add nsw i8 %index, -3", same, atLeast, plus(-3), {9, 0, 10}},
      {"Halving", a, "ugt", "lshr i8 %index, 1", same, std::greater<Byte>(), [](Byte i) { return i / 2; }, {9, 0, 10}},
      {"Doubling", a, "slt", "shl i8 %index, 1", same, less, [](Byte i) { return i * 2; }, {1, 9, 9}},
  };
}

INSTANTIATE_TEST_SUITE_P(Bytes, NoFailureInLoop, ::testing::ValuesIn(loops()));

class Fills : public ProofFixture {
 protected:
  /// The offset and size of each stretch of `%array` that is not sent.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> filled(std::uint64_t a, const Range& range) const {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> found;
    for (const runtime::AddressRange& stretch : runtime::filledMemory(proof, std::array{a, a, a, arrayAddress}, range))
      found.emplace_back(stretch.start - arrayAddress, stretch.end - stretch.start);
    return found;
  }

  static std::string store(const std::string& index) {
    return "\n%at = getelementptr i32, ptr %array, i64 " + index + "\nstore i32 1, ptr %at, !rhizome.unread !0\n";
  }
  static constexpr const char* end = " br label %done";
};

using ::testing::Pair;

TEST_F(Fills, AreStoresToEachItemsOwnElement) {
  analyse("i64", "%index = add i64 %x, %a" + store("%index") + end);
  EXPECT_THAT(filled(3, 10), ElementsAre(Pair(12, 40)));
  EXPECT_THAT(filled(3, {10, 2}), IsEmpty());  // Two items share each element.
}

TEST_F(Fills, LeaveNoGapsBetweenRows) {
  analyse("i64", "%row = mul i64 %y, %a %index = add i64 %row, %x" + store("%index") + end);
  EXPECT_THAT(filled(10, {10, 3}), ElementsAre(Pair(0, 120)));
  EXPECT_THAT(filled(11, {10, 3}), IsEmpty());
  EXPECT_THAT(filled(9, {10, 3}), IsEmpty());
}

TEST_F(Fills, NeedEveryMemberOfAnElement) {
  const std::string even = "%index = shl i64 %x, 1" + store("%index");
  analyse("i64", even + end);
  EXPECT_THAT(filled(0, 10), IsEmpty());
  analyse("i64", even + "%odd = getelementptr i8, ptr %at, i64 4 store i32 2, ptr %odd, !rhizome.unread !0" + end);
  EXPECT_THAT(filled(0, 10), ElementsAre(Pair(0, 80)));
}

TEST_F(Fills, AreNotStoresWhoseAddressesWrap) {
  analyse("i64",
          "%sum = add i64 %x, %a %low = trunc i64 %sum to i32 %index = zext i32 %low to i64" + store("%index") + end);
  EXPECT_THAT(filled(1, 10), ElementsAre(Pair(4, 40)));
  EXPECT_THAT(filled(UINT32_MAX - 4, 10), IsEmpty());
}

TEST_F(Fills, AreNotStoresOfAnyOtherForm) {
  for (const std::string index : {"%index = load i64, ptr %array", "%index = mul i64 %x, %x", "%index = or i64 %x, %a",
                                  "%index = urem i64 %x, %a", "%index = add i64 %a, 1"}) {
    analyse("i64", index + store("%index") + end);
    EXPECT_THAT(proof.fills, IsEmpty()) << index;
  }
  analyse("i64", std::string("%at = getelementptr i32, ptr %array, i64 %x store i32 1, ptr %at") + end);
  EXPECT_THAT(proof.fills, IsEmpty()) << "memory that the kernel may read";
}

TEST_F(Fills, NeedEveryItemToPassTheirGuard) {
  analyse("i64", "%inside = icmp ult i64 %x, %a br i1 %inside, label %then, label %done then:" + store("%x") + end);
  EXPECT_THAT(filled(10, 10), ElementsAre(Pair(0, 40)));
  EXPECT_THAT(filled(9, 10), IsEmpty());
}

TEST_F(Fills, MayFollowACheckOfDataButNoOtherBranchOnIt) {
  const std::string data = "%data = call i64 @unknown() %inside = icmp ult i64 %data, %a ";
  analyse("i64", data + "br i1 %inside, label %then, label %fail then:" + store("%x") + end);
  EXPECT_THAT(filled(0, 10), ElementsAre(Pair(0, 40)));
  analyse("i64", data + "br i1 %inside, label %then, label %done then:" + store("%x") + end);
  EXPECT_THAT(proof.fills, IsEmpty());
  analyse("i64", "switch i64 %x, label %then [i64 3, label %done] then:" + store("%x") + end);
  EXPECT_THAT(proof.fills, IsEmpty());
}

}  // namespace rhizome::translator::proofs
