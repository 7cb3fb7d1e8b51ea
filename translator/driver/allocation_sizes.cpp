#include "translator/driver/allocation_sizes.hpp"

#include <llvm/ADT/SetVector.h>

#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

/// The runtime has a rule for each, which knows how far its pointers reach.
constexpr std::string_view classesWithKnownExtents[] = {
    "std::vector",   "std::basic_string",      "std::deque",           "std::list",       "std::forward_list",
    "std::_Rb_tree", "std::_Hashtable",        "std::unique_ptr",      "std::shared_ptr", "std::weak_ptr",
    "std::span",     "std::basic_string_view", "std::initializer_list"};

bool ownsArray(const format::Type& type, const format::Catalog& catalog) {
  if (!type.libraryName.ends_with("_ptr") || type.arguments.empty()) return false;
  const format::TypeId owned = type.arguments.front().type;
  return owned != format::none && catalog.types[owned].name.ends_with("]");
}

}  // namespace

bool needsAllocationSizes(const format::Catalog& catalog) {
  llvm::SetVector<format::TypeId> reached;
  const auto reach = [&](format::TypeId id) {
    if (id != format::none) reached.insert(id);
  };
  for (const format::Root& root : catalog.roots) reach(root.type);
  for (const format::Static& variable : catalog.statics) reach(variable.type);
  // The catalog keeps only the derived classes that a pointer to a base may mean.
  for (format::TypeId id = 0; id < catalog.types.size(); ++id)
    if (catalog.types[id].hasVtablePointer && catalog.types[id].libraryName.empty()) reach(id);

  for (std::size_t next = 0; next < reached.size(); ++next) {
    const format::Type& type = catalog.types[reached[next]];
    if (type.kind == format::Kind::Pointer || type.kind == format::Kind::Reference || ownsArray(type, catalog))
      return true;
    if (llvm::is_contained(classesWithKnownExtents, type.libraryName)) {
      for (const format::TemplateArgument& argument : type.arguments) reach(argument.type);
      continue;
    }
    reach(type.element);
    for (const format::Field& field : type.fields) reach(field.type);
  }
  return false;
}

}  // namespace rhizome::translator
