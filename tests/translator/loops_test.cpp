// The passes that rewrite loops in the faster versions. LLVM's interpreter runs each loop before and after.
#include <llvm/ExecutionEngine/ExecutionEngine.h>
#include <llvm/ExecutionEngine/GenericValue.h>
#include <llvm/ExecutionEngine/Interpreter.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "tests/translator/pass_fixture.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/transforms/specialize/check_hoisting.hpp"
#include "translator/transforms/specialize/counted_loops.hpp"

namespace rhizome::translator::loops {

/// `@walk(%data, %first, %count, %size)` on the host. A fault returns -1 less the turn in which it happened.
class Walk {
 public:
  explicit Walk(const llvm::Module& original) {
    std::unique_ptr<llvm::Module> module = llvm::CloneModule(original);
    walk_ = module->getFunction("walk");
    for (llvm::CallBase* fault : callsOf(module->getFunction(faultName))) {
      llvm::IRBuilder<> builder(fault);
      llvm::ReplaceInstWithInst(
          fault->getParent()->getTerminator(),
          llvm::ReturnInst::Create(module->getContext(), builder.CreateNot(fault->getArgOperand(0))));
      fault->eraseFromParent();
    }
    // The interpreter lacks these intrinsics.
    for (llvm::MinMaxIntrinsic* choice : instructionsIn<llvm::MinMaxIntrinsic>(*walk_)) {
      llvm::Value* isLeft =
          llvm::IRBuilder<>(choice).CreateICmp(choice->getPredicate(), choice->getLHS(), choice->getRHS());
      llvm::ReplaceInstWithInst(choice, llvm::SelectInst::Create(isLeft, choice->getLHS(), choice->getRHS()));
    }
    // The host has nothing in the device's null zone.
    for (llvm::SelectInst* steering : instructionsIn<llvm::SelectInst>(*walk_))
      if (steering->getType()->isPointerTy() && llvm::isa<llvm::ConstantExpr>(steering->getTrueValue()))
        steering->setTrueValue(walk_->getArg(0));
    engine_.reset(llvm::EngineBuilder(std::move(module)).setEngineKind(llvm::EngineKind::Interpreter).create());
  }

  /// What it returns, and then its data. A load at the huge index would crash.
  std::vector<std::int64_t> operator()(std::int64_t first, std::int64_t count, std::int64_t size) {
    std::vector<std::int64_t> data{1, 0, 3, 2, 5, std::int64_t{1} << 44, 1, 0};
    std::vector<llvm::GenericValue> arguments{llvm::PTOGV(data.data())};
    for (const std::int64_t number : {first, count, size}) arguments.emplace_back().IntVal = llvm::APInt(64, number);
    const std::int64_t result = engine_->runFunction(walk_, arguments).IntVal.getSExtValue();
    data.insert(data.begin(), result);
    return data;
  }

 private:
  llvm::Function* walk_;
  std::unique_ptr<llvm::ExecutionEngine> engine_;
};

class LoopFixture : public PassFixture {
 protected:
  /// Applies `pass`, and expects the same behaviour for every stretch of the data and every size.
  std::string rewrite(void (*pass)(llvm::Function&), const std::string& body) {
    parse(R"(
      declare void @rhizome.fault(i64)
      declare void @cl.barrier() convergent
      define i64 @walk(ptr %data, i64 %first, i64 %count, i64 %size) mustprogress {
      entry:
      )" + body +
          "}");
    Walk before(module());
    pass(function("walk"));
    const std::string code = text("walk");
    if (!function("cl.barrier").use_empty()) return code;
    Walk after(module());
    for (std::int64_t first = 0; first < 8; ++first)
      for (std::int64_t count = 1; first + count <= 8; ++count)
        for (std::int64_t size = 0; size <= 8; ++size)
          EXPECT_EQ(after(first, count, size), before(first, count, size)) << first << ' ' << count << ' ' << size;
    return code;
  }
};

class LoopChecks : public LoopFixture {
 protected:
  /// Sums `data[%index]`, with a check, while `%k` runs from `%first` and `%stays` holds. `%datum` is `data[%k]`.
  std::string lift(const std::string& index, const std::string& more = "",
                   const std::string& stays = "icmp ne i64 %next, %end", const std::string& test = "ult") {
    return rewrite(hoistChecks, llvm::formatv(R"(
        %end = add i64 %first, %count
        br label %head
      head:
        %k = phi i64 [%first, %entry], [%next, %body]
        %sum = phi i64 [0, %entry], [%total, %body]
        %last = phi i64 [0, %entry], [%element, %body]
        %place = getelementptr i64, ptr %data, i64 %k
        %datum = load i64, ptr %place
        %index = {0}
        %ok = icmp {3} i64 %index, %size
        br i1 %ok, label %body, label %fail
      body:
        %at = getelementptr i64, ptr %data, i64 %index
        %element = load i64, ptr %at
        %total = add i64 %sum, %element
        {1}
        %next = add i64 %k, 1
        %stays = {2}
        br i1 %stays, label %head, label %done
      fail:
        call void @rhizome.fault(i64 %k)
        unreachable
      done:
        ret i64 %total)",
                                              index, more, stays, test));
  }

  /// Of the conditional branches to a fault.
  std::size_t checkCount() {
    return llvm::count_if(instructionsIn<llvm::BranchInst>(function("walk")), [](const llvm::BranchInst* branch) {
      return branch->isConditional() && branch->getSuccessor(1)->getName().starts_with("fail");
    });
  }

  static constexpr const char* byCounter = "add i64 %k, 0";
  static constexpr const char* byData = "add i64 %datum, 0";
  static constexpr const char* store = "store i64 %total, ptr %place";
};

TEST_F(LoopChecks, MakeACheckOfTheCounterOnceBeforeTheLoop) {
  for (const char* more : {"", store}) {
    EXPECT_THAT(lift(byCounter, more), AllOf(HasSubstr("br i1 %isSafe"), HasSubstr(hoistedCheckMetadata.str())));
    EXPECT_EQ(checkCount(), 1U);
  }
}

TEST_F(LoopChecks, LiftACheckOfAnIndexThatFalls) {
  EXPECT_THAT(lift("sub i64 7, %k", "", "icmp ne i64 %next, %end", "ne"), HasSubstr(hoistedCheckMetadata.str()));
}

TEST_F(LoopChecks, DeferACheckOfDataAndStillReportTheFirstFailure) {
  EXPECT_THAT(lift(byData), AllOf(HasSubstr(deferredCheckMetadata.str()), HasSubstr("inttoptr (i64 64 to ptr)")));
  EXPECT_EQ(checkCount(), 1U);
}

TEST_F(LoopChecks, DeferNothingInALoopThatDoesMoreThanRead) {
  for (const char* more : {store, "%volatile = load volatile i64, ptr %data", "%quotient = udiv i64 %total, %count"})
    EXPECT_THAT(lift(byData, more), Not(HasSubstr("isSafe"))) << more;
}

TEST_F(LoopChecks, DeferNothingIfAnAddressComesFromAnEarlierTurn) {
  EXPECT_THAT(lift("add i64 %last, 0"), Not(HasSubstr("isSafe")));
}

TEST_F(LoopChecks, DeferNoCheckThatLaterTurnsWouldPass) {
  const std::string code = rewrite(hoistChecks, R"(
      br label %head
    head:
      %k = phi i64 [0, %entry], [%next, %body]
      %limit = load i64, ptr %data
      %ok = icmp ne i64 %k, %limit
      br i1 %ok, label %body, label %fail
    body:
      %next = add i64 %k, 1
      %stays = icmp ne i64 %next, %count
      br i1 %stays, label %head, label %done
    fail:
      call void @rhizome.fault(i64 %k)
      unreachable
    done:
      ret i64 %k)");
  EXPECT_THAT(code, Not(HasSubstr("isSafe")));
}

TEST_F(LoopChecks, LeaveALoopOfUnknownLength) {
  EXPECT_THAT(lift(byCounter, "", "icmp ne i64 %element, 0"), Not(HasSubstr("isSafe")));
}

TEST_F(LoopChecks, CopyNeitherABarrierNorALargeLoop) {
  EXPECT_THAT(lift(byCounter, "call void @cl.barrier()"), Not(HasSubstr("isSafe")));
  std::string stores;
  for (int count = 0; count < 300; ++count) stores += std::string(store) + '\n';
  EXPECT_THAT(lift(byCounter, stores), Not(HasSubstr("isSafe")));
}

class CountedLoops : public LoopFixture {
 protected:
  /// Sums `%count` elements from `%begin`, in a loop that ends with `latch`.
  std::string count(const std::string& latch) {
    return rewrite(countPointerLoops, llvm::formatv(R"(
        %begin = getelementptr i64, ptr %data, i64 %first
        %end = getelementptr inbounds i64, ptr %begin, i64 %count
        br label %head
      head:
        %at = phi ptr [%begin, %entry], [%next, %latch]
        %sum = phi i64 [0, %entry], [%total, %latch]
        %element = load i64, ptr %at
        %total = add i64 %sum, %element
        %next = getelementptr inbounds i64, ptr %at, i64 1
        {0}
      done:
        ret i64 %total)",
                                                    latch));
  }

  static constexpr const char* untilEnd = "%isEnd = icmp eq ptr %next, %end br i1 %isEnd, label %done, label %head";
};

TEST_F(CountedLoops, CountTheTurnsWhicheverWayTheTestIsPut) {
  EXPECT_THAT(count(std::string("br label %latch latch: ") + untilEnd), HasSubstr("tripsLeft"));
  EXPECT_THAT(count("br label %latch latch: %stays = icmp ne ptr %next, %end br i1 %stays, label %head, label %done"),
              HasSubstr("tripsLeft"));
}

TEST_F(CountedLoops, LeaveALoopWithASecondExit) {
  EXPECT_THAT(
      count(std::string("%found = icmp eq i64 %element, 0 br i1 %found, label %done, label %latch latch: ") + untilEnd),
      Not(HasSubstr("tripsLeft")));
}

TEST_F(CountedLoops, LeaveALoopWhoseEndMoves) {
  EXPECT_THAT(count(R"(
      br label %latch
    latch:
      %found = icmp eq i64 %element, 0
      %limit = select i1 %found, ptr %next, ptr %end
      %isEnd = icmp eq ptr %next, %limit
      br i1 %isEnd, label %done, label %head)"),
              Not(HasSubstr("tripsLeft")));
}

TEST_F(CountedLoops, DoNotTurnTheAddressOfALocalIntoANumber) {
  const std::string code = rewrite(countPointerLoops, R"(
      %local = alloca [8 x i64]
      %isShort = icmp ult i64 %count, 4
      %middle = getelementptr inbounds i64, ptr %local, i64 4
      %last = getelementptr inbounds i64, ptr %local, i64 8
      %end = select i1 %isShort, ptr %middle, ptr %last
      br label %head
    head:
      %at = phi ptr [%local, %entry], [%next, %head]
      store i64 %first, ptr %at
      %next = getelementptr inbounds i64, ptr %at, i64 1
      %isEnd = icmp eq ptr %next, %end
      br i1 %isEnd, label %done, label %head
    done:
      %result = load i64, ptr %local
      ret i64 %result)");
  EXPECT_THAT(code, Not(HasSubstr("ptrtoint")));
}

}  // namespace rhizome::translator::loops
