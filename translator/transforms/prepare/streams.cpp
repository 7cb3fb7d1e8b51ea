// Finds the calls by their symbols.
#include "translator/transforms/prepare/streams.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/libstdcxx.hpp"
#include "translator/support/llvm_passes.hpp"

namespace rhizome::translator {
namespace {

constexpr llvm::StringLiteral featureQueryPrefix = "rhizome.uses.";
constexpr llvm::StringLiteral featureNotePrefix = "rhizome.notes.";

/// The device library itself names the streams only in functions whose names start with "rhizome.".
bool isNamedByProgram(const llvm::Value& value) {
  return llvm::any_of(value.users(), [](const llvm::User* user) {
    if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user))
      return !instruction->getFunction()->getName().starts_with("rhizome.");
    return llvm::isa<llvm::GlobalValue>(user) || isNamedByProgram(*user);
  });
}

bool namesConsole(const llvm::Module& module) {
  return llvm::any_of(libstdcxx::consoleSymbols, [&](llvm::StringRef symbol) {
    const llvm::GlobalVariable* console = module.getNamedGlobal(symbol);
    return console && isNamedByProgram(*console);
  });
}

/// Replaces the calls of `function`, and then those of each caller that is left with nothing but a constant answer.
void foldAnswer(llvm::Function& function, llvm::Constant* answer) {
  FunctionSet callers;
  for (llvm::CallBase* call : callsOf(&function)) {
    if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(call)) call = llvm::changeToCall(invoke);
    callers.insert(call->getFunction());
    call->replaceAllUsesWith(answer);
    call->eraseFromParent();
  }
  for (llvm::Function* caller : callers) {
    runLlvmPasses(*caller, "instsimplify,simplifycfg,instsimplify");
    auto* end = llvm::dyn_cast<llvm::ReturnInst>(&caller->getEntryBlock().front());
    if (!end || !caller->getReturnType()->isIntegerTy(1) || !isLibrary(*caller)) continue;
    if (auto* result = llvm::dyn_cast<llvm::ConstantInt>(end->getReturnValue())) foldAnswer(*caller, result);
  }
}

}  // namespace

void dropInputSetup(llvm::Module& module) {
  llvm::GlobalVariable* input = module.getNamedGlobal(libstdcxx::inputSymbol);
  if (!input) return;
  for (const llvm::StringRef setter : libstdcxx::inputSetupSymbols) {
    for (llvm::CallBase* call : callsOf(module.getFunction(setter))) {
      auto* base = llvm::dyn_cast<llvm::GetElementPtrInst>(call->getArgOperand(0));
      if (!base || base->getPointerOperand() != input || !call->use_empty()) continue;
      if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(call)) call = llvm::changeToCall(invoke);
      call->eraseFromParent();
      // Only Clang's check that it is not null remains.
      llvm::IRBuilder<> constants(module.getContext());
      base->replaceAllUsesWith(llvm::ConstantExpr::getIntToPtr(constants.getInt64(1), base->getType()));
      llvm::RecursivelyDeleteTriviallyDeadInstructions(base);
    }
  }
  makeUndefined(*input);
}

void foldStreamFeatures(llvm::Module& module, llvm::function_ref<bool()> mayBeGivenConsole) {
  const auto isNoted = [&](llvm::StringRef feature) {
    return !callsOf(module.getFunction((featureNotePrefix + feature).str())).empty();
  };
  // Folding may remove notes, so all is asked first.
  llvm::SmallVector<std::pair<llvm::Function*, bool>> answers;
  for (llvm::Function& query : module) {
    llvm::StringRef feature = query.getName();
    if (!feature.consume_front(featureQueryPrefix)) continue;
    // A kernel that makes no stream can have none but the console's.
    answers.emplace_back(&query, feature == "console"
                                     ? !isNoted("ownStreams") || namesConsole(module) || mayBeGivenConsole()
                                     : isNoted(feature));
  }
  for (llvm::Function& note : module)
    if (note.getName().starts_with(featureNotePrefix))
      for (llvm::CallBase* call : callsOf(&note)) call->eraseFromParent();
  for (const auto& [query, isUsed] : answers)
    foldAnswer(*query, llvm::ConstantInt::getBool(module.getContext(), isUsed));
}

}  // namespace rhizome::translator
