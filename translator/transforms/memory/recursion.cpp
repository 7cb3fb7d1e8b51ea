// The functions of a cycle are merged into one. A call saves what it will need, sets the parameters, and jumps to the
// callee's entry. A return sets the result, and jumps to what follows the call that was saved last.
#include "translator/transforms/memory/recursion.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "translator/analysis/liveness.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/support/rewriting.hpp"
#include "translator/transforms/memory/dynamic_stack.hpp"
#include "translator/transforms/memory/recomputation.hpp"
#include "translator/transforms/memory/registers.hpp"
#include "translator/transforms/memory/saved_values.hpp"
#include "translator/transforms/memory/single_loop.hpp"
#include "translator/transforms/memory/tail_calls.hpp"

namespace rhizome::translator {
namespace {

/// After so many, tail calls are saved like any other, so that endless recursion still fills the stack.
constexpr std::uint32_t mostTailCalls = 1 << 20;

llvm::SmallVector<llvm::CallBase*> callsInto(llvm::ArrayRef<llvm::Function*> cycle, llvm::Function& caller) {
  llvm::SmallVector<llvm::CallBase*> calls = instructionsIn<llvm::CallBase>(caller);
  llvm::erase_if(calls, [&](llvm::CallBase* call) { return !llvm::is_contained(cycle, call->getCalledFunction()); });
  return calls;
}

/// Whether `loop` goes on from one of its function's parameters for as long as the data say, as in a search down a
/// tree.
bool isLikeTailRecursion(const llvm::Loop& loop, const llvm::Function& function, llvm::ScalarEvolution& evolution) {
  // Spin loops have atomics, and must keep their shape.
  const auto hasAtomics = [](llvm::BasicBlock* block) {
    return llvm::any_of(*block, std::mem_fn(&llvm::Instruction::isAtomic));
  };
  if (llvm::any_of(loop.blocks(), hasAtomics) ||
      !llvm::isa<llvm::SCEVCouldNotCompute>(evolution.getSymbolicMaxBackedgeTakenCount(&loop)))
    return false;
  llvm::SetVector<const llvm::Value*> sources;
  for (const llvm::PHINode& phi : loop.getHeader()->phis()) sources.insert(&phi);
  for (std::size_t next = 0; next < sources.size(); ++next)
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(sources[next]))
      sources.insert(phi->value_op_begin(), phi->value_op_end());
  return llvm::any_of(function.args(), [&](const llvm::Argument& parameter) { return sources.contains(&parameter); });
}

/// The headers of the loops that are part of the recursion: those that a resumption would enter in the middle, and
/// those that LLVM may have made of tail calls.
llvm::SmallVector<llvm::BasicBlock*> recursiveLoops(llvm::Function& function, llvm::ArrayRef<llvm::CallBase*> calls) {
  llvm::SmallVector<llvm::BasicBlock*> headers;
  withAnalyses([&](llvm::FunctionAnalysisManager& analyses) {
    llvm::ScalarEvolution& evolution = analyses.getResult<llvm::ScalarEvolutionAnalysis>(function);
    for (const llvm::Loop* loop : analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder())
      if (llvm::any_of(calls, [&](const llvm::CallBase* call) { return loop->contains(call); }) ||
          isLikeTailRecursion(*loop, function, evolution))
        headers.push_back(loop->getHeader());
  });
  return headers;
}

class CycleMerger {
 public:
  explicit CycleMerger(llvm::ArrayRef<llvm::Function*> cycle)
      : cycle_(cycle),
        module_(*cycle.front()->getParent()),
        builder_(module_.getContext()),
        invariants_(invariantParameters(cycle)) {}

  void run(StackOrder order, FaultSites& faults) {
    declareMerged();
    llvm::BasicBlock* finished = buildStartAndEnd();
    for (llvm::Function* function : cycle_) absorb(*function);
    // The variables that follow are needed everywhere, and so stay out of the registers that the loop shares.
    llvm::SmallVector<llvm::AllocaInst*> variables = instructionsIn<llvm::AllocaInst>(*merged_);
    llvm::erase(variables, tailCallsLeft_);
    saveAndResume(unfinished_, *returned_, *finished, order, faults);
    for (llvm::CallBase* call : calls_) lowerCall(*call);
    for (llvm::Function* function : cycle_) forward(*function);
    llvm::DominatorTree dominators(*merged_);
    llvm::PromoteMemToReg(variables, dominators);
    runLlvmPasses(*merged_, "dce");

    llvm::SetVector<llvm::BasicBlock*> heads;
    for (llvm::BasicBlock* entry : llvm::make_second_range(entries_)) heads.insert(entry);
    heads.insert(loopHeaders_.begin(), loopHeaders_.end());
    heads.insert(returned_->getUniquePredecessor() ? returned_->getUniquePredecessor() : returned_);
    joinIntoSingleLoop(heads.takeVector());
  }

 private:
  llvm::ConstantInt* numberOf(const llvm::Function& function) {
    return builder_.getInt32(llvm::find(cycle_, &function) - cycle_.begin());
  }

  /// The parameters of `function` that are not invariant, each with its register.
  llvm::SmallVector<std::pair<llvm::Argument*, unsigned>> parametersOf(llvm::Function& function) {
    llvm::SmallVector<std::pair<llvm::Argument*, unsigned>> changing;
    llvm::SmallVector<llvm::Type*> types;
    for (llvm::Argument& parameter : function.args()) {
      if (llvm::any_of(invariants_, [&](const auto& set) { return llvm::is_contained(set, &parameter); })) continue;
      changing.emplace_back(&parameter, 0);
      types.push_back(parameter.getType());
    }
    for (const auto& [parameter, index] : llvm::zip(changing, parameters_.assign(types))) parameter.second = index;
    return changing;
  }

  llvm::Value* read(llvm::AllocaInst* variable) { return builder_.CreateLoad(variable->getAllocatedType(), variable); }

  llvm::BasicBlock* newBlock() { return llvm::BasicBlock::Create(module_.getContext(), "", merged_); }

  /// It takes the registers, the invariant parameters, and the number of the function to start with.
  void declareMerged() {
    for (llvm::Function* function : cycle_) {
      parametersOf(*function);
      if (!function->getReturnType()->isVoidTy()) results_.assign(function->getReturnType());
    }
    llvm::SmallVector<llvm::Type*> parameters(parameters_.types);
    for (const auto& set : invariants_) parameters.push_back(set.front()->getType());
    parameters.push_back(builder_.getInt32Ty());
    llvm::Type* result =
        results_.types.empty() ? builder_.getVoidTy() : llvm::StructType::get(module_.getContext(), results_.types);
    merged_ = llvm::Function::Create(llvm::FunctionType::get(result, parameters, false),
                                     llvm::GlobalValue::InternalLinkage, "recursion", module_);
    for (const auto& [set, merged] :
         llvm::zip(invariants_, llvm::drop_begin(merged_->args(), parameters_.types.size()))) {
      merged.setName(set.front()->getName());
      for (llvm::Argument* parameter : set) parameter->replaceAllUsesWith(&merged);
    }
  }

  /// Returns the block that follows the outermost call.
  llvm::BasicBlock* buildStartAndEnd() {
    for (llvm::Function* function : cycle_) entries_[function] = &function->getEntryBlock();
    builder_.SetInsertPoint(newBlock());
    llvm::SwitchInst* start = builder_.CreateSwitch(merged_->getArg(merged_->arg_size() - 1), entries_.front().second);
    for (const auto& [function, entry] : llvm::drop_begin(entries_)) start->addCase(numberOf(*function), entry);
    builder_.SetInsertPoint(start);
    parameters_.declare(*merged_, "parameter");
    results_.declare(*merged_, "result");
    for (const auto& [given, variable] : llvm::zip(merged_->args(), parameters_.variables))
      builder_.CreateStore(&given, variable);
    tailCallsLeft_ = builder_.CreateAlloca(builder_.getInt32Ty(), nullptr, "tailCallsLeft");
    builder_.CreateStore(builder_.getInt32(mostTailCalls), tailCallsLeft_);

    returned_ = newBlock();
    builder_.SetInsertPoint(newBlock());
    llvm::SmallVector<llvm::Value*> results;
    for (llvm::AllocaInst* result : results_.variables) results.push_back(read(result));
    if (results.empty())
      builder_.CreateRetVoid();
    else
      builder_.CreateAggregateRet(results.data(), results.size());
    return builder_.GetInsertBlock();
  }

  /// Moves the body of `function` into the merged one. Whatever lives across a recursive call moves into a variable.
  void absorb(llvm::Function& function) {
    const llvm::SmallVector<llvm::CallBase*> calls = callsInto(cycle_, function);
    loopHeaders_.append(recursiveLoops(function, calls));
    const llvm::SmallVector<llvm::Instruction*> starts = skipSavingForTailCalls(calls);
    llvm::append_range(calls_, calls);
    llvm::BasicBlock* entry = &function.getEntryBlock();
    builder_.SetInsertPoint(entry, entry->begin());
    builder_.SetCurrentDebugLocation({});
    for (const auto& [parameter, index] : parametersOf(function)) {
      llvm::Value* value = read(parameters_.variables[index]);
      value->takeName(parameter);
      parameter->replaceAllUsesWith(value);
    }

    llvm::SmallVector<llvm::BasicBlock*> resumptions;
    for (llvm::CallBase* call : calls) resumptions.push_back(splitAfter(*call));
    const LiveValues live = liveInto(function, resumptions);
    std::vector<Recomputation> plans;
    for (llvm::BasicBlock* resumption : resumptions)
      plans.push_back(recompute(live.lookup(resumption), resumption->front()));

    for (llvm::ReturnInst* exit : instructionsIn<llvm::ReturnInst>(function)) lowerReturn(*exit);
    merged_->splice(merged_->end(), &function);

    llvm::DenseMap<llvm::Value*, llvm::AllocaInst*> variables;
    const auto variableOf = [&](llvm::Instruction* value) {
      llvm::AllocaInst*& variable = variables[value];
      return variable ? variable : variable = llvm::DemoteRegToStack(*value);
    };
    for (const auto& [start, resumption, plan] : llvm::zip(starts, resumptions, plans)) {
      unfinished_.push_back({start, resumption, llvm::map_to_vector(plan.saved, variableOf)});
      for (const auto& [value, copy] : plan.copies) {
        // First, since it may put a load right after the copy, and the store must precede that.
        llvm::AllocaInst* variable = variableOf(value);
        new llvm::StoreInst(copy, variable, std::next(copy->getIterator()));
      }
    }
  }

  /// Returns where each call is to save its values: in a branch of its own, if there may be nothing to come back for.
  llvm::SmallVector<llvm::Instruction*> skipSavingForTailCalls(llvm::ArrayRef<llvm::CallBase*> calls) {
    llvm::SmallVector<llvm::Instruction*> starts(calls);
    for (const auto& [call, start] : llvm::zip(calls, starts)) {
      llvm::Value* isLast = tailCallCondition(*call);
      if (!isLast) continue;
      builder_.SetInsertPoint(start);
      llvm::Value* left = read(tailCallsLeft_);
      llvm::Value* isSkipped = builder_.CreateAnd(isLast, builder_.CreateIsNotNull(left), "isTailCall");
      builder_.CreateStore(builder_.CreateSub(left, builder_.CreateZExt(isSkipped, left->getType())), tailCallsLeft_);
      start = llvm::SplitBlockAndInsertIfElse(isSkipped, start, false);
    }
    return starts;
  }

  /// Returns a new block for what follows `call`, where its result is read from a register.
  llvm::BasicBlock* splitAfter(llvm::CallBase& call) {
    llvm::BasicBlock* resumption = call.getParent()->splitBasicBlock(call.getNextNode());
    if (call.getType()->isVoidTy()) return resumption;
    builder_.SetInsertPoint(&resumption->front());
    call.replaceAllUsesWith(read(results_.variables[results_.assign(call.getType()).front()]));
    return resumption;
  }

  void lowerReturn(llvm::ReturnInst& exit) {
    builder_.SetInsertPoint(&exit);
    results_.clear(builder_);
    if (llvm::Value* value = exit.getReturnValue())
      builder_.CreateStore(value, results_.variables[results_.assign(value->getType()).front()]);
    builder_.CreateBr(returned_);
    exit.eraseFromParent();
  }

  void lowerCall(llvm::CallBase& call) {
    call.getParent()->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(call.getParent());
    for (const auto& [parameter, index] : parametersOf(*call.getCalledFunction()))
      builder_.CreateStore(call.getArgOperand(parameter->getArgNo()), parameters_.variables[index]);
    builder_.CreateBr(entries_.lookup(call.getCalledFunction()));
    call.eraseFromParent();
  }

  /// Makes the emptied `function` start the loop, for callers outside the cycle.
  void forward(llvm::Function& function) {
    dropInferredAttributes(function);
    builder_.SetInsertPoint(llvm::BasicBlock::Create(module_.getContext(), "", &function));
    llvm::DISubprogram* source = function.getSubprogram();
    builder_.SetCurrentDebugLocation(source ? llvm::DILocation::get(module_.getContext(), source->getLine(), 0, source)
                                            : nullptr);
    llvm::SmallVector<llvm::Value*> arguments;
    for (llvm::Type* type : parameters_.types) arguments.push_back(llvm::Constant::getNullValue(type));
    for (const auto& [parameter, index] : parametersOf(function)) arguments[index] = parameter;
    for (const auto& set : invariants_) arguments.push_back(set[numberOf(function)->getZExtValue()]);
    arguments.push_back(numberOf(function));

    llvm::CallInst* call = builder_.CreateCall(merged_, arguments);
    if (llvm::Type* type = function.getReturnType(); type->isVoidTy())
      builder_.CreateRetVoid();
    else
      builder_.CreateRet(builder_.CreateExtractValue(call, results_.assign(type).front()));
  }

  llvm::ArrayRef<llvm::Function*> cycle_;
  llvm::Module& module_;
  llvm::IRBuilder<> builder_;
  std::vector<llvm::SmallVector<llvm::Argument*>> invariants_;
  Registers parameters_;
  Registers results_;
  llvm::Function* merged_ = nullptr;
  llvm::MapVector<llvm::Function*, llvm::BasicBlock*> entries_;
  llvm::SmallVector<llvm::BasicBlock*> loopHeaders_;
  llvm::SmallVector<llvm::CallBase*> calls_;
  std::vector<RecursiveCall> unfinished_;
  llvm::AllocaInst* tailCallsLeft_ = nullptr;
  llvm::BasicBlock* returned_ = nullptr;  ///< Where every function goes instead of returning.
};

}  // namespace

std::vector<Cycle> recursiveCycles(llvm::Module& module) {
  std::vector<Cycle> cycles;
  llvm::CallGraph graph(module);
  for (auto component = llvm::scc_begin(&graph); !component.isAtEnd(); ++component) {
    if (!component.hasCycle()) continue;
    Cycle& cycle = cycles.emplace_back();
    for (const llvm::CallGraphNode* node : *component) cycle.push_back(node->getFunction());
  }
  return cycles;
}

void lowerRecursion(llvm::Module& module, FaultSites& faults) {
  for (llvm::Function& function : module)
    if (!function.isDeclaration()) llvm::EliminateUnreachableBlocks(function);
  // A function with locals must stay until its callee returns, to free them.
  for (const Cycle& cycle : recursiveCycles(module))
    for (llvm::Function* function : cycle)
      if (instructionsIn<llvm::AllocaInst>(*function).empty()) markTailCalls(callsInto(cycle, *function));
  FunctionSet recursive;
  for (const Cycle& cycle : recursiveCycles(module)) recursive.set_union(cycle);
  for (llvm::Function& function : llvm::make_early_inc_range(module))
    if (!function.isDeclaration()) moveToDynamicStack(function, recursive.contains(&function), faults);
  const StackOrder order = growsStack(module) ? StackOrder::Contiguous : StackOrder::Interleaved;
  for (const Cycle& cycle : recursiveCycles(module)) CycleMerger(cycle).run(order, faults);
}

}  // namespace rhizome::translator
