// What items wait for lies inside the loop in which they wait, or items in lockstep would never see it.
#include "translator/transforms/barriers/spin_loops.hpp"
#include "tests/translator/pass_fixture.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/transforms/faults/fault_returns.hpp"
#include "translator/transforms/prepare/device_library.hpp"

namespace rhizome::translator {
namespace {

class SpinLoops : public PassFixture {
 protected:
  /// How many loops lie around each call of `callee` in `f`.
  std::vector<unsigned> depthsOf(llvm::StringRef callee) {
    text("f");
    const llvm::LoopInfo loops{llvm::DominatorTree(function("f"))};
    std::vector<unsigned> depths;
    for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(function("f")))
      if (calleeName(*call) == callee) depths.push_back(loops.getLoopDepth(call->getParent()));
    llvm::sort(depths);
    return depths;
  }
};

TEST_F(SpinLoops, HoldAStaticsInitializerAndItsFailures) {
  parse(R"(
    @guard = global i64 0
    declare i32 @__cxa_guard_acquire(ptr)
    declare void @__cxa_guard_release(ptr)
    declare void @__cxa_guard_abort(ptr)
    declare i32 @__gxx_personality_v0(...)
    declare void @initialize()
    declare void @use()
    define void @f() personality ptr @__gxx_personality_v0 {
      %state = load atomic i8, ptr @guard acquire, align 8
      %isNew = icmp eq i8 %state, 0
      br i1 %isNew, label %check, label %end
    check:
      %won = call i32 @__cxa_guard_acquire(ptr @guard)
      %hasWon = icmp ne i32 %won, 0
      br i1 %hasWon, label %start, label %end
    start:
      invoke void @initialize() to label %finish unwind label %abort
    finish:
      call void @__cxa_guard_release(ptr @guard)
      br label %end
    abort:
      %exception = landingpad { ptr, i32 } cleanup
      call void @__cxa_guard_abort(ptr @guard)
      resume { ptr, i32 } %exception
    end:
      call void @use()
      ret void
    })");
  linkDeviceLibrary(module());
  shapeSpinLoops(module());
  runLlvmPasses(function("f"), "sroa,instcombine,jump-threading,simplifycfg");
  for (const char* inside : {"rhizome.tryGuard", "initialize", "__cxa_guard_release", "__cxa_guard_abort"})
    EXPECT_THAT(depthsOf(inside), ElementsAre(1)) << inside;
  EXPECT_THAT(depthsOf("use"), ElementsAre(0));
}

TEST_F(SpinLoops, HoldTheFaultsOfEachEnclosingLockAndNoOthers) {
  parse(R"(
    declare void @rhizome.fault(i32, i32, i64, i64, i64) noreturn
    declare void @support.recordFault(i32, i32, i64, i64, i64)
    declare i1 @test()
    define void @f() {
      br label %outer
    outer:
      %first = load atomic i32, ptr inttoptr (i64 256 to ptr) monotonic, align 4
      br label %inner
    inner:
      %second = load atomic i32, ptr inttoptr (i64 256 to ptr) monotonic, align 4
      %failsInside = call i1 @test()
      br i1 %failsInside, label %fail, label %innerLatch
    innerLatch:
      %waitsInside = call i1 @test()
      br i1 %waitsInside, label %inner, label %outerLatch
    outerLatch:
      %waits = call i1 @test()
      br i1 %waits, label %outer, label %after
    after:
      %failsAfter = call i1 @test()
      br i1 %failsAfter, label %fail, label %done
    fail:
      %reason = phi i32 [1, %inner], [2, %after]
      call void @rhizome.fault(i32 %reason, i32 0, i64 0, i64 0, i64 0)
      unreachable
    done:
      ret void
    })");
  lowerFaults(function("f"));
  runLlvmPasses(function("f"), "sroa,instcombine,jump-threading,simplifycfg");
  EXPECT_THAT(depthsOf("support.recordFault"), ElementsAre(0, 2));
  EXPECT_THAT(text("f"), AllOf(HasSubstr("recordFault(i32 1,"), HasSubstr("recordFault(i32 2,")));
}

}  // namespace
}  // namespace rhizome::translator
