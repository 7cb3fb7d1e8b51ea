// A worklist over the type tables, which starts again when an inline target has added to the used members.
#include "translator/analysis/held_targets.hpp"

#include "translator/support/conventions.hpp"
#include "translator/support/libstdcxx.hpp"

namespace rhizome::translator {
namespace {

/// Whether a launch leaves the member alone unless the kernel uses it.
bool needsUse(const format::Catalog& catalog, format::FieldId id) {
  const format::Type& owner = catalog.types[id.type];
  const format::Field& field = owner.fields[id.index];
  return owner.libraryName.empty() && field.role == format::Field::Role::Member &&
         catalog.types[field.type].kind > format::Kind::Float;
}

class HeldTargetSearch {
 public:
  HeldTargetSearch(const format::Catalog& catalog, std::set<format::FieldId>* used) : catalog_(catalog), used_(used) {
    for (const auto& [id, target] : llvm::enumerate(catalog.targets))
      if (target.holder != format::none) targetsOf_[target.holder].push_back(id);
    for (const auto& [id, type] : llvm::enumerate(catalog.types)) {
      // Any `shared_ptr` has a pointer to the base of all control blocks, but only few of them can be its own.
      if (libstdcxx::isControlBlockWithDeleter(type.libraryName))
        dynamicTypes_[type.arguments.front().type].push_back(id);
      if (libstdcxx::isControlBlock(type.libraryName)) continue;
      for (const format::Field& field : type.fields)
        if (field.role != format::Field::Role::Member && catalog.types[field.type].hasVtablePointer)
          dynamicTypes_[field.type].push_back(id);
    }
  }

  std::set<format::TargetId> run(llvm::ArrayRef<format::TypeId> roots) && {
    do {
      reached_.clear();
      for (const format::TypeId root : roots) reach(root, false);
      for (std::size_t next = 0; next < reached_.size();) {
        const auto [id, isExact] = reached_[next++];
        visit(id, isExact);
      }
    } while (std::exchange(hasNewMembers_, false));
    return std::move(found_);
  }

 private:
  void reach(format::TypeId id, bool isExact) {
    if (id != format::none) reached_.insert({id, isExact});
  }

  void visit(format::TypeId id, bool isExact) {
    const format::Type& type = catalog_.types[id];
    for (const format::TargetId held : targetsOf_.lookup(id)) {
      const format::Target& target = catalog_.targets[held];
      if (found_.insert(held).second && used_ && target.isInline && target.type != format::none)
        hasNewMembers_ |= addMembersOf(catalog_, target.type, *used_);
      reach(target.type, true);
    }
    reach(type.element, type.kind == format::Kind::Array);
    for (const format::TemplateArgument& argument : type.arguments) reach(argument.type, false);
    for (std::uint32_t index = 0; index < type.fields.size(); ++index)
      if (!used_ || !needsUse(catalog_, {id, index}) || used_->contains({id, index}))
        reach(type.fields[index].type, true);
    if (!isExact || type.kind == format::Kind::Pointer)
      for (const format::TypeId other : dynamicTypes_.lookup(id)) reach(other, false);
  }

  const format::Catalog& catalog_;
  std::set<format::FieldId>* used_;
  llvm::DenseMap<format::TypeId, llvm::SmallVector<format::TargetId>> targetsOf_;  ///< By holder.
  /// For a class, those derived from it. For a pointer, the control blocks that may own it.
  llvm::DenseMap<format::TypeId, llvm::SmallVector<format::TypeId>> dynamicTypes_;
  llvm::SetVector<std::pair<format::TypeId, unsigned>> reached_;  ///< With whether the object is exactly of that type.
  std::set<format::TargetId> found_;
  bool hasNewMembers_ = false;
};

}  // namespace

std::set<format::TargetId> findHeldTargets(const format::Catalog& catalog, llvm::ArrayRef<format::TypeId> roots,
                                           std::set<format::FieldId>* used) {
  if (catalog.targets.empty()) return {};
  return HeldTargetSearch(catalog, used).run(roots);
}

bool addMembersOf(const format::Catalog& catalog, format::TypeId id, std::set<format::FieldId>& members) {
  const format::Type& type = catalog.types[id];
  bool hasGrown = type.kind == format::Kind::Array && addMembersOf(catalog, type.element, members);
  for (std::uint32_t index = 0; index < type.fields.size(); ++index) {
    hasGrown |= needsUse(catalog, {id, index}) && members.insert({id, index}).second;
    hasGrown |= addMembersOf(catalog, type.fields[index].type, members);
  }
  return hasGrown;
}

format::TargetId targetOfHelper(const llvm::GlobalValue& global) {
  const auto* function = llvm::dyn_cast<llvm::Function>(&global);
  format::TargetId id = format::none;
  return function && llvm::to_integer(metadataString(*function, targetMetadata), id) ? id : format::none;
}

void CodeUses::add(const llvm::GlobalValue& global, const FieldMarks& marks) {
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global); variable && isCopiedFromHost(*variable))
    variables.insert(variable);
  const auto* function = llvm::dyn_cast<llvm::Function>(&global);
  if (!function) return;
  const auto use = [&](llvm::StringRef label) {
    if (const std::optional<format::FieldId> field = marks.field(label)) fields.insert(*field);
  };
  llvm::for_each(metadataStrings(*function, usedFieldsMetadata), use);
  for (const llvm::Instruction& instruction : llvm::instructions(*function))
    if (const llvm::StringRef label = FieldMarks::labelOf(instruction); !label.empty()) use(label);
}

std::set<format::TargetId> CodeUses::findHeldTargets(const format::Catalog& catalog,
                                                     llvm::ArrayRef<format::TypeId> kernels, const FieldMarks& marks) {
  std::vector<format::TypeId> roots = kernels;
  for (const llvm::GlobalVariable* variable : variables)
    roots.push_back(marks.typeOf(metadataString(*variable, typeKeyMetadata)));
  std::set<format::TargetId> held = translator::findHeldTargets(catalog, roots, &fields);
  std::erase_if(held, [&](format::TargetId id) { return catalog.targets[id].type == format::none; });
  return held;
}

}  // namespace rhizome::translator
