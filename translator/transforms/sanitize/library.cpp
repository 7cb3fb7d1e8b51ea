// The stand-in for "support.sanitizer.NAME" is "sanitizer.NAME".
#include "translator/transforms/sanitize/library.hpp"

#include "format/code.hpp"
#include "format/heap.hpp"
#include "translator/analysis/memory_access.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

constexpr llvm::StringLiteral entryPrefix = "support.sanitizer.";
constexpr llvm::StringLiteral standInPrefix = "sanitizer.";
constexpr llvm::StringLiteral namespacePrefix = "_ZN7rhizome6device9sanitizer";

bool isEntry(const llvm::Function& function) { return function.getName().starts_with(entryPrefix); }

llvm::Function* standInFor(const llvm::Function& entry) {
  return entry.getParent()->getFunction((standInPrefix + entry.getName().drop_front(entryPrefix.size())).str());
}

/// A support function stays in a module until its last stage, and costs time in each.
void makeOrdinary(llvm::Function& entry) {
  entry.setName(entry.getName().drop_front(entryPrefix.size()).str());
  entry.setLinkage(llvm::GlobalValue::InternalLinkage);
}

/// The block map knows memory by its real address, as the item heaps of a CPU have.
void keepItemHeapsWhole(llvm::Module& module) {
  for (llvm::Function& reader : module) {
    if (switchIndex(reader) != format::cpuSwitch && reader.getName() != "arg.itemHeapLanes") continue;
    for (llvm::CallBase* read : callsOf(&reader)) read->replaceAllUsesWith(llvm::ConstantInt::get(read->getType(), 1));
  }
}

}  // namespace

llvm::CallInst* callSanitizer(llvm::IRBuilderBase& builder, llvm::StringRef name,
                              llvm::ArrayRef<llvm::Value*> arguments, SanitizerEffects effects) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::FunctionType* type = supportFunction(module, (entryPrefix + name).str()).getFunctionType();
  auto& standIn =
      *llvm::cast<llvm::Function>(module.getOrInsertFunction((standInPrefix + name).str(), type).getCallee());
  standIn.setDoesNotThrow();
  if (effects == SanitizerEffects::None) markPure(standIn);

  llvm::SmallVector<llvm::Value*> converted;
  for (const auto& [argument, parameter] : llvm::zip_equal(arguments, type->params()))
    converted.push_back(argument->getType()->isIntegerTy() ? builder.CreateZExtOrTrunc(argument, parameter)
                                                           : builder.CreateBitOrPointerCast(argument, parameter));
  llvm::CallInst* call = builder.CreateCall(&standIn, converted);
  if (effects == SanitizerEffects::OnShadow) call->setOnlyAccessesInaccessibleMemory();
  return call;
}

FunctionSet sanitizedFunctions(llvm::Function& kernel) {
  FunctionSet functions;
  functions.insert(&kernel);
  // Its calls are added later. It shares helpers with `dynamic_cast`, which must know its locals.
  if (llvm::Function* catches = kernel.getParent()->getFunction("support.catches")) functions.insert(catches);
  for (std::size_t next = 0; next < functions.size(); ++next)
    for (const llvm::CallBase* call : instructionsIn<llvm::CallBase>(*functions[next]))
      if (llvm::Function* callee = call->getCalledFunction();
          !callee->isDeclaration() && !isAllocator(*callee) &&
          !callee->hasFnAttribute(llvm::Attribute::DisableSanitizerInstrumentation))
        functions.insert(callee);
  return functions;
}

bool isInternalPointer(const llvm::Value& pointer) {
  using namespace llvm::PatternMatch;
  const llvm::Value* object = llvm::getUnderlyingObject(&pointer, /*MaxLookup=*/0);
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(object)) return variable->isThreadLocal();
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(object))
    return calleeName(*call).starts_with(argumentPrefix) &&
           !llvm::is_contained({"arg.self", "arg.workingMemory"}, calleeName(*call));
  const llvm::APInt* address = nullptr;
  return match(object, m_IntToPtr(m_APInt(address))) && address->uge(format::headerAddress) &&
         address->ult(format::headerAddress + sizeof(format::HeapHeader));
}

void selectSanitizer(llvm::Module& module) {
  for (llvm::CallBase* question : callsOf(module.getFunction("rhizome.isSanitized"))) {
    question->replaceAllUsesWith(llvm::ConstantInt::getBool(module.getContext(), isSanitized(module)));
    question->eraseFromParent();
  }
  for (llvm::Function& function : module)
    if (isEntry(function) && !isSanitized(module)) makeOrdinary(function);
}

void sealSanitizer(llvm::Module& module) {
  llvm::Function& plain = supportFunction(module, "support.recordFault");
  llvm::Function& traced = supportFunction(module, (entryPrefix + "recordFault").str());
  traced.takeName(&plain);
  plain.eraseFromParent();
  keepItemHeapsWhole(module);
  for (llvm::Function& function : module) {
    function.removeFnAttr(llvm::Attribute::SanitizeAddress);
    if (isEntry(function) || function.getName().starts_with(namespacePrefix))
      function.addFnAttr(llvm::Attribute::DisableSanitizerInstrumentation);
    if (isEntry(function) && !standInFor(function)) makeOrdinary(function);
  }
  runLlvmPasses(module, "globaldce");
}

void bindSanitizer(llvm::Module& module) {
  for (llvm::Function& entry : module) {
    if (!isEntry(entry)) continue;
    for (llvm::CallBase* call : callsOf(standInFor(entry))) {
      call->setAttributes({});
      call->setCalledFunction(&entry);
    }
    makeOrdinary(entry);
  }
}

}  // namespace rhizome::translator
