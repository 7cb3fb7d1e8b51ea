// Gathers the front end's metadata from every function of the kernel, and closes it under pointer conversions.
#include "translator/analysis/indexed_pointers.hpp"

#include "translator/analysis/pointer_escape.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

llvm::StringSet<> allMetadataStrings(const llvm::Module& module, llvm::StringRef kind) {
  llvm::StringSet<> all;
  for (const llvm::Function& function : module)
    for (const llvm::StringRef note : metadataStrings(function, kind)) all.insert(note);
  return all;
}

/// If a converted pointer is indexed, so is the pointer that it was converted from.
void followConversions(const llvm::StringSet<>& conversions, llvm::StringSet<>& indexed, llvm::StringSet<>& exposed) {
  for (bool hasGrown = true; hasGrown;) {
    hasGrown = false;
    for (const llvm::StringRef conversion : conversions.keys()) {
      const auto [from, to] = conversion.split(' ');
      if (!indexed.contains(to)) continue;
      hasGrown |= indexed.insert(from).second;
      exposed.insert(from);
    }
  }
}

bool isPointerOrReference(const format::Type& type) {
  return (type.kind == format::Kind::Pointer || type.kind == format::Kind::Reference) && type.element != format::none;
}

}  // namespace

format::PointerUses findPointerUses(const llvm::Module& module, const FieldMarks& marks,
                                    const format::Catalog& catalog) {
  llvm::StringSet<> indexed = allMetadataStrings(module, indexedTypesMetadata);
  llvm::StringSet<> exposed = allMetadataStrings(module, exposedTypesMetadata);
  const llvm::StringSet<> untraced = allMetadataStrings(module, untracedTypesMetadata);
  // The C string functions index `char*` and `wchar_t*`, and have no metadata that says so.
  for (const llvm::StringRef key : {"c", "w"}) indexed.insert(key);
  followConversions(allMetadataStrings(module, conversionsMetadata), indexed, exposed);

  format::PointerUses uses;
  uses.downcastTypes = marks.downcastTypes();
  uses.writesConst =
      llvm::any_of(module, [](const llvm::Function& one) { return one.hasFnAttribute(writesConstAttribute); });
  for (const auto& [id, type] : llvm::enumerate(catalog.types)) {
    if (indexed.contains(type.key)) uses.indexedTypes.push_back(id);
    if (exposed.contains(type.key)) uses.exposedTypes.push_back(id);
    for (const auto& [index, field] : llvm::enumerate(type.fields)) {
      const format::Type& pointer = catalog.types[field.type];
      if (!isPointerOrReference(pointer) || !indexed.contains(catalog.types[pointer.element].key)) continue;
      const format::Type& pointee = catalog.types[pointer.element];
      const bool isReference = pointer.kind == format::Kind::Reference;
      const bool isMarked = !untraced.contains(pointee.key) && (!isReference || type.libraryName.empty());
      if (!isMarked || !staysOnPointee(marks, type.key + ":" + std::to_string(index), isReference, pointee.size))
        uses.indexedFields.push_back({static_cast<format::TypeId>(id), static_cast<std::uint32_t>(index)});
    }
  }
  return uses;
}

}  // namespace rhizome::translator
