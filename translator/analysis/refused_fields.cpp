// The runtime decides what is refused. This knows only the usual cases, and a test holds the two together.
#include "translator/analysis/refused_fields.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Regex.h>

#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/spelling.hpp"

namespace rhizome::translator {
namespace {

using format::Kind;
using format::TypeId;

bool isStream(const format::Type& type) {
  static const llvm::Regex names("^std::basic_[a-z]*(stream|buf)$");
  return names.match(type.libraryName);
}

bool holdsItsArguments(const format::Type& type) {
  return llvm::is_contained({"std::array", "std::pair", "std::tuple", "std::complex", "std::vector", "std::deque"},
                            type.libraryName);
}

/// A member or variable, and where the kernel first uses it.
struct Use {
  std::string name;
  llvm::Instruction* place = nullptr;
};

class RefusedFields {
 public:
  RefusedFields(const FieldMarks& marks, const format::Catalog& catalog, const std::set<format::FieldId>& uncertain)
      : marks_(marks), types_(catalog.types), used_(marks.usedFields()) {
    std::erase_if(used_, [&](format::FieldId field) { return uncertain.contains(field); });
  }

  void visit(TypeId id, const Use& use) {
    if (id == format::none) return;
    const format::Type& type = types_[id];
    if (const llvm::StringRef wayOut = wayOutOf(type); !wayOut.empty()) {
      if (use.place)
        warnAt(*use.place, llvm::formatv("a launch will refuse '{0}', since a '{1}' cannot be copied to a device; {2}",
                                         use.name, type.name, wayOut));
    } else if (type.kind == Kind::Array) {
      visit(type.element, use);
    } else if (type.kind == Kind::Reference) {
      // A reference to a stream may mean `std::cout`.
      if (!isStream(types_[type.element])) visit(type.element, use);
    } else if (holdsItsArguments(type)) {
      for (const format::TemplateArgument& argument : type.arguments) visit(argument.type, use);
    } else if (type.libraryName.empty() && visited_.insert(id).second) {
      visitFields(id, use);
    }
  }

 private:
  void visitFields(TypeId id, const Use& whole) {
    for (const auto& [index, field] : llvm::enumerate(types_[id].fields)) {
      if (field.role != format::Field::Role::Member) {
        visit(field.type, whole);
      } else if (std::ranges::binary_search(used_, format::FieldId{id, static_cast<std::uint32_t>(index)})) {
        const auto accesses = marks_.accesses(types_[id].key + ":" + std::to_string(index));
        const bool isThis = field.name == "this" && types_[field.type].kind == Kind::Pointer;
        visit(isThis ? types_[field.type].element : field.type,
              {field.name.empty() ? whole.name : field.name, accesses.empty() ? whole.place : accesses.front()});
      }
    }
  }

  /// Empty unless `type` itself is refused.
  llvm::StringRef wayOutOf(const format::Type& type) const {
    if (llvm::is_contained({"long double", "__float128", "__bf16"}, type.name)) return "use float or double";
    if (type.kind == Kind::Union && holdsPointer(type)) return "use std::variant";
    if (isStream(type)) return "keep the text in a std::string, and make the stream a local";
    return "";
  }

  bool holdsPointer(const format::Type& type) const {
    if (type.kind == Kind::Array) return holdsPointer(types_[type.element]);
    return type.kind == Kind::Pointer ||
           llvm::any_of(type.fields, [&](const format::Field& field) { return holdsPointer(types_[field.type]); });
  }

  const FieldMarks& marks_;
  const std::vector<format::Type>& types_;
  std::vector<format::FieldId> used_;
  llvm::DenseSet<TypeId> visited_;
};

llvm::Instruction* firstUseOf(llvm::Value& value) {
  for (llvm::User* user : value.users()) {
    auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
    if (!instruction && llvm::isa<llvm::ConstantExpr>(user)) instruction = firstUseOf(*user);
    if (instruction && instruction->getDebugLoc()) return instruction;
  }
  return nullptr;
}

}  // namespace

void warnOfRefusedFields(llvm::Module& module, const FieldMarks& marks, const format::Catalog& catalog, TypeId root,
                         const std::set<format::FieldId>& uncertainFields,
                         const std::set<std::string>& uncertainVariables) {
  RefusedFields fields(marks, catalog, uncertainFields);
  fields.visit(root, {});
  for (llvm::GlobalVariable& variable : module.globals()) {
    const llvm::StringRef key = metadataString(variable, typeKeyMetadata);
    if (isCopiedFromHost(variable) && !uncertainVariables.contains(llvm::demangle(variable.getName().split('.').first)))
      fields.visit(marks.typeOf(key), {userSpelling(variable.getName()), firstUseOf(variable)});
  }
}

}  // namespace rhizome::translator
