// Preparing a program, and cutting one kernel out of it.
#include "tests/translator/pass_fixture.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/transforms/faults/range_guard.hpp"
#include "translator/transforms/finalize/arguments.hpp"
#include "translator/transforms/prepare/device_library.hpp"
#include "translator/transforms/prepare/host_details.hpp"
#include "translator/transforms/prepare/host_only_code.hpp"
#include "translator/transforms/prepare/kernel_module.hpp"
#include "translator/transforms/prepare/variable_names.hpp"

namespace rhizome::translator {
namespace {

using Kernels = PassFixture;

TEST_F(Kernels, TheDeviceLibraryDefinesWorkItemFunctions) {
  parse("declare i64 @_ZN7rhizome8globalIdEj(i32)");
  linkDeviceLibrary(module());
  EXPECT_THAT(text("_ZN7rhizome8globalIdEj"), HasSubstr("@cl.get_global_id"));
  EXPECT_TRUE(isLibrary(function("_ZN7rhizome8globalIdEj")));
  EXPECT_THAT(supportFunctions(module()), Contains(&function("support.recordFault")));
}

TEST_F(Kernels, TheDeviceLibraryReplacesOnlyTheToStringThatUsesPrintf) {
  parse(R"(
    declare { ptr, i32 } @_ZSt8to_charsPcS_d(ptr, ptr, double)
    declare i32 @sprintf(ptr, ptr, ...)
    define void @writeShortest(ptr %text, double %value) {
      call { ptr, i32 } @_ZSt8to_charsPcS_d(ptr %text, ptr %text, double %value)
      ret void
    }
    define linkonce_odr void @_ZNSt7__cxx119to_stringEd(ptr %text, double %value) {
      call void @writeShortest(ptr %text, double %value)
      ret void
    }
    define linkonce_odr void @_ZNSt7__cxx119to_stringEf(ptr %text, float %value) {
      call i32 (ptr, ptr, ...) @sprintf(ptr %text, ptr null)
      ret void
    })");
  linkDeviceLibrary(module());
  EXPECT_THAT(text("_ZNSt7__cxx119to_stringEd"), HasSubstr("@writeShortest"));
  EXPECT_THAT(text("_ZNSt7__cxx119to_stringEf"),
              AllOf(Not(HasSubstr("@sprintf")), Not(HasSubstr("@_ZNSt7__cxx119to_stringEd("))));
  EXPECT_FALSE(function("_ZSt8to_charsPcS_e").isDeclaration());
}

TEST_F(Kernels, HostDetailsAreDropped) {
  parse(R"(
    $base = comdat any
    @complete = alias void (), ptr @base
    @scale = internal global i32 3, !rhizome.type !0
    define linkonce_odr void @base() "target-cpu"="znver3" "rhizome-library" comdat {
      ret void
    }
    define void @f() {
      call void @complete()
      ret void
    }
    !0 = !{!"i"})");
  dropHostDetails(module());
  EXPECT_THAT(text("f"), HasSubstr("call void @base()"));
  EXPECT_FALSE(function("base").hasFnAttribute("target-cpu"));
  EXPECT_TRUE(isLibrary(function("base")));
  EXPECT_FALSE(module().getNamedGlobal("scale")->hasDefinitiveInitializer());
}

TEST_F(Kernels, AKernelTakesOnlyWhatItReaches) {
  parse(R"(
    define void @helper(ptr %p) {
      ret void
    }
    define void @stranger() {
      ret void
    }
    define void @enter(ptr dereferenceable(8) %kernel) {
      call void @helper(ptr %kernel)
      ret void
    })");
  const KernelModule copy = extractKernel(function("enter"), "Add", {});
  EXPECT_THAT(textOf(*copy.kernel), HasInOrder({"void @Add()", "dereferenceable(8) ptr @arg.self()", "@helper"}));
  EXPECT_TRUE(copy.module->getFunction("helper")->hasInternalLinkage());
  EXPECT_EQ(copy.module->getFunction("stranger"), nullptr);
}

TEST_F(Kernels, OnlyTheDimensionsAskedAboutAreGuarded) {
  parse(R"(
    declare i64 @cl.get_global_id(i32)
    define void @kernel() {
      %row = call i64 @cl.get_global_id(i32 1)
      ret void
    })");
  EXPECT_EQ(guardRange(function("kernel")), 2U);
  EXPECT_THAT(text("kernel"), HasInOrder({"@arg.globalSizeX", "@arg.globalSizeY", "ret void", "%row"}));
  const format::Argument argument = describeArgument(function("arg.globalSizeY"));
  EXPECT_EQ(argument.kind, format::Argument::Kind::GlobalSize);
  EXPECT_EQ(argument.index, 1U);
}

TEST_F(Kernels, AValueKeepsItsVariablesName) {
  parse(std::string(R"(
    declare i32 @measure()
    define i32 @user() !dbg !10 {
      %depth = alloca i32
      %call = call i32 @measure(), !dbg !11
      store i32 %call, ptr %depth
      %1 = load i32, ptr %depth
      ret i32 %1
    })") +
        lineSevenOfKernelCpp);
  recordVariableNames(function("user"));
  runLlvmPasses(module(), "function(sroa)");
  applyVariableNames(module());
  EXPECT_THAT(text("user"), AllOf(HasSubstr("%depth.var = call"), Not(HasSubstr("dbg_value"))));
}

TEST_F(Kernels, ANamedValueMayBeNarrowed) {
  parse(std::string(R"(
    define i32 @user(i8 %small) !dbg !10 {
      %total = alloca i64
      %wide = zext i8 %small to i64, !dbg !11
      store i64 %wide, ptr %total
      %1 = load i64, ptr %total
      %narrow = trunc i64 %1 to i32
      ret i32 %narrow
    })") +
        lineSevenOfKernelCpp);
  recordVariableNames(function("user"));
  runLlvmPasses(module(), "function(sroa,instcombine)");
  applyVariableNames(module());
  EXPECT_THAT(text("user"), HasSubstr("zext i8 %small to i32"));
}

constexpr const char* hostOnlyLibraryCall = R"(
  declare void @fopen()
  define void @open() "rhizome-library" {
    call void @fopen()
    ret void
  }
  define void @save() !dbg !10 {
    call void @open(), !dbg !11
    ret void
  })";

TEST_F(Kernels, HostOnlyCodeIsRefusedAtTheUsersCall) {
  parse(std::string(hostOnlyLibraryCall) + lineSevenOfKernelCpp);
  EXPECT_THAT([&] { refuseHostOnlyCode(module(), {&function("save")}, faults); },
              ::testing::ThrowsMessage<UserError>(
                  ::testing::StartsWith("kernel.cpp:7:3: error: 'save' cannot run on a device: 'open' needs files\n"
                                        "kernel.cpp:7:3: note: read files before the launch")));
}

TEST_F(Kernels, HostOnlyCodeBehindADispatcherBecomesAFault) {
  parse(std::string(hostOnlyLibraryCall) + R"(
    define void @dispatch() "rhizome-library" "rhizome-dispatcher" {
      call void @save()
      ret void
    }
    define void @entry() {
      call void @dispatch()
      ret void
    })" +
        lineSevenOfKernelCpp);
  refuseHostOnlyCode(module(), {&function("entry")}, faults);
  EXPECT_THAT(text("save"), AllOf(HasSubstr("@rhizome.fault"), Not(HasSubstr("@open"))));
  EXPECT_THAT(catalog.reasons.at(0).message, HasSubstr("'open' needs files"));
}

}  // namespace
}  // namespace rhizome::translator
