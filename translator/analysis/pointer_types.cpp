// An optimistic fixed point: a pointer takes the type of its first known source, and loses it if another disagrees.
#include "translator/analysis/pointer_types.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/clang_names.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {

PointerTypes::PointerTypes(llvm::Module& module, const format::Catalog& catalog, format::TypeId kernelType,
                           const format::Effects& effects)
    : catalog_(catalog), kernelType_(kernelType), effects_(effects) {
  std::vector<const llvm::Value*> pointers;
  for (const llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    llvm::append_range(pointers, llvm::make_pointer_range(function.args()));
    for (const llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function))
      llvm::append_range(pointers, llvm::make_pointer_range(*block));
  }
  llvm::erase_if(pointers, [](const llvm::Value* value) { return !value->getType()->isPointerTy(); });

  // An estimate that would change becomes unknown for good, so each changes at most twice.
  for (bool hasChanged = true; std::exchange(hasChanged, false);) {
    for (const llvm::Value* pointer : pointers) {
      const std::optional<Estimate> found = estimate(*pointer);
      if (!found) continue;
      const auto [known, isNew] = estimates_.try_emplace(pointer, *found);
      const bool conflicts = known->second != *found && known->second != Estimate();
      if (conflicts) known->second = {};
      hasChanged |= isNew || conflicts;
    }
  }
}

std::optional<PointerTypes::Estimate> PointerTypes::estimate(const llvm::Value& value) const {
  if (const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&value)) return estimateStep(*step);
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&value)) return estimateCall(*call);
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&value)) {
    const llvm::Value* address = load->getPointerOperand();
    if (!llvm::isa<llvm::Constant>(address) && !estimates_.contains(address)) return std::nullopt;
    const std::optional<FieldPath> field = fieldOf(*load);
    return Estimate{field ? field->pointee().value_or(TypedPointer()) : TypedPointer()};
  }

  llvm::SmallVector<const llvm::Value*> sources;
  if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(&value)) {
    for (const llvm::CallBase* call : callsOf(const_cast<llvm::Function*>(parameter->getParent())))
      sources.push_back(call->getArgOperand(parameter->getArgNo()));
  } else if (llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::FreezeInst>(value)) {
    llvm::append_range(sources, llvm::cast<llvm::User>(value).operand_values());
  }
  llvm::erase_if(sources, [](const llvm::Value* source) {
    return !source->getType()->isPointerTy() || llvm::isa<llvm::ConstantData>(source);
  });
  return sources.empty() ? Estimate() : merge(sources);
}

std::optional<PointerTypes::Estimate> PointerTypes::estimateStep(const llvm::GetElementPtrInst& step) const {
  std::optional<Estimate> moved = merge(step.getPointerOperand());
  if (!moved || moved->pointer.type == format::none) return moved;
  const auto size = static_cast<std::int64_t>(catalog_.types[moved->pointer.type].size);
  llvm::MapVector<llvm::Value*, llvm::APInt> terms;
  llvm::APInt constant(64, 0);
  if (size == 0 || !step.collectOffset(step.getDataLayout(), 64, terms, constant) || !constant.isSignedIntN(32))
    return Estimate();

  TypedPointer& pointer = moved->pointer;
  pointer.offset += constant.getSExtValue();
  for (const auto& [index, stride] : terms) (stride.srem(size) == 0 ? pointer.isInArray : moved->indexesMember) = true;
  if (pointer.isInArray) pointer.offset = (pointer.offset % size + size) % size;
  return moved;
}

std::optional<PointerTypes::Estimate> PointerTypes::estimateCall(const llvm::CallBase& call) const {
  if (calleeName(call) == "arg.self") return Estimate{{kernelType_}};
  const std::optional<std::uint32_t> input =
      call.getCalledFunction() ? inputIndex(*call.getCalledFunction()) : std::nullopt;
  if (!input || *input >= effects_.inputs.size()) return Estimate();
  const std::optional<TypedPointer> holder = typeOfPlace(effects_.inputs[*input], effects_, catalog_, kernelType_);
  const std::optional<FieldPath> field = holder ? FieldPath::find(catalog_, *holder) : std::nullopt;
  return Estimate{field ? field->pointee().value_or(TypedPointer()) : TypedPointer()};
}

std::optional<PointerTypes::Estimate> PointerTypes::merge(llvm::ArrayRef<const llvm::Value*> sources) const {
  std::optional<Estimate> merged;
  for (const llvm::Value* source : sources) {
    if (llvm::isa<llvm::Constant>(source)) return Estimate();
    const auto known = estimates_.find(source);
    if (known == estimates_.end()) continue;
    if (merged && *merged != known->second) return Estimate();
    merged = known->second;
  }
  return merged;
}

std::optional<FieldPath> PointerTypes::fieldOf(const llvm::Instruction& access) const {
  const Estimate address = estimates_.lookup(llvm::getLoadStorePointerOperand(&access));
  std::optional<FieldPath> field = FieldPath::find(catalog_, address.pointer);
  if (!field || (address.indexesMember && !field->passesThroughArray())) field = fieldFromMetadata(access);
  llvm::Type* accessed = llvm::getLoadStoreType(const_cast<llvm::Instruction*>(&access));
  return field && field->scalarSize() == access.getDataLayout().getTypeStoreSize(accessed) ? field : std::nullopt;
}

std::optional<FieldPath> PointerTypes::fieldFromMetadata(const llvm::Instruction& access) const {
  const std::optional<clang_names::AccessedMember> member = clang_names::accessedMember(access);
  if (!member) return std::nullopt;
  const auto [entry, isNew] = classes_.try_emplace(member->mangledClass, format::none);
  if (isNew) {
    // The key of a file's own class has a suffix. Two files may each have one of the same name.
    const auto isNamed = [&](const format::Type& type) {
      llvm::StringRef key = type.key;
      return key.consume_front(member->mangledClass) && (key.empty() || key.front() == '.');
    };
    if (llvm::count_if(catalog_.types, isNamed) == 1)
      entry->second = llvm::find_if(catalog_.types, isNamed) - catalog_.types.begin();
  }
  return FieldPath::find(catalog_, {entry->second, static_cast<std::int64_t>(member->offset)});
}

}  // namespace rhizome::translator
