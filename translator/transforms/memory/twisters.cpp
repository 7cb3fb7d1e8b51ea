// Each draw first calls the device library, after which libstdc++'s own code finds that its state has not run out.
#include "translator/transforms/memory/twisters.hpp"

#include <llvm/IR/MDBuilder.h>

#include "translator/analysis/memory_access.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/libstdcxx.hpp"
#include "translator/support/rewriting.hpp"
#include "translator/transforms/memory/local_pointers.hpp"

namespace rhizome::translator {
namespace {

bool isStateHidden(llvm::Function& draw, const libstdcxx::Twister& twister) {
  const LocalPointers pointers(*draw.getParent());
  const LocalTargets engines = pointers.of(*draw.getArg(0));
  const auto isOwn = [&](llvm::Value* object) {
    return llvm::isa<llvm::AllocaInst>(object) && !pointers.escapes(*object);
  };
  if (engines.mayBeOther || !llvm::all_of(llvm::make_first_range(engines.objects), isOwn)) return false;

  const auto seesState = [&](llvm::Instruction& access) {
    llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
    return address && llvm::any_of(pointers.of(*address).objects, [&](const auto& target) {
             const auto engine = engines.objects.find(target.first);
             return engine != engines.objects.end() &&
                    mayOverlap(engine->second, twister.bytes, target.second, accessSize(access));
           });
  };
  return llvm::all_of(*draw.getParent(), [&](llvm::Function& function) {
    return twister.seedsOrDraws(function.getName()) || llvm::none_of(llvm::instructions(function), seesState);
  });
}

/// Tells LLVM that the words do not overlap the position in them, which it can then keep in a register.
void separatePosition(llvm::Function& method, const libstdcxx::Twister& twister) {
  llvm::MDBuilder metadata(method.getContext());
  for (llvm::Instruction& access : llvm::instructions(method)) {
    const llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
    if (!address || llvm::getUnderlyingObject(address) != method.getArg(0)) continue;
    const bool isPosition = address->getPointerOffsetFrom(method.getArg(0), method.getDataLayout()) ==
                            static_cast<std::int64_t>(twister.bytes - sizeof(std::size_t));
    llvm::MDNode* type =
        metadata.createTBAAScalarTypeNode(isPosition ? "position" : "word", metadata.createTBAARoot("twister"));
    access.setMetadata(llvm::LLVMContext::MD_tbaa, metadata.createTBAAStructTagNode(type, type, 0));
  }
}

}  // namespace

void renewTwistersLazily(llvm::Module& module) {
  for (const libstdcxx::Twister& twister : libstdcxx::twisters()) {
    llvm::Function* draw = module.getFunction(twister.drawSymbol());
    if (!draw || draw->isDeclaration() || !isStateHidden(*draw, twister)) continue;
    llvm::IRBuilder<> builder(&*draw->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    llvm::Function& renew = supportFunction(module, "support.renewWord" + std::to_string(twister.wordBits) + ".early");
    builder.CreateCall(&renew, draw->getArg(0));
    for (llvm::Function& function : module)
      if (twister.seedsOrDraws(function.getName())) separatePosition(function, twister);
    for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(renew))
      if (llvm::is_contained(call->args(), renew.getArg(0))) separatePosition(*call->getCalledFunction(), twister);
  }
}

}  // namespace rhizome::translator
