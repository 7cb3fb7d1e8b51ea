// The merged function is a loop around a switch on `state`. A call saves the live values and the state to resume in,
// sets the parameters, and goes to the callee's first state. A return sets the result, and goes to the saved state.
#include "translator/transforms/memory/recursion.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>

#include "translator/analysis/liveness.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/support/rewriting.hpp"
#include "translator/transforms/memory/dynamic_stack.hpp"
#include "translator/transforms/memory/saved_values.hpp"

namespace rhizome::translator {
namespace {

/// The state in which the outermost call has returned. Those of the functions follow, and then those of the calls.
constexpr unsigned finished = 0;

/// Only one function is being entered or left at a time, so all share their variables for parameters and results.
class Registers {
 public:
  /// Which register holds each of a list of values.
  llvm::SmallVector<unsigned> assign(llvm::ArrayRef<llvm::Type*> wanted) {
    llvm::SmallVector<unsigned> chosen;
    for (llvm::Type* type : wanted) {
      unsigned index = 0;
      while (index < types.size() && (types[index] != type || llvm::is_contained(chosen, index))) ++index;
      if (index == types.size()) types.push_back(type);
      chosen.push_back(index);
    }
    return chosen;
  }

  llvm::SmallVector<llvm::Type*> types;
  llvm::SmallVector<llvm::AllocaInst*> variables;
};

struct RecursiveCall {
  llvm::CallBase* call;
  llvm::BasicBlock* resumption;
  llvm::SmallVector<llvm::AllocaInst*> live;
};

class CycleMerger {
 public:
  CycleMerger(llvm::ArrayRef<llvm::Function*> cycle, FaultSites& faults)
      : cycle_(cycle), module_(*cycle.front()->getParent()), builder_(module_.getContext()), faults_(faults) {}

  void run() {
    declareMerged();
    buildLoop();
    llvm::SmallVector<RecursiveCall, 0> calls;
    for (llvm::Function* function : cycle_) absorb(*function, calls);
    for (const RecursiveCall& call : calls) lowerCall(call);
    for (llvm::Function* function : cycle_) forward(*function);
    runLlvmPasses(*merged_, "mem2reg");
  }

 private:
  llvm::ConstantInt* firstState(const llvm::Function& function) {
    return builder_.getInt32(finished + 1 + (llvm::find(cycle_, &function) - cycle_.begin()));
  }

  llvm::SmallVector<unsigned> parametersOf(const llvm::Function& function) {
    return parameters_.assign(function.getFunctionType()->params());
  }

  llvm::AllocaInst* newVariable(llvm::Type* type, const llvm::Twine& name) {
    return new llvm::AllocaInst(type, 0, name, merged_->getEntryBlock().begin());
  }

  llvm::Value* read(llvm::AllocaInst* variable) { return builder_.CreateLoad(variable->getAllocatedType(), variable); }

  llvm::BasicBlock* newBlock() { return llvm::BasicBlock::Create(module_.getContext(), "", merged_); }

  void goTo(llvm::Value* state) {
    builder_.CreateStore(state, state_);
    builder_.CreateBr(states_->getParent());
  }

  void declareMerged() {
    for (llvm::Function* function : cycle_) {
      parametersOf(*function);
      if (!function->getReturnType()->isVoidTy()) results_.assign(function->getReturnType());
    }
    llvm::SmallVector<llvm::Type*> parameters(parameters_.types);
    parameters.push_back(builder_.getInt32Ty());
    llvm::Type* result =
        results_.types.empty() ? builder_.getVoidTy() : llvm::StructType::get(module_.getContext(), results_.types);
    merged_ = llvm::Function::Create(llvm::FunctionType::get(result, parameters, false),
                                     llvm::GlobalValue::InternalLinkage, "recursion", module_);
  }

  void buildLoop() {
    builder_.SetInsertPoint(newBlock());
    llvm::Instruction* enter = builder_.CreateBr(newBlock());
    builder_.SetInsertPoint(enter);
    for (const auto& [index, type] : llvm::enumerate(parameters_.types)) {
      parameters_.variables.push_back(newVariable(type, "parameter"));
      builder_.CreateStore(merged_->getArg(index), parameters_.variables.back());
    }
    for (llvm::Type* type : results_.types) results_.variables.push_back(newVariable(type, "result"));
    state_ = newVariable(builder_.getInt32Ty(), "state");
    builder_.CreateStore(merged_->getArg(parameters_.types.size()), state_);

    builder_.SetInsertPoint(enter->getSuccessor(0));
    states_ = builder_.CreateSwitch(read(state_), newBlock());
    builder_.SetInsertPoint(states_->getDefaultDest());
    restoreValues(builder_, {});
    if (results_.types.empty()) {
      builder_.CreateRetVoid();
      return;
    }
    llvm::SmallVector<llvm::Value*> results;
    for (llvm::AllocaInst* result : results_.variables) results.push_back(read(result));
    builder_.CreateAggregateRet(results.data(), results.size());
  }

  /// Moves the body of `function` into the loop. Whatever lives across a recursive call moves into a variable.
  void absorb(llvm::Function& function, llvm::SmallVector<RecursiveCall, 0>& allCalls) {
    llvm::BasicBlock* entry = &function.getEntryBlock();
    builder_.SetInsertPoint(entry, entry->begin());
    builder_.SetCurrentDebugLocation({});
    for (const auto& [parameter, index] : llvm::zip(function.args(), parametersOf(function))) {
      llvm::Value* value = read(parameters_.variables[index]);
      value->takeName(&parameter);
      parameter.replaceAllUsesWith(value);
    }

    llvm::SmallVector<llvm::CallBase*> calls = instructionsIn<llvm::CallBase>(function);
    llvm::erase_if(calls, [&](llvm::CallBase* call) { return !llvm::is_contained(cycle_, call->getCalledFunction()); });
    llvm::SmallVector<llvm::BasicBlock*> resumptions;
    for (llvm::CallBase* call : calls) resumptions.push_back(splitAfter(*call));
    const LiveValues live = liveInto(function, resumptions);

    for (llvm::ReturnInst* exit : instructionsIn<llvm::ReturnInst>(function)) lowerReturn(*exit);
    merged_->splice(merged_->end(), &function);
    states_->addCase(firstState(function), entry);

    llvm::DenseMap<llvm::Value*, llvm::AllocaInst*> variables;
    for (const auto& [call, resumption] : llvm::zip(calls, resumptions)) {
      RecursiveCall& lowered = allCalls.emplace_back(RecursiveCall{call, resumption, {}});
      for (llvm::Value* value : live.lookup(resumption)) {
        llvm::AllocaInst*& variable = variables[value];
        if (!variable) variable = llvm::DemoteRegToStack(*llvm::cast<llvm::Instruction>(value));
        lowered.live.push_back(variable);
      }
    }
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
    // Setting the unused registers to poison keeps their old values from being live around the loop.
    for (llvm::AllocaInst* result : results_.variables) {
      llvm::Value* value = exit.getReturnValue();
      llvm::Type* type = result->getAllocatedType();
      builder_.CreateStore(value && value->getType() == type ? value : llvm::PoisonValue::get(type), result);
    }
    clear(parameters_);
    goTo(savedState(builder_, module_));
    exit.eraseFromParent();
  }

  void clear(const Registers& registers) {
    for (llvm::AllocaInst* variable : registers.variables)
      builder_.CreateStore(llvm::PoisonValue::get(variable->getAllocatedType()), variable);
  }

  void lowerCall(const RecursiveCall& recursive) {
    llvm::CallBase& call = *recursive.call;
    llvm::ConstantInt* resumeState = builder_.getInt32(finished + 1 + states_->getNumCases());
    saveValues(call, recursive.live, resumeState, faults_);

    call.getParent()->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(call.getParent());
    clear(parameters_);
    clear(results_);
    for (const auto& [argument, index] : llvm::zip(call.args(), parametersOf(*call.getCalledFunction())))
      builder_.CreateStore(argument, parameters_.variables[index]);
    goTo(firstState(*call.getCalledFunction()));
    call.eraseFromParent();

    states_->addCase(resumeState, recursive.resumption);
    builder_.SetInsertPoint(&recursive.resumption->front());
    restoreValues(builder_, recursive.live);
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
    for (const auto& [parameter, index] : llvm::zip(function.args(), parametersOf(function)))
      arguments[index] = &parameter;
    arguments.push_back(firstState(function));

    llvm::CallInst* call = builder_.CreateCall(merged_, arguments);
    if (llvm::Type* type = function.getReturnType(); type->isVoidTy())
      builder_.CreateRetVoid();
    else
      builder_.CreateRet(builder_.CreateExtractValue(call, results_.assign(type).front()));
    saveValues(*call, {}, builder_.getInt32(finished), faults_);
  }

  llvm::ArrayRef<llvm::Function*> cycle_;
  llvm::Module& module_;
  llvm::IRBuilder<> builder_;
  FaultSites& faults_;
  Registers parameters_;
  Registers results_;
  llvm::Function* merged_ = nullptr;
  llvm::AllocaInst* state_ = nullptr;
  llvm::SwitchInst* states_ = nullptr;
};

std::vector<llvm::SmallVector<llvm::Function*>> cyclesIn(llvm::Module& module) {
  std::vector<llvm::SmallVector<llvm::Function*>> cycles;
  llvm::CallGraph graph(module);
  for (auto component = llvm::scc_begin(&graph); !component.isAtEnd(); ++component) {
    if (!component.hasCycle()) continue;
    llvm::SmallVector<llvm::Function*>& cycle = cycles.emplace_back();
    for (const llvm::CallGraphNode* node : *component) cycle.push_back(node->getFunction());
  }
  return cycles;
}

}  // namespace

void lowerRecursion(llvm::Module& module, FaultSites& faults) {
  const std::vector<llvm::SmallVector<llvm::Function*>> cycles = cyclesIn(module);
  FunctionSet recursive;
  for (const llvm::SmallVector<llvm::Function*>& cycle : cycles) recursive.set_union(cycle);
  for (llvm::Function& function : llvm::make_early_inc_range(module))
    if (!function.isDeclaration()) moveToDynamicStack(function, recursive.contains(&function), faults);
  for (const llvm::SmallVector<llvm::Function*>& cycle : cycles) CycleMerger(cycle, faults).run();
}

}  // namespace rhizome::translator
