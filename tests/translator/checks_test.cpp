// From Clang's and libstdc++'s failure paths to numbered fault sites, and from those to returns.
#include "translator/transforms/faults/checks.hpp"
#include "tests/translator/pass_fixture.hpp"
#include "translator/transforms/faults/fault_positions.hpp"
#include "translator/transforms/faults/fault_returns.hpp"
#include "translator/transforms/prepare/on_device.hpp"

namespace rhizome::translator {
namespace {

using Checks = PassFixture;

constexpr const char* indexedArray = R"(
  declare void @__ubsan_handle_out_of_bounds_abort(ptr, i64)
  define void @f(i64 %i) {
    %fits = icmp ult i64 %i, 4
    br i1 %fits, label %good, label %bad
  bad:
    call void @__ubsan_handle_out_of_bounds_abort(ptr null, i64 %i)
    unreachable
  good:
    ret void
  })";

TEST_F(Checks, AnIndexFaultKeepsIndexAndSize) {
  parse(indexedArray);
  lowerChecks(function("f"), faults);
  EXPECT_THAT(text("f"), HasSubstr("@rhizome.fault(i32 0, i32 -1, i64 %i, i64 4, i64 0)"));
  EXPECT_EQ(catalog.reasons.at(0).message, "index {0} is out of range for size {1}");
}

TEST_F(Checks, ALibraryAssertionGivesUpItsOperandsThroughNegations) {
  parse(R"(
    @owner = constant [11 x i8] c"operator[]\00"
    @condition = constant [9 x i8] c"n < size\00"
    declare void @_ZSt21__glibcxx_assert_failPKciS0_S0_(ptr, i32, ptr, ptr)
    define void @f(i64 %n, i64 %size) {
      %fits = icmp ult i64 %n, %size
      %not = xor i1 %fits, true
      %wide = zext i1 %not to i64
      %fails = icmp ne i64 %wide, 0
      br i1 %fails, label %bad, label %good
    bad:
      call void @_ZSt21__glibcxx_assert_failPKciS0_S0_(ptr null, i32 1, ptr @owner, ptr @condition)
      unreachable
    good:
      ret void
    })");
  lowerChecks(function("f"), faults);
  EXPECT_THAT(text("f"), HasSubstr("i64 %n, i64 %size, i64 0)"));
}

TEST_F(Checks, ANullCheckTestsTheBaseOfAnElement) {
  parse(R"(
    declare void @__ubsan_handle_type_mismatch_v1_abort(ptr, i64)
    define void @f(ptr %p, i64 %i) {
      %element = getelementptr inbounds float, ptr %p, i64 %i
      %set = icmp ne ptr %element, null
      br i1 %set, label %good, label %bad
    bad:
      call void @__ubsan_handle_type_mismatch_v1_abort(ptr null, i64 0)
      unreachable
    good:
      ret void
    })");
  lowerChecks(function("f"), faults);
  EXPECT_THAT(text("f"), HasSubstr("icmp ne ptr %p, null"));
}

TEST_F(Checks, UncheckedDropsIndexChecksAndKeepsAsserts) {
  parse(std::string(indexedArray) + R"(
    @claim = constant [6 x i8] c"x > 0\00"
    declare void @__assert_fail(ptr, ptr, i32, ptr)
    define void @g() {
      call void @__assert_fail(ptr @claim, ptr null, i32 1, ptr null)
      unreachable
    })");
  lowerChecks(function("f"), faults);
  lowerChecks(function("g"), faults);
  dropChecks(module());
  EXPECT_THAT(text("f"), Not(HasSubstr("rhizome.fault")));
  EXPECT_THAT(text("g"), HasSubstr("rhizome.fault"));
  EXPECT_EQ(catalog.reasons.at(1).message, "assertion 'x > 0' failed");
}

TEST_F(Checks, OnDeviceFoldsThroughAWrapper) {
  parse(R"(
    declare i1 @_ZN7rhizome8onDeviceEv()
    define i1 @onHost() {
      %device = call i1 @_ZN7rhizome8onDeviceEv()
      %host = xor i1 %device, true
      ret i1 %host
    }
    define void @f(ptr %out) {
      %host = call i1 @onHost()
      store i1 %host, ptr %out
      ret void
    })");
  foldOnDevice(module());
  EXPECT_THAT(text("f"), HasSubstr("store i1 false"));
}

TEST_F(Checks, ALibraryFaultTakesTheLineOfTheUsersCall) {
  parse(std::string(R"(
    declare void @rhizome.fault(i32, i32, i64, i64, i64)
    define void @inner() "rhizome-library" {
      call void @rhizome.fault(i32 0, i32 -1, i64 0, i64 0, i64 0)
      unreachable
    }
    define void @outer() "rhizome-library" {
      call void @inner()
      ret void
    }
    define void @user() !dbg !10 {
      call void @outer(), !dbg !11
      ret void
    })") +
        lineSevenOfKernelCpp);
  faults.addUserCode(function("user"));
  propagateFaultPositions(module(), faults);
  EXPECT_THAT(text("user"), HasSubstr("@outer(i32 0)"));
  EXPECT_THAT(text("outer"), HasSubstr("@inner(i32 %position)"));
  EXPECT_THAT(text("inner"), HasSubstr("@rhizome.fault(i32 0, i32 %position,"));
  EXPECT_EQ(catalog.positions.at(0).file, "kernel.cpp");
  EXPECT_EQ(catalog.positions.at(0).line, 7U);
}

TEST_F(Checks, AFaultReturnsThroughEveryCaller) {
  parse(R"(
    declare void @rhizome.fault(i32, i32, i64, i64, i64)
    declare void @support.recordFault(i32, i32, i64, i64, i64)
    declare void @harmless()
    define i32 @failing() noreturn {
      call void @rhizome.fault(i32 3, i32 4, i64 5, i64 6, i64 0)
      unreachable
    }
    define void @kernel(ptr %out) {
      call void @harmless()
      %value = call i32 @failing()
      store i32 %value, ptr %out
      ret void
    })");
  lowerFaults(function("kernel"));
  EXPECT_THAT(text("failing"),
              HasInOrder({"@support.recordFault(i32 3, i32 4", "store i32 1, ptr @failed", "ret i32"}));
  EXPECT_FALSE(function("failing").doesNotReturn());
  EXPECT_THAT(text("kernel"), HasInOrder({"@harmless()\n  %value", "load i32, ptr @failed", "ret void", "store"}));
}

}  // namespace
}  // namespace rhizome::translator
