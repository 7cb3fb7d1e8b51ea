#include "translator/frontend/named_values.hpp"

#include "translator/frontend/declarations.hpp"

namespace rhizome::translator {
namespace {

class MemberLister {
 public:
  MemberLister(const clang::MemberPointerType& pointer, clang::ASTContext& ast, const LastingNames& names)
      : wanted_(pointer.getPointeeType()), ast_(ast), names_(names) {}

  /// `record` lies at `offset` in the pointer's class. No such pointer can lead into a virtual base.
  void add(const clang::CXXRecordDecl& record, std::uint64_t offset) {
    for (const clang::Decl* member : record.decls()) {
      if (const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(member)) {
        addMethod(*method, offset);
      } else if (const auto* pattern = llvm::dyn_cast<clang::FunctionTemplateDecl>(member)) {
        for (const clang::FunctionDecl* instance : pattern->specializations())
          if (const auto* instanceMethod = llvm::dyn_cast<clang::CXXMethodDecl>(instance))
            addMethod(*instanceMethod, offset);
      } else if (llvm::isa<clang::FieldDecl, clang::IndirectFieldDecl>(member)) {
        addData(*llvm::cast<clang::ValueDecl>(member), offset);
      }
    }
    const clang::ASTRecordLayout& layout = ast_.getASTRecordLayout(&record);
    for (const clang::CXXBaseSpecifier& base : record.bases())
      if (const clang::CXXRecordDecl* inner = base.getType()->getAsCXXRecordDecl(); !base.isVirtual())
        add(*inner, offset + layout.getBaseClassOffset(inner).getQuantity());
  }

  std::vector<format::NamedValue> values;

 private:
  void addData(const clang::ValueDecl& member, std::uint64_t offset) {
    const auto* field = llvm::dyn_cast<clang::FieldDecl>(&member);
    if ((field && field->isBitField()) || !ast_.hasSimilarType(member.getType(), wanted_)) return;
    append(names_.ofDeclaration(member), offset + ast_.getFieldOffset(&member) / CHAR_BIT);
  }

  void addMethod(const clang::CXXMethodDecl& method, std::uint64_t offset) {
    if (!wanted_->isFunctionType() || !method.isImplicitObjectMemberFunction() ||
        llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(method) ||
        !ast_.hasSameFunctionTypeIgnoringExceptionSpec(method.getType(), wanted_))
      return;
    auto& vtables = *llvm::cast<clang::ItaniumVTableContext>(ast_.getVTableContext());
    const std::uint64_t slot = method.isVirtual() ? vtables.getMethodVTableIndex(&method) * sizeof(void*) + 1 : 0;
    append(names_.of(method), offset << format::adjustmentShift | slot);
  }

  /// A base may be repeated.
  void append(std::string name, std::uint64_t value) {
    while (llvm::is_contained(llvm::map_range(values, std::mem_fn(&format::NamedValue::name)), name)) name += '\'';
    values.push_back({std::move(name), value});
  }

  clang::QualType wanted_;
  clang::ASTContext& ast_;
  const LastingNames& names_;
};

}  // namespace

std::vector<format::NamedValue> namedValuesOf(clang::QualType type, clang::ASTContext& ast, const LastingNames& names) {
  if (const auto* pointer = type->getAs<clang::MemberPointerType>()) {
    MemberLister members(*pointer, ast, names);
    const clang::CXXRecordDecl* record = pointer->getMostRecentCXXRecordDecl()->getDefinition();
    if (record && !record->isInvalidDecl()) members.add(*record, 0);
    return std::move(members.values);
  }
  std::vector<format::NamedValue> values;
  if (const auto* enumeration = type->getAs<clang::EnumType>())
    for (const clang::EnumConstantDecl* enumerator : enumeration->getDecl()->enumerators())
      values.push_back({enumerator->getName().str(), enumerator->getInitVal().extOrTrunc(64).getZExtValue()});
  return values;
}

bool definesErrorCategory(const clang::VarDecl& variable) {
  const clang::CXXRecordDecl* record = variable.getType()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || !record->isDynamicClass() || !variable.hasGlobalStorage() ||
      variable.getTLSKind() != clang::VarDecl::TLS_None || !variable.isThisDeclarationADefinition())
    return false;
  return !record->forallBases(
      [](const clang::CXXRecordDecl* base) { return libraryNameOf(*base) != "std::error_category"; });
}

}  // namespace rhizome::translator
