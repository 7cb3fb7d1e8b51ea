// A worklist over the type tables, which skips the members that the kernel does not use.
#include "translator/analysis/graph_types.hpp"

#include "format/console.hpp"
#include "translator/support/libstdcxx.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

using format::TypeId;

class GraphTypes {
 public:
  GraphTypes(const format::Catalog& catalog, const format::Program* program)
      : types_(catalog.types), program_(program) {
    for (const auto& [id, type] : llvm::enumerate(types_))
      for (const format::Field& field : type.fields)
        if (field.role != format::Field::Role::Member && types_[field.type].hasVtablePointer)
          derived_[field.type].push_back(id);
    for (const format::Target& target : catalog.targets) targets_[target.holder].push_back(target.type);
    if (program)
      for (const std::uint32_t index : program->statics) reach(catalog.statics[index].type);
  }

  GraphPointers run(TypeId root) {
    found_.hasIndexedPointers = program_ && program_->pointers.mayLeaveView(root);
    reach(root);
    for (std::size_t next = 0; next < reached_.size();) visit(reached_[next++]);  // It grows meanwhile.
    return found_;
  }

 private:
  void reach(TypeId type) {
    if (type != format::none) reached_.insert(type);
  }

  void visit(TypeId id) {
    const format::Type& type = types_[id];
    found_.mayReachConsole |= type.key == format::ostreamKey;
    if (isPointer(type)) return visitPointer(type, isIndexed(type.element));
    llvm::for_each(targets_.lookup(id), [&](TypeId target) { reach(target); });
    if (libstdcxx::isBindResult(type.libraryName))
      for (const format::Field& field : type.fields) reach(field.type);
    if (type.libraryName.starts_with("std::") || type.libraryName.starts_with("__gnu_cxx::"))
      return visitStandard(type);
    reach(type.element);
    llvm::for_each(derived_.lookup(id), [&](TypeId derived) { reach(derived); });
    for (const auto& [index, field] : llvm::enumerate(type.fields))
      visitField(field, {id, static_cast<std::uint32_t>(index)});
  }

  void visitField(const format::Field& field, format::FieldId id) {
    const bool isTracked = program_ && field.role == format::Field::Role::Member && types_[id.type].libraryName.empty();
    if (isTracked && !std::ranges::binary_search(program_->usedFields, id)) return;
    if (!isPointer(types_[field.type])) return reach(field.type);
    visitPointer(types_[field.type], !program_ || program_->pointers.indexes(id));
  }

  void visitPointer(const format::Type& pointer, bool isIndexed) {
    found_.hasIndexedPointers |=
        program_ ? isIndexed || pointer.element == format::none || program_->pointers.castsDown(pointer.element)
                 : pointer.kind == format::Kind::Pointer;
    reach(pointer.element);
  }

  /// The runtime knows the extent of the pointers inside a standard class, so only its template arguments matter.
  void visitStandard(const format::Type& type) {
    for (const format::TemplateArgument& argument : type.arguments) reach(argument.type);
    visitAllocator(type);
    const TypeId element = type.arguments.empty() ? format::none : type.arguments[0].type;
    if (element == format::none) return;
    const llvm::StringRef name = type.libraryName;
    const bool isShared = name == "std::shared_ptr" || name == "std::weak_ptr";
    const bool isOwner = isShared || name == "std::unique_ptr";
    if (isOwner && types_[element].name.ends_with(']')) {
      found_.hasArrayOwners = found_.hasIndexedPointers = true;
      reach(arrayElementOf(type));
    }
    // A `shared_ptr<float>` may own an array. Only its control block tells, at run time.
    found_.hasArrayOwners |= isShared && types_[element].kind <= format::Kind::Float;
    const bool hasOwnDeleter =
        name == "std::unique_ptr" && types_[type.arguments[1].type].libraryName != "std::default_delete";
    if (hasOwnDeleter) found_.hasIndexedPointers |= isIndexed(element);
    if (!program_) return;
    if (name == "std::reference_wrapper")
      found_.hasIndexedPointers |= isIndexed(element) || program_->pointers.castsDown(element);
    if (isShared || llvm::is_contained({"std::span", "std::basic_string_view", "std::initializer_list"}, name))
      found_.hasIndexedPointers |= program_->pointers.mayLeaveView(element);
  }

  /// Only the notes on the heap say where the blocks of the user's own allocator or memory resource came from.
  void visitAllocator(const format::Type& type) {
    const std::optional<unsigned> index = libstdcxx::allocatorArgument(type.libraryName);
    found_.hasArrayOwners |= index && !types_[type.arguments[*index].type].name.starts_with("std::allocator<");
    if (index) visitStateOfAllocator(types_[type.arguments[*index].type]);
    if (type.libraryName == "std::pmr::polymorphic_allocator")
      for (const format::Field& resource : type.fields) reach(types_[resource.type].element);
    // The classes of control blocks, and of the user's resources, derive from standard ones.
    if (type.libraryName == "std::shared_ptr" || type.libraryName == "std::weak_ptr") visitControlBlocks();
    if (type.libraryName == "std::pmr::memory_resource")
      llvm::for_each(derived_.lookup(&type - types_.data()), [&](TypeId derived) { reach(derived); });
  }

  /// A container of nodes rebinds its allocator, so the kernel names the members of another type than this one.
  void visitStateOfAllocator(const format::Type& allocator) {
    if (!allocator.libraryName.empty()) return;
    for (const format::Field& field : allocator.fields) {
      const format::Type& member = types_[field.type];
      if (field.role != format::Field::Role::Member)
        visitStateOfAllocator(member);
      else if (isPointer(member))
        visitPointer(member,
                     member.element == format::none || types_[member.element].size == 1 || isIndexed(member.element));
      else
        reach(field.type);
    }
  }

  void visitControlBlocks() {
    if (std::exchange(hasVisitedControlBlocks_, true)) return;
    for (const format::Type& type : types_)
      if (type.libraryName.starts_with("std::_Sp_counted")) visitAllocator(type);
  }

  /// `T[]` is an incomplete type, which does not say what `T` is. The owner's first pointer does.
  TypeId arrayElementOf(const format::Type& owner) const {
    if (owner.kind == format::Kind::Pointer) return owner.element;
    for (const format::Field& field : owner.fields)
      if (const TypeId element = arrayElementOf(types_[field.type]); element != format::none) return element;
    return format::none;
  }

  static bool isPointer(const format::Type& type) {
    return type.kind == format::Kind::Pointer || type.kind == format::Kind::Reference;
  }
  bool isIndexed(TypeId pointee) const { return !program_ || program_->pointers.indexes(pointee); }

  const std::vector<format::Type>& types_;
  const format::Program* program_;
  llvm::DenseMap<TypeId, llvm::SmallVector<TypeId>> derived_;
  llvm::DenseMap<TypeId, llvm::SmallVector<TypeId>> targets_;  ///< By holder.
  llvm::SetVector<TypeId> reached_;
  GraphPointers found_;
  bool hasVisitedControlBlocks_ = false;
};

}  // namespace

GraphPointers findGraphPointers(const format::Catalog& catalog, TypeId root, const format::Program* program) {
  return GraphTypes(catalog, program).run(root);
}

}  // namespace rhizome::translator
