// Walks the type tables from a class down through its bases, members and arrays.
#include "translator/analysis/field_paths.hpp"

#include "translator/support/conventions.hpp"
#include "translator/support/libstdcxx.hpp"

namespace rhizome::translator {
namespace {

/// "ns::Grid<int>::Cell" gives "Cell".
std::string shortClassName(llvm::StringRef qualified) {
  std::string name;
  int depth = 0;
  for (const char letter : qualified) {
    depth += letter == '<';
    if (depth == 0 && letter == ':')
      name.clear();
    else if (depth == 0)
      name += letter;
    depth -= letter == '>';
  }
  const bool isUnnamed = name.empty() || name.ends_with(')');  // Such as "(lambda at k.cpp:3:5)".
  return isUnnamed ? "object" : name;
}

}  // namespace

std::optional<FieldPath> FieldPath::find(const format::Catalog& catalog, TypedPointer pointer) {
  FieldPath path;
  if (pointer.type == format::none || pointer.offset < 0) return std::nullopt;
  if (!path.descend(catalog, pointer.type, pointer.offset) || path.steps_.empty()) return std::nullopt;
  return path;
}

bool FieldPath::descend(const format::Catalog& catalog, format::TypeId id, std::uint64_t offset) {
  const format::Type& type = catalog.types[id];
  if (offset >= type.size || type.kind == format::Kind::Union) return false;
  if (type.kind == format::Kind::Array) {
    passesThroughArray_ = true;
    return descend(catalog, type.element, offset % catalog.types[type.element].size);
  }
  if (type.kind != format::Kind::Record) {
    scalar_ = &type;
    return offset == 0;
  }
  for (const format::Field& field : type.fields) {
    // A virtual base lies elsewhere in each derived class.
    if (offset < field.offset || field.bitWidth != 0 || field.role == format::Field::Role::VirtualBase) continue;
    steps_.push_back({&type, &field});
    if (descend(catalog, field.type, offset - field.offset)) return true;
    steps_.pop_back();
  }
  return false;
}

llvm::StringRef FieldPath::wordOf(const Step& step) const {
  if (!step.isLibraryPrivate()) return step.field->name;
  return &step == &steps_.back() ? libstdcxx::readableMemberName(step.field->name) : "";
}

llvm::SmallVector<llvm::StringRef> FieldPath::libraryNames() const {
  return llvm::to_vector(llvm::map_range(llvm::reverse(steps_),
                                         [](const Step& step) { return llvm::StringRef(step.owner->libraryName); }));
}

std::optional<TypedPointer> FieldPath::pointee() const {
  const bool isPointer = scalar_->kind == format::Kind::Pointer || scalar_->kind == format::Kind::Reference;
  if (!isPointer || scalar_->element == format::none) return std::nullopt;
  const bool isInArray = llvm::any_of(steps_, [](const Step& step) {
    return step.owner->libraryName == "std::vector" || step.owner->libraryName == "std::span";
  });
  return TypedPointer{scalar_->element, 0, isInArray};
}

std::vector<NamedOffset> FieldPath::offsets() const {
  std::vector<NamedOffset> found;
  std::string words;
  std::uint64_t offset = 0;
  for (const Step& step : llvm::reverse(steps_)) {
    offset += step.field->offset;
    if (const llvm::StringRef word = wordOf(step); !word.empty()) words.insert(0, "_" + word.str());
    const std::string owner = shortClassName(step.owner->name);
    const bool isInternal = owner.starts_with('_') && &step != &steps_.front();
    if (!words.empty() && !isInternal) found.insert(found.begin(), {owner + words, offset});
  }
  return found;
}

std::string FieldPath::valueName(llvm::StringRef objectName) const {
  std::string name = objectName.str();
  bool isMemberName = false;
  for (const Step& step : steps_) {
    const llvm::StringRef word = wordOf(step);
    if (word.empty()) continue;
    if (step.isLibraryPrivate()) {
      // A container's name stands for the pointer to its first element.
      if (!isMemberName || (word != "begin" && word != "data")) name = camelCase(name, word);
    } else {
      // A short name says little alone, so `position.x` becomes "positionX".
      name = isMemberName && word.size() <= 2 ? camelCase(name, word) : word.str();
      isMemberName = true;
    }
  }
  return name;
}

std::optional<RowHeader> findRowHeader(const format::Catalog& catalog, TypedPointer pointer) {
  const std::optional<FieldPath> first = FieldPath::find(catalog, pointer);
  const std::optional<FieldPath> second = FieldPath::find(catalog, {pointer.type, pointer.offset + 8});
  const std::optional<TypedPointer> pointee = first ? first->pointee() : std::nullopt;
  if (!pointee || !second) return std::nullopt;
  const format::Type& element = catalog.types[pointee->type];
  for (const llvm::StringRef owner : first->libraryNames())
    if (const auto members = libstdcxx::headerMembers(owner))
      if (first->memberName() == members->pointer && second->memberName() == members->next)
        return RowHeader{members->isSize ? static_cast<std::uint32_t>(element.size) : 0, element.alignment};
  return std::nullopt;
}

std::optional<TypedPointer> pointeeAt(const format::Catalog& catalog, TypedPointer pointer) {
  if (const std::optional<FieldPath> path = FieldPath::find(catalog, pointer)) return path->pointee();
  const format::Type& type = catalog.types[pointer.type];
  if (type.kind != format::Kind::Pointer || type.element == format::none || pointer.offset != 0) return std::nullopt;
  return TypedPointer{type.element};
}

std::optional<TypedPointer> typeOfPlace(const format::Place& place, const format::Effects& effects,
                                        const format::Catalog& catalog, format::TypeId kernelType) {
  const format::Origin& origin = effects.origins[place.origin];
  if (origin.kind == format::Origin::Kind::Self) return TypedPointer{kernelType, place.offset};
  if (origin.kind != format::Origin::Kind::Pointee) return std::nullopt;
  const std::optional<TypedPointer> holder = typeOfPlace(origin.holder, effects, catalog, kernelType);
  std::optional<TypedPointer> pointer = holder ? pointeeAt(catalog, *holder) : std::nullopt;
  if (pointer) pointer->offset = place.offset;
  return pointer;
}

}  // namespace rhizome::translator
