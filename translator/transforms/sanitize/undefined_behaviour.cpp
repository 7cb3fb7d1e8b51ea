// Works on attributes, and on the `unreachable`s and lifetime markers that Clang emits.
#include "translator/transforms/sanitize/undefined_behaviour.hpp"

#include <llvm/IR/AttributeMask.h>

#include "translator/analysis/reachability.hpp"

namespace rhizome::translator {
namespace {

/// Clang also ends the paths after a call that never returns with `unreachable`.
bool followsLastCall(const llvm::UnreachableInst& end) {
  const auto* call = llvm::dyn_cast_or_null<llvm::CallBase>(end.getPrevNode());
  return (call && call->doesNotReturn()) || !end.getDebugLoc();
}

void clear(llvm::AllocaInst& local) {
  constexpr std::uint64_t largestCleared = 64;
  const llvm::Type* type = local.getAllocatedType();
  if (!local.isStaticAlloca() || !(type->isPointerTy() || type->isAggregateType())) return;
  const std::uint64_t size = *local.getAllocationSize(local.getDataLayout());
  if (size > largestCleared) return;
  for (llvm::User* user : llvm::to_vector(local.users()))
    if (auto* start = llvm::dyn_cast<llvm::IntrinsicInst>(user);
        start && start->getIntrinsicID() == llvm::Intrinsic::lifetime_start) {
      llvm::IRBuilder<> builder(start->getNextNode());
      if (type->isPointerTy())
        builder.CreateStore(llvm::Constant::getNullValue(local.getAllocatedType()), &local);
      else
        builder.CreateMemSet(&local, builder.getInt8(0), size, local.getAlign());
    }
}

template <class FunctionOrCall>
void dropPromises(FunctionOrCall& holder) {
  llvm::AttributeMask promises;
  for (const auto kind :
       {llvm::Attribute::Dereferenceable, llvm::Attribute::DereferenceableOrNull, llvm::Attribute::NoUndef})
    promises.addAttribute(kind);
  holder.removeRetAttrs(promises);
  for (unsigned index = 0; index < holder.arg_size(); ++index) {
    holder.removeParamAttrs(index, promises);
    if (!holder.getAttributes().hasParamAttr(index, llvm::Attribute::ByVal))
      holder.removeParamAttr(index, llvm::Attribute::Alignment);
  }
}

}  // namespace

void defineUndefinedBehaviour(llvm::Function& function, FaultSites& faults) {
  if (isLibrary(function)) return;
  for (llvm::AllocaInst* local : instructionsIn<llvm::AllocaInst>(function)) clear(*local);
  for (llvm::UnreachableInst* end : instructionsIn<llvm::UnreachableInst>(function))
    if (!followsLastCall(*end))
      faults.replace(
          *end, faultReason(
                    "the function ended without returning a value, or reached code that it had marked as unreachable"));
}

void keepMistakes(llvm::Function& function) {
  function.addFnAttr(llvm::Attribute::SanitizeAddress);
  function.addFnAttr(llvm::Attribute::NullPointerIsValid);
  // The kernel object, which an entry takes and a kernel reads, is the one pointer that is always right.
  if (!sourceName(function).starts_with("rhizome::detail::enter<")) dropPromises(function);
  for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(function))
    if (calleeName(*call) != "arg.self" && !llvm::isa<llvm::MemIntrinsic>(call)) dropPromises(*call);
}

}  // namespace rhizome::translator
