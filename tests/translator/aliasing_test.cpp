// What the version without overlap tells LLVM, judged by what LLVM then makes of the kernel.
#include "tests/translator/pass_fixture.hpp"
#include "translator/analysis/fills.hpp"
#include "translator/transforms/specialize/no_overlap.hpp"

namespace rhizome::translator::aliasing {

class NoOverlap : public PassFixture {
 protected:
  /// The kernel's object starts with the pointers `%first` and `%second`, and has a number at `%field`. The elements
  /// `%firstAt` and `%secondAt` are the item's own.
  std::string assume(const std::string& body) {
    catalog.types.resize(1);
    parse(R"(
      declare ptr @arg.self() memory(none)
      declare i64 @cl.get_global_id(i32) memory(none)
      declare void @use(i32) memory(inaccessiblemem: write)
      define void @kernel() {
        %self = call ptr @arg.self()
        %id = call i64 @cl.get_global_id(i32 0)
        %first = load ptr, ptr %self
        %secondField = getelementptr i8, ptr %self, i64 8
        %second = load ptr, ptr %secondField
        %field = getelementptr i8, ptr %self, i64 16
        %firstAt = getelementptr i32, ptr %first, i64 %id
        %secondAt = getelementptr i32, ptr %second, i64 %id
        )" +
          body + R"(
        ret void
      })");
    effects = findEffects(function("kernel"));
    assumeNoOverlap(function("kernel"), effects, catalog, 0);
    return text("kernel");
  }

  /// The line of `code` that holds `part`.
  static std::string lineOf(llvm::StringRef code, llvm::StringRef part) {
    for (const llvm::StringRef line : llvm::split(code, '\n'))
      if (line.contains(part)) return line.str();
    throw std::invalid_argument("no line has " + part.str() + " in " + code.str());
  }

  KernelEffects effects;
};

TEST_F(NoOverlap, TurnsFieldsThatAreOnlyReadIntoArguments) {
  const std::string code = assume("%number = load i32, ptr %field store i32 %number, ptr %firstAt");
  EXPECT_THAT(code, AllOf(HasSubstr("call i32 @arg.input."), Not(HasSubstr("load"))));
  EXPECT_THAT(effects.table.inputs, AllOf(Contains(format::Place{0, 0, 8}), Contains(format::Place{0, 16, 4})));
}

TEST_F(NoOverlap, LeavesAFieldInMemoryIfAnyByteOfItIsWritten) {
  const std::string code = assume(R"(
    %number = load i32, ptr %field
    %lastByte = getelementptr i8, ptr %field, i64 3
    store i8 1, ptr %lastByte
    store i32 %number, ptr %firstAt)");
  EXPECT_THAT(lineOf(code, "%number = load"), Not(HasSubstr("invariant")));
  EXPECT_THAT(effects.table.inputs, Not(Contains(format::Place{0, 16, 4})));
}

TEST_F(NoOverlap, LeavesAtomicAndVolatileReadsAlone) {
  const std::string code = assume(R"(
    %atomic = load atomic i32, ptr %field monotonic, align 4
    %volatile = load volatile i32, ptr %field
    store i32 %atomic, ptr %firstAt)");
  EXPECT_THAT(lineOf(code, "load atomic"), Not(HasSubstr("!")));
  EXPECT_THAT(lineOf(code, "load volatile"), Not(HasSubstr("invariant")));
}

TEST_F(NoOverlap, PassesNoMoreArgumentsThanEveryDeviceTakes) {
  std::string body;
  for (int index = 0; index < 100; ++index)
    body += llvm::formatv(
        "%at{0} = getelementptr i32, ptr %field, i64 {0} %number{0} = load i32, ptr %at{0} "
        "call void @use(i32 %number{0})\n",
        index);
  const std::string code = assume(body);
  EXPECT_EQ(effects.table.inputs.size(), 96U);
  EXPECT_THAT(lineOf(code, "%number99 = load"), HasSubstr("invariant"));
}

TEST_F(NoOverlap, MarksArraysThatAreOnlyReadOrOnlyWritten) {
  const std::string code = assume("%element = load i32, ptr %firstAt store i32 %element, ptr %secondAt");
  EXPECT_THAT(lineOf(code, "%element = load"), HasSubstr("!invariant.load"));
  EXPECT_THAT(lineOf(code, "store"), HasSubstr(unreadMetadata.str()));
}

TEST_F(NoOverlap, MarksNeitherOnAnArrayThatIsBoth) {
  const std::string code = assume("%element = load i32, ptr %first store i32 %element, ptr %firstAt");
  EXPECT_THAT(code,
              AllOf(HasSubstr("%element = load"), Not(HasSubstr("invariant")), Not(HasSubstr(unreadMetadata.str()))));
}

std::string readAfterStoreTo(const std::string& pointer) {
  return "\nstore i32 7, ptr %firstAt store i32 8, ptr " + pointer +
         " %again = load i32, ptr %firstAt call void @use(i32 %again)";
}

TEST_F(NoOverlap, LetsAValueOutliveAStoreToAnotherArray) {
  EXPECT_THAT(assume(readAfterStoreTo("%secondAt")), HasSubstr("@use(i32 7)"));
}

TEST_F(NoOverlap, ReadsAgainAfterAStoreThatMayBeToTheSameArray) {
  EXPECT_THAT(assume(readAfterStoreTo("%first")), HasSubstr("@use(i32 %again)"));
  EXPECT_THAT(assume("%isOdd = trunc i64 %id to i1 %either = select i1 %isOdd, ptr %first, ptr %second" +
                     readAfterStoreTo("%either")),
              HasSubstr("@use(i32 %again)"));
}

TEST_F(NoOverlap, LetsAnUntracedReadSeeEveryStore) {
  const std::string code = assume(R"(
    %untraced = inttoptr i64 %id to ptr
    %before = load i32, ptr %untraced
    store i32 %before, ptr %firstAt
    %after = load i32, ptr %untraced
    call void @use(i32 %after))");
  EXPECT_THAT(lineOf(code, "%after = load"), Not(HasSubstr("!")));
  EXPECT_THAT(code, Not(HasSubstr(unreadMetadata.str())));
}

TEST_F(NoOverlap, AssumesNothingAfterAnUntracedWrite) {
  const std::string code = assume("%untraced = inttoptr i64 %id to ptr" + readAfterStoreTo("%untraced"));
  EXPECT_FALSE(effects.table.isKnown);
  EXPECT_THAT(code, AllOf(HasSubstr("@use(i32 %again)"), Not(HasSubstr("!")), Not(HasSubstr("arg.input"))));
}

}  // namespace rhizome::translator::aliasing
