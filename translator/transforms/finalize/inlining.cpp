// Estimates the size of the fully inlined kernel from the call graph.
#include "translator/transforms/finalize/inlining.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/CallGraph.h>

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

constexpr llvm::StringLiteral queryPrefix = "cl.get_";
constexpr llvm::StringLiteral deviceLibraryPrefix = "_ZN7rhizome6device";

// In instructions.
constexpr double largestFlatKernel = 4000;
constexpr double largestInlinedBody = 600;
constexpr double smallestOutlined = 40;
constexpr double largestGrowth = 200;

bool isOutlined(const llvm::Function& function) { return function.hasFnAttribute(llvm::Attribute::NoInline); }

bool hasLoop(const llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> backEdges;
  if (!function.isDeclaration()) llvm::FindFunctionBackedges(function, backEdges);
  return !backEdges.empty();
}

/// The size of `kernel` after inlining. `visit` sees each function after its callees, and may mark it `noinline`.
double inlinedSize(llvm::Function& kernel, llvm::function_ref<void(llvm::Function&, double size)> visit) {
  llvm::CallGraph graph(*kernel.getParent());
  llvm::DenseMap<const llvm::Function*, double> sizes;  // They may grow exponentially.
  for (const llvm::CallGraphNode* node : llvm::post_order(graph[&kernel])) {
    llvm::Function* function = node->getFunction();
    if (!function || function->isDeclaration()) continue;
    double size = function->getInstructionCount();
    for (const llvm::CallBase* call : instructionsIn<llvm::CallBase>(*function))
      if (!isOutlined(*call->getCalledFunction())) size += sizes.lookup(call->getCalledFunction());
    visit(*function, size);
    sizes[function] = size;
  }
  return sizes.lookup(&kernel);
}

/// The item variable in which the kernel stores the result of `query`.
llvm::GlobalVariable* answerTo(llvm::CallBase& query, std::uint64_t dimension, llvm::Function& kernel) {
  const std::string name = (calleeName(query).drop_front(queryPrefix.size()) + llvm::Twine(dimension)).str();
  llvm::GlobalVariable* answer = itemVariable(*kernel.getParent(), name, query.getType());
  if (!answer->use_empty()) return answer;
  llvm::IRBuilder<> builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  builder.CreateStore(builder.CreateCall(query.getCalledFunction(), builder.getInt32(dimension)), answer);
  return answer;
}

}  // namespace

void limitInlining(llvm::Function& kernel) {
  for (llvm::Function& function : *kernel.getParent())
    if (isOutlined(function) && function.getName().starts_with(deviceLibraryPrefix))
      function.addFnAttr(llvm::Attribute::MinSize);
  if (inlinedSize(kernel, [](llvm::Function&, double) {}) <= largestFlatKernel) return;
  inlinedSize(kernel, [](llvm::Function& function, double size) {
    const double copies = function.getNumUses();
    if (size < smallestOutlined || (copies - 1) * size <= largestGrowth) return;
    function.removeFnAttr(llvm::Attribute::AlwaysInline);
    function.addFnAttr(llvm::Attribute::NoInline);
  });
}

bool outlineBody(llvm::Function& kernel) {
  llvm::Module& module = *kernel.getParent();
  const auto isShared = [](const llvm::GlobalVariable& variable) { return variable.getAddressSpace() == groupSpace; };
  if (!callsOf(module.getFunction(barrierName)).empty() || llvm::any_of(module.globals(), isShared) ||
      llvm::none_of(module, hasLoop) || inlinedSize(kernel, [](llvm::Function&, double) {}) <= largestInlinedBody)
    return false;
  auto* body = llvm::Function::Create(kernel.getFunctionType(), llvm::GlobalValue::InternalLinkage, "body", module);
  body->addFnAttr(kernelBodyAttribute);
  body->setSubprogram(kernel.getSubprogram());
  kernel.setSubprogram(nullptr);
  body->splice(body->end(), &kernel);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(kernel.getContext(), "", &kernel));
  builder.CreateCall(body);
  builder.CreateRetVoid();
  return true;
}

void passIdsToOutlinedCode(llvm::Function& kernel) {
  llvm::SmallVector<llvm::GlobalValue*> outlined;
  for (llvm::Function& function : *kernel.getParent())
    if ((isOutlined(function) || function.hasFnAttribute(kernelBodyAttribute)) && !function.use_empty())
      outlined.push_back(&function);

  for (llvm::GlobalValue* reached : reachableFrom(outlined)) {
    auto* function = llvm::dyn_cast<llvm::Function>(reached);
    if (!function) continue;
    for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(*function)) {
      if (!calleeName(*call).starts_with(queryPrefix) || call->arg_size() != 1) continue;
      const auto* dimension = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(0));
      if (!dimension) continue;
      llvm::GlobalVariable* answer = answerTo(*call, dimension->getZExtValue(), kernel);
      call->replaceAllUsesWith(llvm::IRBuilder<>(call).CreateLoad(call->getType(), answer));
      call->eraseFromParent();
    }
  }
}

}  // namespace rhizome::translator
