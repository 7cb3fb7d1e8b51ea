// The passes for barriers and shared variables.
#include "tests/translator/pass_fixture.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/passes/cooperation.hpp"
#include "translator/passes/meeting.hpp"
#include "translator/passes/shared_memory.hpp"

namespace rhizome::translator {
namespace {

using GroupPasses = PassFixture;

TEST_F(GroupPasses, BringBarriersIntoTheKernel) {
  parse(R"(
    declare void @cl.barrier()
    define void @wait() noinline { call void @cl.barrier() ret void }
    define void @plain() noinline { ret void }
    define void @kernel() { call void @wait() call void @plain() ret void })");
  markCooperativeCode(module());
  EXPECT_TRUE(function("wait").isConvergent());
  EXPECT_FALSE(function("plain").isConvergent());
  inlineCooperativeCode(function("kernel"));
  EXPECT_THAT(text("kernel"), AllOf(HasInOrder({"@cl.barrier", "@plain"}), Not(HasSubstr("@wait"))));
}

TEST_F(GroupPasses, PutOnlyEscapingVariablesInTheHeap) {
  parse(R"(
    @seen = global [4 x i32] zeroinitializer #0
    @escaping = global i64 0 #0
    declare ptr @support.groupBlock(i64)
    define void @kernel(ptr %out) {
      store i32 1, ptr getelementptr (i32, ptr @seen, i64 2)
      store ptr @escaping, ptr %out
      ret void
    }
    attributes #0 = { "rhizome-shared" })");
  const SharedSizes sizes = placeSharedVariables(function("kernel"));
  EXPECT_EQ(sizes.localBytes, 16U);
  EXPECT_EQ(sizes.blockBytes, 256U);
  EXPECT_THAT(text("kernel"), AllOf(HasInOrder({"@support.groupBlock(i64 256)", "ptr addrspace(3) @seen"}),
                                    Not(HasSubstr("@escaping"))));
}

TEST_F(GroupPasses, SendEveryReturnThroughOneBarrier) {
  parse(R"(
    declare void @cl.barrier()
    declare i1 @support.isFirstInGroup()
    declare void @support.recordFault(i32, i32, i64, i64, i64)
    define void @kernel(ptr %data) {
      %kept = load i32, ptr %data
      call void @cl.barrier()
      %failed = icmp eq i32 %kept, 0
      br i1 %failed, label %early, label %rest
    early:
      ret void
    rest:
      call void @cl.barrier()
      call void @cl.barrier()
      store i32 %kept, ptr %data
      ret void
    })");
  meetAtOneBarrier(function("kernel"), faults);
  EXPECT_THAT(text("kernel"), AllOf(HasInOrder({"switch i32 %resumeAt", "@leaving"}), Not(HasSubstr("= alloca"))));
  EXPECT_EQ(callsOf(&function("cl.barrier")).size(), 2U);  // The other follows the clearing of the flags.
  EXPECT_EQ(instructionsIn<llvm::ReturnInst>(function("kernel")).size(), 1U);
}

}  // namespace
}  // namespace rhizome::translator
