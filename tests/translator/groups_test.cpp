// The passes for barriers, shared variables and atomics.
#include "tests/translator/pass_fixture.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/transforms/barriers/atomic_marks.hpp"
#include "translator/transforms/barriers/convergence.hpp"
#include "translator/transforms/barriers/divergent_exit.hpp"
#include "translator/transforms/barriers/shared_memory.hpp"

namespace rhizome::translator {
namespace {

using GroupPasses = PassFixture;

TEST_F(GroupPasses, BringBarriersIntoTheKernel) {
  parse(R"(
    declare void @cl.barrier()
    define void @wait() noinline { call void @cl.barrier() ret void }
    define void @plain() noinline { ret void }
    define void @kernel() { call void @wait() call void @plain() ret void })");
  markConvergent(module());
  EXPECT_TRUE(function("wait").isConvergent());
  EXPECT_FALSE(function("plain").isConvergent());
  inlineGroupCode(function("kernel"));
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

TEST_F(GroupPasses, MarkEachAtomicThatAnotherPartMayUse) {
  parse(R"(
    @inGroup = global i32 0 #0
    declare void @support.markAtomic(i64, i32)
    define i32 @shared(ptr %p) {
      atomicrmw add ptr %p, i32 1 monotonic
      atomicrmw fadd ptr %p, double 1.0 monotonic
      load atomic i8, ptr %p monotonic, align 1
      %ticket = atomicrmw add ptr %p, i32 1 monotonic
      ret i32 %ticket
    }
    define void @own(ptr %p) {
      atomicrmw add ptr @inGroup, i32 1 monotonic
      store i32 1, ptr %p
      ret void
    }
    attributes #0 = { "rhizome-shared" })");
  markAtomics(module());
  // 0x42, 0x84, 0x11 and 0x48: the size, and then the kind.
  EXPECT_THAT(text("shared"), HasInOrder({"i32 66)", "i32 132)", "i32 17)", "i32 72)"}));
  EXPECT_THAT(text("own"), Not(HasSubstr("markAtomic")));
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
  lowerDivergentExits(function("kernel"), faults);
  EXPECT_THAT(text("kernel"), AllOf(HasInOrder({"switch i32 %resumeAt", "@exitFlags"}), Not(HasSubstr("= alloca"))));
  EXPECT_EQ(callsOf(&function("cl.barrier")).size(), 2U);  // The other follows the clearing of the flags.
  EXPECT_EQ(instructionsIn<llvm::ReturnInst>(function("kernel")).size(), 1U);
}

}  // namespace
}  // namespace rhizome::translator
