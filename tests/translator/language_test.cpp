// Indirect calls, variadics, exceptions, recursion and atomics: what C++ has and OpenCL C lacks.
#include "tests/translator/pass_fixture.hpp"
#include "translator/legalize/atomic_operations.hpp"
#include "translator/support/conventions.hpp"
#include "translator/transforms/exceptions/type_infos.hpp"
#include "translator/transforms/exceptions/uncaught.hpp"
#include "translator/transforms/exceptions/unwinding.hpp"
#include "translator/transforms/faults/fault_positions.hpp"
#include "translator/transforms/finalize/inlining.hpp"
#include "translator/transforms/memory/dynamic_stack.hpp"
#include "translator/transforms/memory/item_variables.hpp"
#include "translator/transforms/memory/recursion.hpp"
#include "translator/transforms/prepare/indirect_calls.hpp"
#include "translator/transforms/prepare/variadics.hpp"

namespace rhizome::translator {
namespace {

class Language : public PassFixture {
 protected:
  void lowerIndirectCalls() {
    const FunctionIds ids = numberFunctions(module(), catalog);
    Dispatchers(module(), ids, faults).lowerCalls(function("kernel"));
  }
};

TEST_F(Language, APointerIsComparedWholeWithTheFunctionsOfItsType) {
  parse(R"(
    @table = constant [2 x ptr] [ptr @fits, ptr @differs]
    declare i32 @fits(i32)
    declare i32 @differs(float)
    define i32 @kernel(ptr %pointer) {
      %result = call i32 %pointer(i32 1)
      ret i32 %result
    })");
  lowerIndirectCalls();
  EXPECT_THAT(text("kernel"), HasSubstr("call i32 @dispatch(i32 1, ptr %pointer)"));
  EXPECT_THAT(text("dispatch"),
              AllOf(HasInOrder({"switch i64", "i64 2, label", "@rhizome.fault", "@fits("}), Not(HasSubstr("differs"))));
}

TEST_F(Language, AVirtualCallReachesOneSlotOfItsClassesVtables) {
  parse(R"(
    @_ZTV1A = constant [2 x ptr] [ptr @otherSlot, ptr @wanted], !type !0
    @_ZTV1B = constant [2 x ptr] [ptr null, ptr @otherClass], !type !1
    declare void @otherSlot(ptr)
    declare void @wanted(ptr)
    declare void @otherClass(ptr)
    define void @kernel(ptr %object) {
      %vtable = load ptr, ptr %object
      %isA = call i1 @llvm.type.test(ptr %vtable, metadata !"A")
      %slot = getelementptr ptr, ptr %vtable, i64 1
      %method = load ptr, ptr %slot
      call void %method(ptr %object)
      ret void
    }
    !0 = !{i64 0, !"A"}
    !1 = !{i64 0, !"B"})");
  lowerIndirectCalls();
  EXPECT_THAT(text("kernel"), Not(HasSubstr("type.test")));
  EXPECT_THAT(text("dispatch"), AllOf(HasSubstr("@wanted("), Not(HasSubstr("other"))));
}

TEST_F(Language, VariadicArgumentsTravelInAnArray) {
  parse(R"(
    define void @log(i32 %count, ...) {
      %list = alloca [24 x i8]
      call void @llvm.va_start(ptr %list)
      ret void
    }
    define void @kernel() {
      call void (i32, ...) @log(i32 2, i32 7, double 1.0)
      ret void
    })");
  lowerVariadics(module());
  EXPECT_THAT(text("kernel"),
              HasInOrder({"alloca [16 x i8]", "store i32 7", "store double", "@log(i32 2, ptr %arguments)"}));
  EXPECT_THAT(text("log"), AllOf(HasSubstr("store ptr %arguments"), Not(HasSubstr("va_start"))));
}

constexpr const char* throwingFunction = R"(
  declare void @rhizome.unwind(ptr)
  declare i32 @__gxx_personality_v0()
  define i1 @support.catches(ptr %type, ptr %exception) { ret i1 true }
  define void @thrower(ptr %exception) {
    call void @rhizome.unwind(ptr %exception)
    unreachable
  })";

TEST_F(Language, AThrowSetsAVariableThatCallersTest) {
  parse(std::string(throwingFunction) + R"(
    @_ZTIi = constant i8 0
    define i32 @kernel(ptr %exception) personality ptr @__gxx_personality_v0 {
      invoke void @thrower(ptr %exception) to label %done unwind label %handler
    done:
      ret i32 0
    handler:
      %caught = landingpad {ptr, i32} catch ptr @_ZTIi
      ret i32 1
    })");
  lowerExceptions(module());
  EXPECT_THAT(text("thrower"), HasInOrder({"store ptr %exception, ptr @thrown", "ret void"}));
  EXPECT_THAT(text("kernel"), HasInOrder({"call void @thrower", "load ptr, ptr @thrown", "label %handler, label %done",
                                          "store ptr null, ptr @thrown", "@support.catches(ptr @_ZTIi"}));
}

TEST_F(Language, WithoutAHandlerAThrowIsAFaultSite) {
  parse(std::string(throwingFunction) + R"(
    declare void @_ZSt16__throw_bad_castv()
    define void @kernel() {
      call void @_ZSt16__throw_bad_castv()
      unreachable
    })");
  lowerUncaught(function("kernel"), faults);
  EXPECT_THAT(text("thrower"), AllOf(HasSubstr("@rhizome.fault"), Not(HasSubstr("@rhizome.unwind"))));
  EXPECT_EQ(catalog.reasons.at(0).exceptionType, "std::bad_cast");
  EXPECT_EQ(catalog.reasons.at(1).kind, format::Reason::Kind::Exception);
}

TEST_F(Language, TheLibrarysTypeInfosAreDefinedAndThrownOnesNoted) {
  catalog.types.resize(2);
  catalog.types[0].key = "PKc";
  catalog.types[1].key = "c";
  parse(R"(
    @_ZTIPKc = external constant ptr
    declare void @__cxa_throw(ptr, ptr, ptr)
    define void @kernel() {
      call void @__cxa_throw(ptr null, ptr @_ZTIPKc, ptr null)
      unreachable
    })");
  defineMissingTypeInfos(module());
  markThrownTypes(module(), catalog);
  EXPECT_TRUE(module().getNamedGlobal("_ZTIc")->hasInitializer());
  EXPECT_EQ(metadataString(*module().getNamedGlobal("_ZTIPKc"), typeKeyMetadata), "PKc");
  EXPECT_EQ(metadataString(*module().getNamedGlobal("_ZTIc"), typeKeyMetadata), "");
}

TEST_F(Language, RecursionBecomesALoopThatSavesWhatIsLive) {
  parse(R"(
    define double @power(double %base, i32 %count) {
      %isDone = icmp eq i32 %count, 0
      br i1 %isDone, label %done, label %deeper
    done:
      ret double 1.0
    deeper:
      %fewer = sub i32 %count, 1
      %rest = call double @power(double %base, i32 %fewer)
      %product = fmul double %rest, %base
      ret double %product
    })");
  lowerRecursion(module(), faults);
  EXPECT_THAT(text("power"), HasSubstr("@recursion(i32 %0, double %base, i32 0)"));
  EXPECT_THAT(text("recursion"), AllOf(HasSubstr("fmul"), Not(HasSubstr("@power")), Not(HasSubstr("zext i32 %count"))));
  EXPECT_EQ(catalog.reasons.at(0).kind, format::Reason::Kind::StackFull);
}

TEST_F(Language, OnlyAnArrayOfVariableLengthMakesTheStackGrow) {
  parse(R"(
    define void @fixed() {
      %array = alloca i32, i64 4
      ret void
    }
    define void @variable(i64 %count) {
      %array = alloca i32, i64 %count
      ret void
    })");
  moveToDynamicStack(function("fixed"), false, faults);
  EXPECT_FALSE(growsStack(module()));
  moveToDynamicStack(function("variable"), false, faults);
  EXPECT_THAT(text("variable"), AllOf(HasInOrder({"@stackLimit", "@rhizome.fault", "store ptr %top, ptr @stackTop"}),
                                      Not(HasSubstr("alloca"))));
}

TEST_F(Language, AFullStackInTheLibraryIsBlamedOnTheUsersCall) {
  parse(std::string(R"(
    define void @library(i64 %count) {
      %array = alloca i32, i64 %count
      ret void
    }
    define void @user() !dbg !10 {
      call void @library(i64 3), !dbg !11
      ret void
    })") +
        lineSevenOfKernelCpp);
  faults.addUserCode(function("user"));
  lowerRecursion(module(), faults);
  propagateStackFaultPositions(module(), faults);
  EXPECT_THAT(text("library"), HasSubstr("@rhizome.fault(i32 0, i32 %position"));
  EXPECT_THAT(text("user"), HasSubstr("@library(i64 3, i32 0)"));
  EXPECT_EQ(catalog.positions.at(0).line, 7U);
}

TEST_F(Language, OnlyALargeProgramKeepsItsCallsAndPassesIdsDown) {
  // Each level calls the one below twice, so inlining doubles the size at each.
  std::string program = R"(
    declare i64 @cl.get_global_id(i32)
    define void @level0() {
      %id = call i64 @cl.get_global_id(i32 0)
      ret void
    })";
  for (int level = 1; level <= 12; ++level)
    program += llvm::formatv(" define void @level{0}() {{ call void @level{1}() call void @level{1}() ret void }",
                             level, level - 1);
  parse(program);
  const auto isOutlined = [](const llvm::Function& each) { return each.hasFnAttribute(llvm::Attribute::NoInline); };
  limitInlining(function("level8"));
  EXPECT_TRUE(llvm::none_of(module(), isOutlined));
  limitInlining(function("level12"));
  EXPECT_EQ(llvm::count_if(module(), isOutlined), 1);

  passIdsToOutlinedCode(function("level12"));
  EXPECT_THAT(text("level12"), HasInOrder({"@cl.get_global_id(i32 0)", "store i64"}));
  EXPECT_THAT(text("level0"), Not(HasSubstr("@cl.")));
}

TEST_F(Language, AnItemsVariableWhoseAddressIsTakenBecomesALocal) {
  parse(R"(
    @number = thread_local global i32 0
    define ptr @address() { ret ptr @number }
    define void @kernel() { ret void })");
  lowerItemVariables(function("kernel"));
  EXPECT_THAT(text("kernel"), HasInOrder({"alloca i32", "@llvm.memset", "ptr @numberAddress"}));
  EXPECT_THAT(text("address"), HasSubstr("load ptr, ptr @numberAddress"));
}

TEST_F(Language, OnlyTheAtomicsThatOpenclLacksAreExpanded) {
  parse(R"(
    define void @kernel(ptr %place) {
      %kept = atomicrmw add ptr %place, i64 1 monotonic
      %byte = load atomic i8, ptr %place acquire, align 1
      %short = atomicrmw or ptr %place, i16 1 release
      %sum = atomicrmw fadd ptr %place, double 1.0 monotonic
      %difference = atomicrmw fsub ptr %place, double 1.0 monotonic
      ret void
    })");
  expandAtomics(function("kernel"));
  EXPECT_THAT(text("kernel"),
              HasInOrder({"%kept = atomicrmw", "load atomic i32, ptr %word acquire", "or i16", "cmpxchg ptr %word",
                          "release", "%sum = atomicrmw", "fsub double", "cmpxchg ptr %place, i64"}));
}

}  // namespace
}  // namespace rhizome::translator
