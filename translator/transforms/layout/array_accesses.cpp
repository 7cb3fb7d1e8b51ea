// An access belongs to an array if its pointer is made from that array's input alone.
#include "translator/transforms/layout/array_accesses.hpp"

#include <llvm/Analysis/ScopedNoAliasAA.h>

#include "translator/analysis/field_paths.hpp"
#include "translator/analysis/memory_access.hpp"
#include "translator/analysis/points_to.hpp"
#include "translator/support/conventions.hpp"
#include "translator/transforms/layout/access_splitting.hpp"

namespace rhizome::translator {
namespace {

class AccessFinder {
 public:
  AccessFinder(llvm::Function& kernel, InputArray& array) : kernel_(kernel), array_(array), indices_(array.stride) {}

  void splitCopies() {
    if (array_.stride <= sizeof(void*)) return;  // It has no fields to split out.
    for (llvm::MemTransferInst* copy : instructionsIn<llvm::MemTransferInst>(kernel_))
      if (isInArray(*copy->getRawSource()) || isInArray(*copy->getRawDest())) splitCopy(*copy);
  }

  void findAccesses() {
    for (llvm::Instruction* access : instructionsIn<llvm::Instruction>(kernel_))
      if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(access) && isInArray(*llvm::getLoadStorePointerOperand(access)))
        add(*access);
    while (splitOneOverlap()) continue;
  }

  /// `scope` is the alias scope of the array, which no other origin shares.
  const llvm::Instruction* findUntraced(std::uint32_t scope) const {
    llvm::DenseSet<const llvm::Instruction*> traced;
    for (const ElementAccess& access : array_.accesses) traced.insert(access.instruction);
    for (llvm::Function* function : functionsCalledFrom(kernel_))
      for (llvm::Instruction& instruction : llvm::instructions(*function))
        if (!traced.contains(&instruction) && !isOutside(instruction, scope)) return &instruction;
    return nullptr;
  }

 private:
  [[nodiscard]] bool isInArray(const llvm::Value& pointer) const {
    return llvm::all_of(rootsOf(pointer), [&](const llvm::Value* root) { return inputReadBy(root) == array_.pointer; });
  }

  [[nodiscard]] bool isOutside(llvm::Instruction& instruction, std::uint32_t scope) const {
    if (const llvm::MDNode* others = instruction.getMetadata(llvm::LLVMContext::MD_noalias))
      for (const llvm::MDOperand& other : others->operands())
        if (llvm::AliasScopeNode(llvm::cast<llvm::MDNode>(other)).getName() == std::to_string(scope)) return true;
    const auto isElsewhere = [&](const llvm::Value* root) {
      return llvm::isa<llvm::AllocaInst>(root) || inputReadBy(root).value_or(array_.pointer) != array_.pointer;
    };
    return llvm::all_of(memoryAccessesOf(instruction), [&](const MemoryAccess& access) {
      return llvm::all_of(rootsOf(*access.pointer), isElsewhere);
    });
  }

  void add(llvm::Instruction& access) {
    const std::optional<ElementIndex> place = indices_.of(*llvm::getLoadStorePointerOperand(&access));
    if (!place) return;
    const llvm::Type* type = llvm::getLoadStoreType(&access);
    const std::uint64_t size = accessSize(access);
    if (!isWordAccess(access))
      split(access,
            type->isVectorTy() ? type->getScalarSizeInBits() / 8 : llvm::getLoadStoreAlignment(&access).value());
    else if (place->offset + size <= array_.stride && array_.stride % size == 0)
      array_.accesses.push_back({&access, place->index, place->offset, size});
  }

  bool split(llvm::Instruction& access, std::uint64_t pieceBytes) {
    const llvm::SmallVector<llvm::Instruction*> pieces = splitAccess(access, pieceBytes);
    for (llvm::Instruction* piece : pieces) add(*piece);
    return !pieces.empty();
  }

  /// Written bytes must be in just one column, so accesses of them must have equal sizes.
  bool splitOneOverlap() {
    std::vector<ElementAccess>& accesses = array_.accesses;
    for (std::size_t index = 0; index < accesses.size(); ++index) {
      const ElementAccess wide = accesses[index];
      const auto narrow = llvm::find_if(accesses, [&](const ElementAccess& other) {
        return other.size < wide.size && other.overlaps(wide) && (other.isWrite() || wide.isWrite());
      });
      if (narrow == accesses.end()) continue;
      const std::uint64_t pieceBytes = narrow->size;
      // One that cannot be split is left out, and so is untraced.
      accesses.erase(accesses.begin() + static_cast<std::ptrdiff_t>(index));
      split(*wide.instruction, pieceBytes);
      return true;
    }
    return false;
  }

  llvm::Function& kernel_;
  InputArray& array_;
  ElementIndices indices_;
};

/// What `effects` say of the memory that the pointer at `holder` leads to.
struct OriginUse {
  std::uint32_t scope;
  bool isWritten = false;
  bool sharesScope = false;
};

std::optional<OriginUse> useOfPointee(const format::Place& holder, const format::Effects& effects) {
  using format::Access;
  const auto isOwn = [&](const Access& access) {
    return effects.origins[access.place.origin] == format::Origin{format::Origin::Kind::Pointee, holder};
  };
  const auto accesses = llvm::make_filter_range(
      effects.accesses, [](const Access& access) { return access.kind != Access::Kind::Follow; });
  const auto first = llvm::find_if(accesses, isOwn);
  if (first == accesses.end()) return std::nullopt;
  OriginUse use{first->scope};
  for (const Access& access : accesses) {
    use.isWritten |= access.scope == use.scope && access.kind == Access::Kind::Write;
    use.sharesScope |= access.scope == use.scope && !isOwn(access);
  }
  return use;
}

}  // namespace

std::optional<std::uint32_t> inputReadBy(const llvm::Value* value) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(value);
  return call && call->getCalledFunction() ? inputIndex(*call->getCalledFunction()) : std::nullopt;
}

bool isWordAccess(llvm::Instruction& access) {
  const llvm::Type* type = llvm::getLoadStoreType(&access);
  const std::uint64_t size = accessSize(access);
  return (type->isIntOrPtrTy() || type->isFloatingPointTy()) && size <= 8 && llvm::isPowerOf2_64(size) &&
         llvm::getLoadStoreAlignment(&access) >= size && !access.isAtomic() && !access.isVolatile();
}

std::vector<InputArray> findInputArrays(llvm::Function& kernel, const format::Effects& effects,
                                        const format::Catalog& catalog, format::TypeId kernelType) {
  std::vector<InputArray> arrays;
  std::vector<OriginUse> uses;
  for (const llvm::Function& reader : *kernel.getParent()) {
    const std::optional<std::uint32_t> input = inputIndex(reader);
    if (!input || !reader.getReturnType()->isPointerTy()) continue;
    const format::Place& holder = effects.inputs[*input];
    const std::optional<TypedPointer> field = typeOfPlace(holder, effects, catalog, kernelType);
    if (!field) continue;
    const std::optional<TypedPointer> pointee = pointeeAt(catalog, *field);
    const std::optional<OriginUse> use = useOfPointee(holder, effects);
    if (!pointee || !use || catalog.types[pointee->type].size == 0 || (use->isWritten && use->sharesScope)) continue;

    InputArray& array = arrays.emplace_back(InputArray{.name = reader.getName().rsplit('.').second.str(),
                                                       .pointer = *input,
                                                       .element = pointee->type,
                                                       .stride = catalog.types[pointee->type].size,
                                                       .isWritten = use->isWritten});
    const std::optional<RowHeader> header = findRowHeader(catalog, *field);
    const auto end = llvm::find(effects.inputs, format::Place{holder.origin, holder.offset + 8, holder.size});
    if (header && header->lengthUnit == 0 && end != effects.inputs.end()) array.end = end - effects.inputs.begin();
    uses.push_back(*use);
  }
  // Splitting a copy for one array gives another new accesses, so all copies are split before any array is listed.
  std::vector<AccessFinder> finders;
  for (InputArray& array : arrays) finders.emplace_back(kernel, array).splitCopies();
  for (AccessFinder& finder : finders) finder.findAccesses();
  for (auto [array, finder, use] : llvm::zip(arrays, finders, uses))
    if (array.isWritten) array.untraced = finder.findUntraced(use.scope);
  return arrays;
}

}  // namespace rhizome::translator
