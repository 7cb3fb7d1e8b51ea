// Function addresses, vtables and the marks on members' addresses.
#include "tests/translator/pass_fixture.hpp"
#include "translator/analysis/field_marks.hpp"
#include "translator/analysis/vtables.hpp"
#include "translator/transforms/prepare/function_ids.hpp"

namespace rhizome::translator {
namespace {

using Addresses = PassFixture;

TEST_F(Addresses, FunctionsBecomeIdsButCallsStay) {
  parse(R"(
    @_ZTV1A = constant [1 x ptr] [ptr @method]
    declare !rhizome.host !0 void @pointee()
    declare !rhizome.host !1 void @method()
    define ptr @kernel() {
      call void @pointee()
      ret ptr @pointee
    }
    !0 = !{!"pointee"}
    !1 = !{!"method"})");
  numberFunctions(module(), catalog);
  EXPECT_THAT(text("kernel"), HasInOrder({"call void @pointee()", "ret ptr inttoptr (i64 2 to ptr)"}));
  EXPECT_TRUE(function("method").use_empty());
  EXPECT_THAT(catalog.symbols, ElementsAre("pointee"));
  EXPECT_EQ(catalog.functions.at(0).id, 2U);
}

TEST_F(Addresses, OnlyDefinedVtablesThatTheHostHasAreSent) {
  parse(R"(
    @_ZTV1A = constant [1 x ptr] zeroinitializer, !rhizome.host !0
    @_ZTV1B = external constant [1 x ptr], !rhizome.host !0
    @_ZTV1C = internal constant [1 x ptr] zeroinitializer
    !0 = !{!"symbol"})");
  EXPECT_THAT(hostVtables(module()), ElementsAre(module().getNamedValue("_ZTV1A")));
}

TEST_F(Addresses, MarksAreReadAndThenErased) {
  catalog.types.resize(1);
  catalog.types[0].key = "1K";
  catalog.types[0].fields.resize(3);
  parse(R"(
    @mark = private constant [19 x i8] c"rhizome.field:1K:2\00"
    define ptr @kernel(ptr %member) !rhizome.uses !0 {
      %marked = call ptr @llvm.ptr.annotation.p0.p0(ptr %member, ptr @mark, ptr null, i32 0, ptr null)
      ret ptr %marked
    }
    !0 = !{!"1K:0", !"7Unknown:0"})");
  EXPECT_THAT(FieldMarks(module(), catalog).usedFields(), ElementsAre(format::FieldId{0, 0}, format::FieldId{0, 2}));
  eraseFieldMarks(module());
  EXPECT_THAT(text("kernel"), AllOf(HasSubstr("ret ptr %member"), Not(HasSubstr("annotation"))));
}

}  // namespace
}  // namespace rhizome::translator
