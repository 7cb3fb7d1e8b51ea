// Each lowering, before and after. semantics_test.cpp checks the values that the results compute.

#include <gmock/gmock.h>

#include "tests/support/ir.hpp"
#include "translator/legalize/accesses.hpp"
#include "translator/legalize/by_value.hpp"
#include "translator/legalize/control_flow.hpp"
#include "translator/legalize/intrinsics.hpp"
#include "translator/legalize/long_double.hpp"
#include "translator/legalize/memory_intrinsics.hpp"
#include "translator/legalize/odd_integers.hpp"
#include "translator/legalize/vectors.hpp"
#include "translator/legalize/wide_arithmetic.hpp"
#include "translator/pipeline/run_named.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/llvm_passes.hpp"

namespace rhizome::translator {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

/// The function `f` after `lower`, less what has become dead.
template <class Lowering>
std::string after(Lowering lower, const std::string& text) {
  testing::Ir ir(text);
  if constexpr (std::is_invocable_v<Lowering, llvm::Module&>) {
    lower(ir.module());
  } else {
    lower(ir.function("f"));
  }
  runLlvmPasses(ir.module(), "function(dce)");
  return ir.print("f");
}

TEST(Legalize, TheCallerCopiesAByValueArgument) {
  EXPECT_EQ(after(copyByValueArguments, R"(
define void @g(ptr byval([3 x i64]) align 8 %own) {
  ret void
}
define void @f(ptr %p) {
  tail call void @g(ptr byval([3 x i64]) align 8 %p)
  ret void
})"),
            R"(
define void @f(ptr %p) {
  %copy = alloca [3 x i64], align 8
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %copy, ptr align 8 %p, i64 24, i1 false)
  call void @g(ptr align 8 %copy)
  ret void
}
)");
}

TEST(Legalize, ASmallMoveReadsEverythingFirst) {
  EXPECT_EQ(after(expandMemoryIntrinsics, R"(
define void @f(ptr %to, ptr %from) {
  call void @llvm.memmove(ptr align 4 %to, ptr align 8 %from, i64 6, i1 false)
  ret void
})"),
            R"(
define void @f(ptr %to, ptr %from) {
  %word = load i32, ptr %from, align 4
  %1 = getelementptr inbounds i16, ptr %from, i64 2
  %word1 = load i16, ptr %1, align 2
  store i32 %word, ptr %to, align 4
  %2 = getelementptr inbounds i16, ptr %to, i64 2
  store i16 %word1, ptr %2, align 2
  ret void
}
)");
}

TEST(Legalize, AFillOfWholeWordsNeedsOneLoop) {
  EXPECT_EQ(after(expandMemoryIntrinsics, R"(
define void @f(ptr %to, i64 %count) {
  %size = shl i64 %count, 2
  call void @llvm.memset(ptr align 4 %to, i8 1, i64 %size, i1 false)
  ret void
})"),
            R"(
define void @f(ptr %to, i64 %count) {
  %size = shl i64 %count, 2
  %words = lshr i64 %size, 2
  br label %.split

.split:                                           ; preds = %move, %0
  %k = phi i64 [ 0, %0 ], [ %2, %move ]
  %1 = icmp ne i64 %k, %words
  br i1 %1, label %move, label %.split.split

move:                                             ; preds = %.split
  %2 = add i64 %k, 1
  %3 = getelementptr inbounds i32, ptr %to, i64 %k
  store i32 16843009, ptr %3, align 4
  br label %.split

.split.split:                                     ; preds = %.split
  ret void
}
)");
}

TEST(Legalize, OnlyAMoveWithinOneObjectComparesAddresses) {
  const auto moveFrom = [](const std::string& source) {
    return after(expandMemoryIntrinsics, R"(
define void @f(i64 %size) {
  %first = alloca [99 x i8]
  %second = alloca [99 x i8]
  %inside = getelementptr i8, ptr %first, i64 1
  call void @llvm.memmove(ptr %first, ptr )" +
                                             source + R"(, i64 %size, i1 false)
  ret void
})");
  };
  EXPECT_THAT(moveFrom("%inside"), HasSubstr("icmp ule ptr"));
  EXPECT_THAT(moveFrom("%second"), Not(HasSubstr("icmp ule ptr")));
}

TEST(Legalize, AnAccessIsSplitIntoAlignedScalars) {
  EXPECT_EQ(after(splitAccesses, R"(
define void @f(ptr %p, {i8, float} %pair) {
  %packed = load volatile i32, ptr %p, align 2
  %aligned = load volatile i32, ptr %p, align 4
  store {i8, float} %pair, ptr %p, align 4
  ret void
})"),
            R"(
define void @f(ptr %p, { i8, float } %pair) {
  %1 = load volatile i16, ptr %p, align 2
  %2 = getelementptr inbounds i8, ptr %p, i64 2
  %3 = load volatile i16, ptr %2, align 2
  %aligned = load volatile i32, ptr %p, align 4
  %4 = extractvalue { i8, float } %pair, 0
  store i8 %4, ptr %p, align 4
  %5 = extractvalue { i8, float } %pair, 1
  %6 = getelementptr inbounds i8, ptr %p, i64 4
  store float %5, ptr %6, align 4
  ret void
}
)");
}

TEST(Legalize, AVectorCrossesACallAsAnArray) {
  EXPECT_EQ(after(scalarizeVectors, R"(
define <2 x float> @f(<2 x float> %v) {
  %twice = fadd <2 x float> %v, %v
  ret <2 x float> %twice
})"),
            R"(
define [2 x float] @f([2 x float] %v) {
  %v.i0 = extractvalue [2 x float] %v, 0
  %twice.i0 = fadd float %v.i0, %v.i0
  %v.i1 = extractvalue [2 x float] %v, 1
  %twice.i1 = fadd float %v.i1, %v.i1
  %twice.upto0 = insertvalue [2 x float] poison, float %twice.i0, 0
  %twice = insertvalue [2 x float] %twice.upto0, float %twice.i1, 1
  ret [2 x float] %twice
}
)");
}

TEST(Legalize, LongDoubleIsComputedAsDouble) {
  EXPECT_EQ(after(narrowLongDouble, R"(
define x86_fp80 @f(float %x) {
  %wide = fpext float %x to x86_fp80
  %root = call x86_fp80 @llvm.sqrt(x86_fp80 %wide)
  %twice = fmul x86_fp80 %root, 0xK40008000000000000000
  ret x86_fp80 %twice
})"),
            R"(
define double @f(float %x) {
  %wide = fpext float %x to double
  %root = call double @llvm.sqrt.f64(double %wide)
  %twice = fmul double %root, 2.000000e+00
  ret double %twice
}
)");
}

TEST(Legalize, TheLogarithmsThatSizeARandomDrawAreFolded) {
  EXPECT_EQ(after(foldLongDoubleMaths, R"(
define i64 @f() {
  %range = call x86_fp80 @llvm.log(x86_fp80 0xK401F8000000000000000)
  %two = call x86_fp80 @llvm.log(x86_fp80 0xK40008000000000000000)
  %ratio = fdiv x86_fp80 %range, %two
  %bits = fptoui x86_fp80 %ratio to i64
  ret i64 %bits
})"),
            R"(
define i64 @f() {
  ret i64 32
}
)");
}

TEST(Legalize, AnOddIntegerLivesInAWord) {
  EXPECT_EQ(after(lowerOddIntegers, R"(
define i24 @f(i24 %a) {
  %half = sdiv i24 %a, 2
  ret i24 %half
})"),
            R"(
define i64 @f(i64 %a) {
  %1 = shl i64 %a, 40
  %2 = ashr i64 %1, 40
  %3 = sdiv i64 %2, 2
  %half = and i64 %3, 16777215
  ret i64 %half
}
)");
}

TEST(Legalize, TheHighHalfOfAProductIsOneBuiltIn) {
  EXPECT_EQ(after(lowerOddIntegers, R"(
define i64 @f(i64 %a, i64 %b) {
  %x = zext i64 %a to i128
  %y = zext i64 %b to i128
  %product = mul i128 %x, %y
  %shifted = lshr i128 %product, 64
  %high = trunc i128 %shifted to i64
  ret i64 %high
})"),
            R"(
define i64 @f(i64 %a, i64 %b) {
  %high = call i64 @cl.mul_hi.i64.i64(i64 %a, i64 %b)
  ret i64 %high
}
)");
}

TEST(Legalize, OnlyWideDivisionBecomesALoop) {
  const std::string text = after(expandWideArithmetic, R"(
define i128 @f(i128 %a, i128 %b, i64 %c, ptr %p) {
  %narrow = udiv i64 %c, 10
  store i64 %narrow, ptr %p
  %wide = udiv i128 %a, %b
  ret i128 %wide
})");
  EXPECT_THAT(text, AllOf(HasSubstr("udiv i64"), HasSubstr("phi i128"), Not(HasSubstr("udiv i128"))));
}

TEST(Legalize, IntrinsicsBecomeBuiltInsOrVanish) {
  EXPECT_EQ(after(lowerIntrinsics, R"(
define i32 @f(double %x, i32 %limit, i1 %known) {
  call void @llvm.assume(i1 %known)
  %sine = call double @llvm.sin(double %x)
  %rounded = call i32 @llvm.lround(double %sine)
  %least = call i32 @llvm.smin(i32 %rounded, i32 %limit)
  ret i32 %least
})"),
            R"(
define i32 @f(double %x, i32 %limit, i1 %known) {
  %sine = call double @cl.sin.signed.double(double %x)
  %1 = call double @cl.round.signed.double(double %sine)
  %rounded = fptosi double %1 to i32
  %least = call i32 @cl.min.signed.i32.i32(i32 %rounded, i32 %limit)
  ret i32 %least
}
)");
}

TEST(Legalize, ALoopWithTwoEntrancesGetsOne) {
  const auto enteredAt = [](const std::string& second) {
    return after(makeControlFlowReducible, R"(
define void @f(i1 %c) {
  br i1 %c, label %left, label )" + second +
                                               R"(
left:
  br i1 %c, label %right, label %done
right:
  br label %left
done:
  ret void
})");
  };
  EXPECT_THAT(enteredAt("%right"), HasSubstr("irr.guard"));
  EXPECT_THAT(enteredAt("%done"), Not(HasSubstr("irr.guard")));
}

TEST(Legalize, WhatOpenclLacksIsAnErrorThatNamesIt) {
  const std::pair<std::string, std::string> cases[] = {
      {R"(call void asm sideeffect "pause", ""())", "error: inline assembly has no counterpart in OpenCL"},
      {"call void @llvm.x86.sse2.pause()", "error: 'llvm.x86.sse2.pause' has no counterpart in OpenCL"},
      {"%x = load fp128, ptr %p\n %y = fmul fp128 %x, %x\n store fp128 %y, ptr %p", "the type '__float128'"},
      {"%x = atomicrmw add ptr %p, i128 1 seq_cst", "an atomic operation on this type"}};
  for (const auto& [code, message] : cases) {
    const std::string text = "define void @f(ptr %p) {\n" + code + "\n ret void\n}";
    const auto legalize = [](llvm::Module& module) { runNamedPasses(module, "legalize-operations"); };
    EXPECT_THAT([&] { after(legalize, text); }, ThrowsMessage<UserError>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace rhizome::translator
