// A copy pays where neighbouring work-items access neighbouring elements, since their accesses then coalesce. A row's
// header is worth examining wherever it is read, since equal rows need none.
#include "translator/transforms/layout/layout_plan.hpp"

#include "translator/analysis/field_paths.hpp"
#include "translator/analysis/item_strides.hpp"
#include "translator/analysis/memory_access.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/clang_names.hpp"
#include "translator/support/conventions.hpp"
#include "translator/transforms/layout/access_splitting.hpp"

namespace rhizome::translator {
namespace {

using ColumnKind = format::ColumnSource::Kind;

/// A GPU reads an element of this size with one instruction, so splitting it pays only if half of it is unused.
constexpr std::uint64_t widestLoad = 16;
constexpr std::int64_t pointerBytes = 8;

bool isReadOnlyLoad(const llvm::LoadInst& load) { return load.hasMetadata(llvm::LLVMContext::MD_invariant_load); }

class LayoutPlanner {
 public:
  LayoutPlanner(llvm::Function& kernel, const InputArray& array, const format::Catalog& catalog)
      : kernel_(kernel), array_(array), catalog_(catalog), strides_(kernel) {}

  LayoutPlan run() {
    if (array_.untraced) return refuse("it is written, and not every access of it names one field of one element");
    std::vector<ElementAccess> fields;
    std::vector<ElementAccess> integers;
    for (const ElementAccess& access : array_.accesses) {
      if (!isWritten(access) && (addHeader(access) || addPointer(access))) continue;
      if (array_.isWritten || strides_.of(*access.index) != ItemStride::Other) fields.push_back(access);
      if (!array_.isWritten && access.instruction->getType()->isIntegerTy()) integers.push_back(access);
    }
    const std::string obstacle = obstacleToSplitting(fields);
    if (array_.isWritten && !obstacle.empty()) return refuse(obstacle);
    if (obstacle.empty())
      for (const ElementAccess& access : fields) use(ColumnKind::Field, access).column.isWritten = isWritten(access);
    else if (hasFields() && plan_.columns.empty() && !array_.accesses.empty())
      plan_.obstacle = obstacle;

    for (std::uint32_t index = 0; index < plan_.columns.size(); ++index) {
      if (plan_.columns[index].column.source.kind == ColumnKind::Pointer) addPointees(index);
      if (plan_.columns[index].column.source.kind == ColumnKind::Length) addRows(index);
    }
    for (const ElementAccess& access : integers) use(ColumnKind::Range, access);
    return std::move(plan_);
  }

 private:
  [[nodiscard]] bool hasFields() const { return array_.stride > sizeof(void*); }
  [[nodiscard]] LayoutPlan refuse(const std::string& reason) const { return {{}, hasFields() ? reason : ""}; }
  [[nodiscard]] bool isContiguous(const llvm::Value& index) const { return strides_.of(index) == ItemStride::One; }
  [[nodiscard]] bool isWritten(const ElementAccess& field) const {
    return llvm::any_of(array_.accesses,
                        [&](const ElementAccess& one) { return one.isWrite() && one.overlaps(field); });
  }

  [[nodiscard]] std::string obstacleToSplitting(llvm::ArrayRef<ElementAccess> fields) const {
    if (llvm::none_of(fields, [&](const ElementAccess& access) { return isContiguous(*access.index); }))
      return "neighbouring work-items do not access neighbouring elements";
    std::set<std::uint64_t> usedBytes;
    for (const ElementAccess& access : fields)
      for (std::uint64_t byte = 0; byte < access.size; ++byte) usedBytes.insert(access.offset + byte);
    return array_.stride <= widestLoad && 2 * usedBytes.size() > array_.stride ? "its elements are small" : "";
  }

  [[nodiscard]] std::string nameAt(std::int64_t offset) const {
    const std::optional<FieldPath> path = FieldPath::find(catalog_, {array_.element, offset});
    if (path && path->isLibraryPrivate()) return array_.name;
    if (path) return path->valueName(array_.name);
    return hasFields() ? array_.name + "At" + std::to_string(offset) : array_.name;
  }

  std::uint32_t columnFor(const format::ColumnSource& source, const std::string& name) {
    const auto isSame = [&](const PlannedColumn& planned) {
      const format::ColumnSource& other = planned.column.source;
      return other.kind == source.kind && other.path == source.path && other.size == source.size;
    };
    auto found = llvm::find_if(plan_.columns, isSame);
    if (found == plan_.columns.end()) found = plan_.columns.insert(found, {{source}, name});
    found->column.source.mayCopy |= source.mayCopy;
    return found - plan_.columns.begin();
  }

  PlannedColumn& use(ColumnKind kind, const ElementAccess& access) {
    const auto offset = static_cast<std::int64_t>(access.offset);
    PlannedColumn& planned =
        plan_.columns[columnFor({kind, {offset}, static_cast<std::uint32_t>(access.size)}, nameAt(offset))];
    planned.uses.push_back({access.instruction, access.index});
    return planned;
  }

  /// Takes `access` if it loads a row's pointer, end or size.
  bool addHeader(const ElementAccess& access) {
    for (const std::int64_t distance : {std::int64_t{0}, pointerBytes}) {
      const std::int64_t offset = static_cast<std::int64_t>(access.offset) - distance;
      const std::optional<RowHeader> header = findRowHeader(catalog_, {array_.element, offset});
      if (!header || isWritten({nullptr, {}, static_cast<std::uint64_t>(offset), 2 * pointerBytes})) continue;
      const bool isSize = distance != 0 && header->lengthUnit != 0;
      const llvm::Type* type = access.instruction->getType();
      if (isSize ? !type->isIntegerTy(64) : !type->isPointerTy()) return false;

      const bool mayCopy = isContiguous(*access.index);
      const std::string name = nameAt(offset);
      const std::uint32_t pointer = columnFor({ColumnKind::Pointer, {offset}, pointerBytes, mayCopy}, name);
      const std::uint32_t length = columnFor({ColumnKind::Length, {offset}, pointerBytes, mayCopy, header->lengthUnit},
                                             camelCase(name, "length"));
      plan_.columns[length].column.pointer = pointer;
      plan_.columns[distance == 0 ? pointer : length].uses.push_back({access.instruction, access.index});
      return true;
    }
    return false;
  }

  bool addPointer(const ElementAccess& access) {
    if (!access.instruction->getType()->isPointerTy() || !isContiguous(*access.index)) return false;
    use(ColumnKind::Pointer, access);
    return true;
  }

  [[nodiscard]] std::optional<RowHeader> headerOf(const format::ColumnSource& source) const {
    return source.path.size() == 1 ? findRowHeader(catalog_, {array_.element, source.path[0]}) : std::nullopt;
  }

  /// The numbers of the objects that a column of pointers leads to, and the entries of their vtables. Their other
  /// pointers are not followed: in an object of another class, the same bytes may be anything.
  void addPointees(std::uint32_t parent) {
    const PlannedColumn pointers = plan_.columns[parent];
    if (headerOf(pointers.column.source)) return;
    for (llvm::LoadInst* load : instructionsIn<llvm::LoadInst>(kernel_)) {
      std::int64_t offset = 0;
      const llvm::Value* base =
          llvm::GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, load->getDataLayout());
      const auto from = llvm::find_if(pointers.uses, [&](const ColumnUse& use) { return use.instruction == base; });
      if (from == pointers.uses.end() || !isWordAccess(*load) || !isReadOnlyLoad(*load)) continue;
      const bool isEntry = clang_names::mayBeVtableLoad(*base);
      const bool isVtable = clang_names::mayBeVtableLoad(*load);
      const bool isPointer = load->getType()->isPointerTy();
      const std::size_t depth = pointers.column.source.path.size();
      if (isEntry ? depth > 2 : depth > 1 || isPointer != isVtable) continue;

      format::ColumnSource source{isPointer ? ColumnKind::Pointer : ColumnKind::Field, pointers.column.source.path,
                                  static_cast<std::uint32_t>(accessSize(*load)), /*mayCopy=*/!isVtable};
      source.path.push_back(offset);
      const std::string part = isVtable ? "vtable" : (isEntry ? "entry" : "at") + std::to_string(std::abs(offset));
      PlannedColumn& planned = plan_.columns[columnFor(source, camelCase(pointers.name, part))];
      planned.column.pointer = parent;
      planned.uses.push_back({load, from->index, {}, isPointer ? nullptr : from->instruction});
    }
  }

  /// The loads from rows, if neighbouring work-items walk neighbouring rows in step.
  void addRows(std::uint32_t length) {
    const std::uint32_t pointer = plan_.columns[length].column.pointer;
    const PlannedColumn pointers = plan_.columns[pointer];
    const RowHeader header = headerOf(pointers.column.source).value();
    PlannedColumn rows{
        .column = {{ColumnKind::Rows, pointers.column.source.path, 0, true, header.lengthUnit}, pointer, length},
        .name = camelCase(pointers.name, "rows")};
    ElementIndices offsets(1);
    for (llvm::LoadInst* load : instructionsIn<llvm::LoadInst>(kernel_)) {
      // With one root, the pointer belongs to the row whose index that root was last loaded with.
      const llvm::SmallVector<const llvm::Value*> roots = rootsOf(*load->getPointerOperand());
      const auto from = llvm::find_if(pointers.uses, [&](const ColumnUse& use) {
        return roots.size() == 1 && use.instruction == roots[0] && isContiguous(*use.index);
      });
      if (from == pointers.uses.end() || !isReadOnlyLoad(*load)) continue;
      for (llvm::Instruction* piece : wordsOf(*load, header.alignment)) {
        const std::optional<ElementIndex> offset = offsets.of(*llvm::getLoadStorePointerOperand(piece));
        if (!offset) continue;
        rows.uses.push_back({piece, from->index, offset->index});
        rows.column.source.size = std::max<std::uint32_t>(rows.column.source.size, accessSize(*piece));
      }
    }
    const ItemStrides strides(kernel_);
    if (llvm::any_of(rows.uses, [&](const ColumnUse& use) { return strides.of(*use.rowOffset) == ItemStride::Zero; }))
      plan_.columns.push_back(std::move(rows));
  }

  /// A load in pieces that are aligned within a row, whose start is a multiple of `alignment`.
  static llvm::SmallVector<llvm::Instruction*> wordsOf(llvm::LoadInst& load, std::uint64_t alignment) {
    if (isWordAccess(load) && accessSize(load) <= alignment) return {&load};
    llvm::SmallVector<llvm::Instruction*> pieces = splitAccess(load, std::min(alignment, load.getAlign().value()));
    llvm::erase_if(pieces, [](llvm::Instruction* piece) { return !isWordAccess(*piece); });
    return pieces;
  }

  llvm::Function& kernel_;
  const InputArray& array_;
  const format::Catalog& catalog_;
  const ItemStrides strides_;
  LayoutPlan plan_;
};

}  // namespace

LayoutPlan planLayout(llvm::Function& kernel, const InputArray& array, const format::Catalog& catalog) {
  return LayoutPlanner(kernel, array, catalog).run();
}

}  // namespace rhizome::translator
