// From C++ to OpenCL C and through a driver's optimiser, a lock's holder does nothing outside the loop in which the
// others wait. Where items run in lockstep they would never see it.
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include "tests/driver/workspace.hpp"
#include "translator/analysis/reachability.hpp"

namespace rhizome::translator {
namespace {

class Lockstep : public Workspace {
 protected:
  /// An atomic exchange with 0 releases a lock. One with 1 takes a guard, ends an initializer, or records a fault.
  void expectExchangesInLoops(std::initializer_list<std::uint64_t> values, const std::string& body) const {
    write("k.cpp", rootsHeader + R"(
      #include <rhizome/monitor.hpp>
      struct RHIZOME_KERNEL K {
        rhizome::Monitor monitor;
        int values[4], index;
        [[gnu::noinline]] int risky() { return values[index]; }
        void gpuMethod() { )" +
                       body + R"( }
      };)");
    outputOf("rhizome-translate k.cpp -o k.cl; sed -i 's/__attribute__((noinline))//' k.cl; " CLANG
             " -x cl -cl-std=CL1.2 --target=spir64 -O2 -mllvm -inline-threshold=100000 -S -emit-llvm k.cl -o k.ll");
    llvm::LLVMContext context;
    llvm::SMDiagnostic error;
    const std::unique_ptr<llvm::Module> module = llvm::parseIRFile(path("k.ll"), error, context);
    ASSERT_TRUE(module) << error.getMessage().str();
    llvm::Function& kernel = *module->getFunction("K");
    const llvm::LoopInfo loops{llvm::DominatorTree(kernel)};
    for (const std::uint64_t value : values) {
      std::vector<unsigned> depths;
      for (const llvm::CallBase* call : instructionsIn<llvm::CallBase>(kernel))
        if (calleeName(*call).contains("atomic_xchg") &&
            llvm::PatternMatch::match(call->getArgOperand(1), llvm::PatternMatch::m_SpecificInt(value)))
          depths.push_back(loops.getLoopDepth(call->getParent()));
      EXPECT_THAT(depths, ::testing::AllOf(::testing::Not(::testing::IsEmpty()), ::testing::Each(1))) << value;
    }
  }
};

TEST_F(Lockstep, AStaticIsInitializedWhileTheOthersWait) {
  expectExchangesInLoops({0, 1}, "static const int first = risky() / index; values[0] = first;");
}

TEST_F(Lockstep, AFaultInAMonitorIsRecordedWhileTheOthersWait) {
  expectExchangesInLoops({0, 1}, "rhizome::synchronized(monitor, [&] { values[index + 1] = risky(); });");
}

TEST_F(Lockstep, AnExceptionLeavesAMonitorWhileTheOthersWait) {
  expectExchangesInLoops({0}, "try { rhizome::synchronized(monitor, [&] { if (risky()) throw 1; }); } catch (int) {}");
}

}  // namespace
}  // namespace rhizome::translator
