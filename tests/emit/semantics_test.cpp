// Each operation gives the same bits on a device as on the host, at every width and at the edges of its range.
#include <bit>
#include <cmath>
#include <limits>

#include "tests/emit/differential.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::testing {
namespace {

constexpr std::uint64_t allOnes = ~std::uint64_t{0};

/// Among them, for each width, the values around its sign bit.
std::vector<Operand> edgeIntegers() {
  std::vector<Operand> values{{0, 0},
                              {1, 0},
                              {3, 0},
                              {64, 0},
                              {77, 0},
                              {allOnes, allOnes},
                              {allOnes - 6, allOnes},
                              {0, 1},
                              {allOnes, 0},
                              {0x9e37'79b9'7f4a'7c15, 0xd1b5'4a32'd192'ed03},
                              {0x0123'4567'89ab'cdef, 0x42}};
  for (const unsigned width : {8, 16, 24, 32, 64, 128})
    for (const llvm::APInt& value : {llvm::APInt::getSignedMinValue(width), llvm::APInt::getSignedMaxValue(width)})
      values.push_back({value.zext(128).getRawData()[0], value.zext(128).getRawData()[1]});
  return values;
}

template <class Real>
std::vector<Operand> edgeReals() {
  using Limits = std::numeric_limits<Real>;
  std::vector<Operand> values;
  for (const Real magnitude : {Real{0}, Real{1}, Real{2.5}, Real(0.1), Real(1e20), Real(3e37), Limits::denorm_min(),
                               Limits::min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()}) {
    for (const Real value : {magnitude, -magnitude}) std::memcpy(values.emplace_back().data(), &value, sizeof value);
  }
  return values;
}

void addArithmetic(Differential& test, const std::string& type, unsigned width) {
  for (const std::string operation : {"add", "sub", "mul", "and", "or", "xor"})
    test.add(type, type, "%r = " + operation + " $T %a, %b");
  for (const std::string operation : {"shl", "lshr", "ashr"})
    test.add(type, type,
             llvm::formatv("%n = and $T %b, {0}\n %r = {1} $T %a, %n", llvm::bit_floor(width) - 1, operation));
  for (const std::string operation : {"udiv", "urem", "sdiv", "srem"})
    test.add(type, type,
             "%next = add $T %b, 1\n %bad = icmp ult $T %next, 2\n %d = select i1 %bad, $T 7, $T %b\n %r = " +
                 operation + " $T %a, %d");
  for (const std::string predicate : {"eq", "ne", "ult", "uge", "slt", "sle"})
    test.add(type, "i8", "%x = icmp " + predicate + " $T %a, %b\n %r = sext i1 %x to i8");
  for (const std::string cast : {"zext", "sext"})
    test.add(type, "i192", "%x = add $T %a, -3\n %r = " + cast + " $T %x to i192");
  for (const std::string cast : {"uitofp", "sitofp"})
    for (const std::string real : {"float", "double"}) test.add(type, real, "%r = " + cast + " $T %a to " + real);
  test.add(type, "i8", "%x = trunc $T %a to i1\n %r = zext i1 %x to i8");
  test.add(type, type,
           "%x = mul $T %a, %b\n %y = ashr $T %x, 3\n %z = xor $T %y, -1\n %less = icmp ult $T %z, %c\n %r = select i1 "
           "%less, $T %z, $T -2");
}

void addIntrinsics(Differential& test, const std::string& type, unsigned width) {
  for (const std::string name : {"smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"})
    test.add(type, type, "%r = call $T @llvm." + name + "($T %a, $T %b)");
  for (const std::string name : {"sadd", "uadd", "ssub", "usub", "smul", "umul"})
    test.add(type, "i8",
             "%x = call {$T, i1} @llvm." + name +
                 ".with.overflow($T %a, $T %b)\n %y = extractvalue {$T, i1} %x, 1\n %r = zext i1 %y to i8");
  for (const std::string name : {"ctlz", "cttz", "abs"})
    test.add(type, type, "%r = call $T @llvm." + name + "($T %a, i1 false)");
  for (const std::string name : {"ctpop", "bitreverse", width % 16 == 0 ? "bswap" : "ctpop"})
    test.add(type, type, "%r = call $T @llvm." + name + "($T %a)");
  for (const std::string name : {"fshl", "fshr"})
    for (const std::string low : {"%a", "%b"})
      test.add(type, type, "%r = call $T @llvm." + name + "($T %a, $T " + low + ", $T %c)");
  for (const std::string name : {"scmp", "ucmp"}) test.add(type, "i8", "%r = call i8 @llvm." + name + "($T %a, $T %b)");
}

class Integers : public ::testing::TestWithParam<unsigned> {};

TEST_P(Integers, MatchTheHost) {
  const std::string type = "i" + std::to_string(GetParam());
  Differential test;
  addArithmetic(test, type, GetParam());
  addIntrinsics(test, type, GetParam());
  EXPECT_TRUE(test.agreesOn(edgeIntegers()));
}

INSTANTIATE_TEST_SUITE_P(Semantics, Integers, ::testing::Values(8, 16, 24, 32, 64, 72, 128),
                         ::testing::PrintToStringParamName());

/// Adds code whose result `%x` may be any NaN, as drivers differ in which they give.
void addReal(Differential& test, const std::string& type, const std::string& code) {
  test.add(type, type, code + "\n %lost = fcmp uno $T %x, %x\n %r = select i1 %lost, $T 42.0, $T %x");
}

Differential realOperations(const std::string& type) {
  Differential test;
  for (const std::string operation : {"fadd", "fsub", "fmul", "fdiv", "frem"})
    addReal(test, type, "%x = " + operation + " $T %a, %b");
  addReal(test, type,
          "%n = fneg $T %a\n %m = fneg $T %n\n %p = fmul $T %m, %b\n %q = fadd $T %p, %c\n %x = fsub $T %c, %q");
  for (const std::string name : {"fabs", "sqrt", "floor", "ceil", "trunc", "round", "nearbyint"})
    addReal(test, type, "%x = call $T @llvm." + name + "($T %a)");
  addReal(test, type, "%p = call {$T, i32} @llvm.frexp($T %a)\n %x = extractvalue {$T, i32} %p, 0");
  addReal(test, type,
          "%wide = fpext $T %a to x86_fp80\n store x86_fp80 %wide, ptr %out\n %back = load x86_fp80, ptr %out\n"
          "store i128 0, ptr %out\n %x = fptrunc x86_fp80 %back to $T");
  test.add(type, "x86_fp80", "%r = fpext $T %a to x86_fp80");
  for (unsigned predicate = llvm::CmpInst::FIRST_FCMP_PREDICATE; predicate <= llvm::CmpInst::LAST_FCMP_PREDICATE;
       ++predicate)
    test.add(type, "i8",
             llvm::formatv("%x = fcmp {0} $T %a, %b\n %y = xor i1 %x, true\n %r = zext i1 %y to i8",
                           llvm::CmpInst::getPredicateName(llvm::CmpInst::Predicate(predicate))));
  for (unsigned classes = 1; classes < llvm::fcAllFlags; classes *= 2)
    test.add(type, "i8",
             llvm::formatv("%x = call i1 @llvm.is.fpclass($T %a, i32 {0})\n %r = zext i1 %x to i8", classes));
  test.add(type, "i128",
           "%size = call $T @llvm.fabs($T %a)\n %fits = fcmp olt $T %size, 0x47D0000000000000\n"
           "%x = select i1 %fits, $T %a, $T 1.0\n %r = fptosi $T %x to i128");
  return test;
}

TEST(Semantics, FloatsMatchTheHost) { EXPECT_TRUE(realOperations("float").agreesOn(edgeReals<float>())); }

TEST(Semantics, DoublesMatchTheHost) { EXPECT_TRUE(realOperations("double").agreesOn(edgeReals<double>())); }

TEST(Semantics, VectorsAggregatesAndOddIntegersCrossCalls) {
  Differential test;
  test.addDefinitions(R"(
    define {<2 x i32>, i24} @mix(<2 x i32> %v, i128 %wide, [2 x i48] %pair) noinline {
      %swapped = shufflevector <2 x i32> %v, <2 x i32> <i32 5, i32 6>, <2 x i32> <i32 1, i32 2>
      %sum = add <2 x i32> %v, %swapped
      %top = lshr i128 %wide, 70
      %second = extractvalue [2 x i48] %pair, 1
      %cut = trunc i128 %top to i48
      %both = xor i48 %cut, %second
      %small = trunc i48 %both to i24
      %half = insertvalue {<2 x i32>, i24} poison, <2 x i32> %sum, 0
      %whole = insertvalue {<2 x i32>, i24} %half, i24 %small, 1
      ret {<2 x i32>, i24} %whole
    }
  )");
  test.add("i128", "{<2 x i32>, i24}", R"(
    %low = trunc i128 %a to i64
    %v = bitcast i64 %low to <2 x i32>
    %part = trunc i128 %c to i48
    %pair = insertvalue [2 x i48] [i48 1, i48 2], i48 %part, 1
    %r = call {<2 x i32>, i24} @mix(<2 x i32> %v, i128 %b, [2 x i48] %pair))");
  test.add("<8 x i16>", "<4 x i32>", "%x = mul $T %a, %b\n %r = bitcast $T %x to <4 x i32>");
  test.add("<8 x i16>", "i8", "%x = icmp slt $T %a, %b\n %r = bitcast <8 x i1> %x to i8");
  test.add("<4 x i32>", "i32",
           "%x = extractelement $T %b, i32 0\n %lane = and i32 %x, 3\n %r = extractelement $T %a, i32 %lane");
  EXPECT_TRUE(test.agreesOn(edgeIntegers()));
}

TEST(Semantics, MemoryIsMovedAtAnyAlignmentAndOverlap) {
  Differential test;
  const std::string fill = R"(
    call void @llvm.memcpy(ptr align 8 %out, ptr align 8 %in, i64 48, i1 false)
    %size = and i64 %b, 63
    %byte = trunc i64 %a to i8
  )";
  for (const unsigned alignment : {1, 4, 8}) {
    const std::string places = fill + llvm::formatv(R"(
      %up = and i64 %a, {0}
      %down = and i64 %c, {0}
      %to = getelementptr i8, ptr %out, i64 %up
      %from = getelementptr i8, ptr %out, i64 %down
    )",
                                                    31 & -alignment)
                                          .str();
    for (const std::string size : {"%size", "7", "23", "90"}) {
      for (const char* call : {"call void @llvm.memmove(ptr align {0} %to, ptr align {0} %from, i64 {1}, i1 false)",
                               "call void @llvm.memset(ptr align {0} %to, i8 %byte, i64 {1}, i1 false)"})
        test.add("i64", "i8", places + llvm::formatv(call, alignment, size).str() + "\n %r = load i8, ptr %out");
    }
    test.add(
        "i64", "i8",
        places +
            llvm::formatv(
                "%x = load double, ptr %from, align {0}\n store double %x, ptr %to, align {0}\n %r = load i8, ptr %out",
                alignment)
                .str());
  }
  EXPECT_TRUE(test.agreesOn(edgeIntegers()));
}

TEST(Semantics, AtomicsGiveTheOldValueAndLeaveTheNew) {
  Differential test;
  const std::string slot =
      "%slot = getelementptr i8, ptr %out, i64 16\n store atomic $T %a, ptr %slot monotonic, align 8\n";
  for (const std::string type : {"i32", "i64"}) {
    for (const std::string operation : {"xchg", "add", "sub", "and", "or", "xor", "min", "max", "umin", "umax"})
      test.add(type, type, slot + "%r = atomicrmw " + operation + " ptr %slot, $T %b seq_cst");
    test.add(type, "{$T, i1}", slot + "%r = cmpxchg ptr %slot, $T %b, $T %c acq_rel monotonic");
    test.add(type, type, slot + "%r = load atomic $T, ptr %slot acquire, align 8");
  }
  EXPECT_TRUE(test.agreesOn(edgeIntegers()));
}

}  // namespace
}  // namespace rhizome::testing
