// Where locals and statics end up.
#include "format/heap.hpp"
#include "tests/translator/pass_fixture.hpp"
#include "translator/transforms/memory/locals.hpp"
#include "translator/transforms/memory/statics.hpp"

namespace rhizome::translator {
namespace {

class Locals : public PassFixture {
 protected:
  std::uint64_t place(const std::string& functions) {
    parse("declare ptr @support.itemStack()\n" + functions);
    return placeLocals(function("kernel"));
  }
};

TEST_F(Locals, ALocalInPlainSightIsPrivate) {
  EXPECT_EQ(place(R"(
    define void @kernel(i1 %which, i64 %i) {
      %a = alloca [4 x i32]
      %b = alloca [4 x i32]
      %chosen = select i1 %which, ptr %a, ptr %b
      %element = getelementptr i32, ptr %chosen, i64 %i
      store i32 1, ptr %element
      ret void
    })"),
            0U);
  EXPECT_THAT(text("kernel"), HasSubstr("store i32 1, ptr addrspace(5) %element"));
}

TEST_F(Locals, ALocalThatSharesAPointerWithTheHeapGoesOnTheStack) {
  EXPECT_EQ(place(R"(
    define void @kernel(i1 %which, ptr %field) {
      %mine = alloca i32
      %chosen = select i1 %which, ptr %mine, ptr %field
      store i32 1, ptr %chosen
      ret void
    })"),
            format::stackAlignment);
  EXPECT_THAT(text("kernel"), AllOf(HasSubstr("@support.itemStack()"), Not(HasSubstr("alloca"))));
}

TEST_F(Locals, ACalleesFrameLiesAboveItsCallers) {
  EXPECT_EQ(place(R"(
    define void @callee(ptr %out) {
      %inner = alloca [8 x i64], align 8
      store ptr %inner, ptr %out
      ret void
    }
    define void @kernel() {
      %outer = alloca [4 x i64], align 8
      call void @callee(ptr %outer)
      ret void
    })"),
            96U);
  EXPECT_THAT(text("callee"), HasInOrder({"load ptr, ptr @stack", "i64 32"}));
  EXPECT_THAT(text("kernel"), HasSubstr("store ptr %stack, ptr @stack"));
}

TEST_F(Locals, AHugeArrayIsNotPrivate) {
  EXPECT_EQ(place(R"(
    define void @kernel() {
      %table = alloca [100000 x i8]
      store i8 1, ptr %table
      ret void
    })"),
            100'000U);
}

using Statics = PassFixture;

TEST_F(Statics, PointersBetweenConstantsBecomeDeviceAddresses) {
  parse(R"(
    @word = internal constant [3 x i8] c"ab\00"
    @entry = internal constant { i16, ptr } { i16 7, ptr getelementptr (i8, ptr @word, i64 1) }
    define ptr @kernel() {
      ret ptr @entry
    })");
  EXPECT_THAT(StaticLayout(catalog).place(module()), ElementsAre(0, 1));
  EXPECT_EQ(catalog.statics[0].bytes, std::string("ab\0", 3));
  const std::array<std::uint64_t, 2> expected{7, catalog.statics[0].address + 1};
  EXPECT_EQ(catalog.statics[1].bytes, std::string(reinterpret_cast<const char*>(&expected), sizeof expected));
  EXPECT_THAT(text("kernel"), HasSubstr("inttoptr (i64 " + std::to_string(catalog.statics[1].address)));
}

TEST_F(Statics, AVariableHasOneAddressInEveryKernel) {
  catalog.types.resize(1);
  catalog.types[0].key = "i";
  catalog.types[0].size = 4;
  const std::string counter = R"(
    @counter = global i32 5, !rhizome.host !0, !rhizome.type !1
    !0 = !{!"counter"}
    !1 = !{!"i"})";
  StaticLayout layout(catalog);
  parse(counter);
  EXPECT_THAT(layout.place(module()), ElementsAre(0));
  parse("@other = internal constant i8 1\n" + counter);
  EXPECT_THAT(layout.place(module()), ElementsAre(0, 1));
  EXPECT_EQ(catalog.statics[0].type, 0U);
  EXPECT_THAT(catalog.symbols, ElementsAre("counter"));
}

}  // namespace
}  // namespace rhizome::translator
