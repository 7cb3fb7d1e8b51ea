// What the analyses of effects, members and uniformity say when they cannot tell.
#include "tests/translator/pass_fixture.hpp"
#include "translator/analysis/effects.hpp"
#include "translator/analysis/field_marks.hpp"
#include "translator/analysis/uniformity.hpp"

namespace rhizome::translator {
namespace {

class Conservative : public PassFixture {
 protected:
  /// In `body`, !1 is the type of a float, and !2 that of a pointer.
  llvm::Function& kernelOf(const std::string& body) {
    parse(R"(
      declare ptr @arg.self() memory(none)
      declare i64 @cl.get_global_id(i32) memory(none)
      declare void @cl.barrier()
      declare void @unseen(ptr)
      @own = thread_local global [2 x i32] zeroinitializer
      define void @kernel() {
      entry:
        %self = call ptr @arg.self()
        %id = call i64 @cl.get_global_id(i32 0))" +
          body + R"(
        ret void
      }
      !0 = !{!"root"}
      !1 = !{!3, !3, i64 0}
      !2 = !{!4, !4, i64 0}
      !3 = !{!"float", !0, i64 0}
      !4 = !{!"any pointer", !0, i64 0})");
    return function("kernel");
  }

  bool areEffectsKnown(const std::string& body) { return findEffects(kernelOf(body)).table.isKnown; }

  format::Access writeOf(const std::string& body) {
    const std::vector<format::Access> accesses = findEffects(kernelOf(body)).table.accesses;
    return accesses.at(std::ranges::find(accesses, format::Access::Kind::Write, &format::Access::kind) -
                       accesses.begin());
  }

  /// Of a barrier that depends on `%value`.
  bool isUniform(const std::string& body) {
    return areBarriersUniform(kernelOf(body + R"(
        %waits = icmp eq i32 %value, 0
        br i1 %waits, label %wait, label %end
      wait:
        call void @cl.barrier()
        br label %end
      end:)"));
  }
};

TEST_F(Conservative, BoundAnIndexOnlyByAProof) {
  const std::string write = R"(
    %element = getelementptr inbounds [4 x float], ptr %self, i64 0, i64 %id
    store float 1.0, ptr %element)";
  const auto guardedBy = [&](const std::string& length) {
    return " %fits = icmp ult i64 %id, " + length + " br i1 %fits, label %in, label %out out: unreachable in:" + write;
  };
  EXPECT_EQ(writeOf(guardedBy("4")).place.size, 16U);
  const std::string misses = " %fits = icmp ult i64 %id, 4 %misses = xor i1 %fits, true ";
  EXPECT_EQ(writeOf(misses + "br i1 %misses, label %out, label %in out: unreachable in:" + write).place.size, 16U);
  EXPECT_EQ(writeOf(misses + "%holds = xor i1 %misses, true call void @llvm.assume(i1 %holds)" + write).place.size,
            16U);
  EXPECT_FALSE(writeOf(guardedBy("9")).place.isBounded());
  EXPECT_FALSE(writeOf(write).place.isBounded());
}

TEST_F(Conservative, TakeADoubleThatIsOnlyMovedForBytes) {
  const std::string read = " %number = load double, ptr %self ";
  EXPECT_FALSE(writeOf(read + "store double %number, ptr %self").isTyped);
  EXPECT_TRUE(writeOf(read + "store double %number, ptr %self, !tbaa !1").isTyped);
  EXPECT_TRUE(writeOf(read + "%sum = fadd double %number, 1.0 store double %sum, ptr %self").isTyped);
}

TEST_F(Conservative, LoseAPointerThatIsPutTogetherFromNumbers) {
  const std::string pieces = R"(
    %local = alloca [2 x float]
    %copy = alloca ptr
    %piece = load float, ptr %self
    store float %piece, ptr %local, !tbaa !1 )";
  const std::string write = " store i8 0, ptr %pointer";
  EXPECT_FALSE(areEffectsKnown(pieces + "%pointer = load ptr, ptr %local" + write));
  EXPECT_FALSE(areEffectsKnown(pieces + "call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %local, i64 8, i1 false) " +
                               "%pointer = load ptr, ptr %copy, !tbaa !2" + write));
  EXPECT_FALSE(areEffectsKnown(" %pointer = inttoptr i64 %id to ptr" + write));
  EXPECT_TRUE(
      areEffectsKnown(pieces + "store ptr %self, ptr %local %pointer = load ptr, ptr %local, !tbaa !2" + write));
}

TEST_F(Conservative, LetAFunctionWithoutABodyWriteAnywhereInItsArgument) {
  const format::Access write = writeOf(" call void @unseen(ptr %self)");
  EXPECT_FALSE(write.place.isBounded());
  EXPECT_FALSE(write.isTyped);
}

TEST_F(Conservative, CountNoWriteAsUnreadBesideAReadThatIsLost) {
  const std::string write = " store i32 0, ptr %self";
  EXPECT_TRUE(findEffects(kernelOf(write)).accesses.at(0).isUnread);
  EXPECT_FALSE(findEffects(kernelOf(write + " %lost = inttoptr i64 %id to ptr %value = load i32, ptr %lost"))
                   .accesses.at(0)
                   .isUnread);
}

TEST_F(Conservative, KeepTheMembersThatAFunctionUsesWithoutAMark) {
  parse(R"(define void @kernel() !rhizome.uses !0 { ret void } !0 = !{!"1S:1", !"7NoTable:0"})");
  catalog.types.emplace_back().key = "1S";
  catalog.types[0].fields.resize(2);
  EXPECT_THAT(FieldMarks(module(), catalog).usedFields(), ElementsAre(format::FieldId{0, 1}));
}

TEST_F(Conservative, TakeALoadForUniformOnlyIfNoItemCanBeChangingIt) {
  const std::string load = " %value = load i32, ptr %self";
  const std::string lock = R"(
      br label %spin
    spin:
      %taken = atomicrmw xchg ptr %self, i32 1 acquire
      %isFree = icmp eq i32 %taken, 0
      br i1 %isFree, label %locked, label %spin
    locked:)";
  EXPECT_TRUE(isUniform(load));
  EXPECT_FALSE(isUniform(lock + load));
  EXPECT_TRUE(isUniform(lock + " call void @cl.barrier()" + load));
  EXPECT_FALSE(isUniform(" %value = load volatile i32, ptr %self"));
  EXPECT_FALSE(isUniform(" %value = load i32, ptr getelementptr (i8, ptr @own, i64 4)"));
}

}  // namespace
}  // namespace rhizome::translator
