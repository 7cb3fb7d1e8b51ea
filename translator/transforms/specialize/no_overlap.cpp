// Adds alias scopes and `invariant.load`, and replaces loads from fixed read-only places with kernel arguments.
#include "translator/transforms/specialize/no_overlap.hpp"

#include <llvm/IR/MDBuilder.h>

#include "translator/analysis/field_paths.hpp"
#include "translator/analysis/fills.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

/// OpenCL promises only 1,024 bytes of arguments, and the launch has some of its own.
constexpr std::size_t mostInputs = 96;

void markScopes(llvm::LLVMContext& context, llvm::ArrayRef<TracedAccess> accesses) {
  llvm::MDBuilder builder(context);
  llvm::MDNode* domain = builder.createAnonymousAliasScopeDomain();
  std::map<std::uint32_t, llvm::Metadata*> scopes;
  // Read-only loads share one scope, which no write is in.
  const auto scopesOf = [](const TracedAccess& access) {
    return access.isReadOnly ? std::set{format::none - 1} : access.scopes;
  };
  for (const TracedAccess& access : accesses)
    for (const std::uint32_t scope : scopesOf(access))
      if (!scopes.contains(scope)) scopes[scope] = builder.createAnonymousAliasScope(domain, std::to_string(scope));

  for (const TracedAccess& access : accesses) {
    llvm::Instruction& instruction = *access.instruction;
    if (access.isReadOnly)
      instruction.setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(context, {}));
    if (access.isUnread) instruction.setMetadata(unreadMetadata, llvm::MDNode::get(context, {}));
    // No scopes for atomics, which order other accesses, or for calls, which may access more than their arguments.
    if (instruction.isAtomic() || !llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::MemIntrinsic>(instruction))
      continue;
    llvm::SmallVector<llvm::Metadata*> own;
    llvm::SmallVector<llvm::Metadata*> others;
    const std::set<std::uint32_t> used = scopesOf(access);
    for (const auto& [scope, node] : scopes) (used.contains(scope) ? own : others).push_back(node);
    instruction.setMetadata(llvm::LLVMContext::MD_alias_scope, llvm::MDNode::get(context, own));
    instruction.setMetadata(llvm::LLVMContext::MD_noalias, llvm::MDNode::get(context, others));
  }
}

bool isArgumentType(const llvm::Type* type) {
  return type->isPointerTy() || type->isFloatTy() || type->isDoubleTy() ||
         (type->isIntegerTy() && llvm::is_contained({8U, 16U, 32U, 64U}, type->getIntegerBitWidth()));
}

std::string nameOfPlace(const format::Place& place, const format::Effects& effects, const format::Catalog& catalog,
                        format::TypeId type) {
  const std::string holder =
      place.origin == 0 ? "" : nameOfPlace(effects.origins[place.origin].holder, effects, catalog, type);
  if (const std::optional<TypedPointer> pointer = typeOfPlace(place, effects, catalog, type))
    if (const std::optional<FieldPath> path = FieldPath::find(catalog, *pointer)) return path->valueName(holder);
  return (holder.empty() ? "field" : holder) + (place.offset < 0 ? "Before" : "At") +
         std::to_string(std::abs(place.offset));
}

}  // namespace

void assumeNoOverlap(llvm::Function& kernel, KernelEffects& effects, const format::Catalog& catalog,
                     format::TypeId type) {
  markScopes(kernel.getContext(), effects.accesses);
  std::vector<format::Place>& inputs = effects.table.inputs;
  std::map<std::pair<format::Place, llvm::Type*>, std::size_t> indices;
  for (const TracedAccess& access : std::exchange(effects.accesses, {})) {
    llvm::Instruction& load = *access.instruction;
    if (!access.isReadOnly || !access.place || !isArgumentType(load.getType())) continue;
    const std::size_t index = indices.try_emplace({*access.place, load.getType()}, indices.size()).first->second;
    if (index >= mostInputs) continue;
    if (index == inputs.size()) inputs.push_back(*access.place);
    llvm::IRBuilder<> builder(&load);
    const std::string name = nameOfPlace(*access.place, effects.table, catalog, type);
    load.replaceAllUsesWith(readInput(builder, index, name, load.getType()));
    load.eraseFromParent();
  }
  runLlvmPasses(*kernel.getParent(), "function(sroa<modify-cfg>,early-cse<memssa>,simplifycfg)");
}

}  // namespace rhizome::translator
