// Visits the function's syntax tree for copies, casts, pointers to members and constant addresses.
#include "translator/frontend/implicit_uses.hpp"

#include "translator/frontend/declarations.hpp"
#include "translator/frontend/field_marking.hpp"
#include "translator/frontend/statements.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

const clang::CXXRecordDecl* definedClassIn(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return record ? record->getDefinition() : nullptr;
}

/// Clang copies runs of members with one `memcpy` in these, or the whole object if they are trivial.
bool copiesMemberwise(const clang::FunctionDecl* function) {
  const auto* method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(function);
  if (!method || !method->isDefaulted()) return false;
  const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(method);
  return constructor ? constructor->isCopyOrMoveConstructor()
                     : method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator();
}

class ImplicitUses {
 public:
  explicit ImplicitUses(const clang::FunctionDecl& function) : ast_(function.getASTContext()) {
    visitCallee(&function);
    if (function.getIdentifier() && function.isInStdNamespace() && function.getName() == "make_exception_ptr")
      addThrown(function.getParamDecl(0)->getType());
    forEachStatement(function, [&](const clang::Stmt& node) { visit(node); });
  }

  llvm::SetVector<const clang::FieldDecl*> members;
  llvm::SetVector<const clang::CXXRecordDecl*> downcasts;
  std::vector<clang::QualType> thrown;
  llvm::SetVector<const clang::CXXRecordDecl*> createdClosures;

 private:
  void addThrown(clang::QualType type) {
    thrown.push_back(ast_.getExceptionObjectType(type).getCanonicalType());
    visitCreation(thrown.back());
  }

  void visitCreation(clang::QualType type) {
    useWhole(type);
    const clang::CXXRecordDecl* record = definedClassIn(type);
    if (!record) return;
    if (record->isLambda()) createdClosures.insert(record);
    for (const clang::CXXBaseSpecifier& base : record->bases()) visitCreation(base.getType());
    for (const clang::FieldDecl* member : record->fields()) visitCreation(member->getType());
  }

  void visit(const clang::Stmt& node) {
    if (const auto* construction = llvm::dyn_cast<clang::CXXConstructExpr>(&node))
      visitCallee(construction->getConstructor());
    else if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&node))
      visitCallee(call->getDirectCallee());
    else if (const auto* creation = llvm::dyn_cast<clang::CXXNewExpr>(&node))
      visitCreation(creation->getAllocatedType());
    else if (const auto* raise = llvm::dyn_cast<clang::CXXThrowExpr>(&node); raise && raise->getSubExpr())
      addThrown(raise->getSubExpr()->getType());
    else if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(&node))
      visitCast(*cast);
    else if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&node); binary && binary->isPtrMemOp())
      useAnyMember(*binary->getRHS()->getType()->castAs<clang::MemberPointerType>());
    else if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(&node))
      visitName(*name->getDecl());
    else if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(&node))
      visitName(*member->getMemberDecl());
    else if (const auto* constant = llvm::dyn_cast<clang::ConstantExpr>(&node))
      visitConstant(constant->getAPValueResult());
  }

  void visitCallee(const clang::FunctionDecl* callee) {
    if (copiesMemberwise(callee)) useWhole(llvm::cast<clang::CXXMethodDecl>(callee)->getParent());
  }

  void visitCast(const clang::CastExpr& cast) {
    const clang::QualType from = cast.getSubExpr()->getType();
    switch (cast.getCastKind()) {
      case clang::CK_BitCast:  // The result may go to `memcpy`, or be added to an `offsetof`.
      case clang::CK_PointerToIntegral:
        for (const clang::QualType pointer : {from, cast.getSubExpr()->IgnoreParenCasts()->getType()})
          if (pointer->isPointerType()) useWhole(pointer->getPointeeType());
        return;
      case clang::CK_LValueBitCast:
      case clang::CK_LValueToRValueBitCast: return useWhole(from);
      case clang::CK_BaseToDerived: return visitDowncast(cast);
      default: return;
    }
  }

  /// Casts to library classes are skipped, since the runtime knows each container's node types.
  void visitDowncast(const clang::CastExpr& cast) {
    const clang::QualType to = cast.getType()->isPointerType() ? cast.getType()->getPointeeType() : cast.getType();
    if (!libraryNameOf(*to->getAsCXXRecordDecl()).empty()) return;
    for (const clang::CXXBaseSpecifier* step : cast.path())
      if (const auto* base = definedClassIn(step->getType()); !base->isDynamicClass()) downcasts.insert(base);
  }

  void visitName(const clang::ValueDecl& named) {
    if (const auto* object = llvm::dyn_cast<clang::TemplateParamObjectDecl>(&named)) visitConstant(object->getValue());
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(&named);
    variable = variable ? variable->getInitializingDeclaration() : nullptr;
    if (const clang::APValue* value = variable ? variable->getEvaluatedValue() : nullptr) visitConstant(*value);
  }

  /// The address of a member of a variable is folded to an offset.
  void visitConstant(const clang::APValue& value) {
    if (value.isLValue()) {
      const auto* target = value.getLValueBase().dyn_cast<const clang::ValueDecl*>();
      if (target && (!value.hasLValuePath() || !value.getLValuePath().empty())) useWhole(target->getType());
    } else if (value.isStruct()) {
      for (unsigned i = 0; i < value.getStructNumBases(); ++i) visitConstant(value.getStructBase(i));
      for (unsigned i = 0; i < value.getStructNumFields(); ++i) visitConstant(value.getStructField(i));
    } else if (value.isArray()) {
      for (unsigned i = 0; i < value.getArrayInitializedElts(); ++i) visitConstant(value.getArrayInitializedElt(i));
      if (value.hasArrayFiller()) visitConstant(value.getArrayFiller());
    } else if (value.isUnion() && value.getUnionField()) {
      visitConstant(value.getUnionValue());
    }
  }

  void useWhole(clang::QualType type) { useWhole(definedClassIn(type)); }

  void useWhole(const clang::CXXRecordDecl* record) {
    if (!record || !wholes_.insert(record).second) return;
    for (const clang::CXXBaseSpecifier& base : record->bases()) useWhole(base.getType());
    for (const clang::FieldDecl* member : record->fields()) {
      use(*member);
      useWhole(member->getType());
    }
  }

  /// A pointer to a member may have been made anywhere, so it stands for each member of its type.
  void useAnyMember(const clang::MemberPointerType& pointer) {
    if (pointer.isMemberDataPointer())
      useMembersOfType(clang::QualType(pointer.getClass(), 0), pointer.getPointeeType());
  }

  bool useMembersOfType(clang::QualType owner, clang::QualType wanted) {
    const clang::CXXRecordDecl* record = definedClassIn(owner);
    if (!record) return false;
    bool found = false;
    for (const clang::CXXBaseSpecifier& base : record->bases()) found |= useMembersOfType(base.getType(), wanted);
    for (const clang::FieldDecl* member : record->fields()) {
      if (ast_.hasSimilarType(member->getType(), wanted) ||
          (member->isAnonymousStructOrUnion() && useMembersOfType(member->getType(), wanted))) {
        use(*member);
        found = true;
      }
    }
    return found;
  }

  void use(const clang::FieldDecl& member) {
    if (libraryNameOf(*member.getParent()).empty() && isTracked(member)) members.insert(&member);
  }

  clang::ASTContext& ast_;
  llvm::SmallPtrSet<const clang::CXXRecordDecl*, 8> wholes_;
};

}  // namespace

std::vector<clang::QualType> recordImplicitUses(llvm::Function& function, const clang::FunctionDecl& written,
                                                const TypeTable& types) {
  const clang::FunctionDecl* definition = written.getDefinition();
  if (!definition) return {};
  const ImplicitUses uses(*definition);
  std::vector<std::string> labels;
  std::vector<std::string> keys;
  for (const clang::FieldDecl* member : uses.members) labels.push_back(types.labelOf(*member));
  // A closure that a kernel makes may reach the host. If the host expects more captures, using one has it refused.
  for (const clang::CXXRecordDecl* closure : uses.createdClosures)
    labels.push_back(types.keyOf(written.getASTContext().getRecordType(closure)) + ":" +
                     std::to_string(closure->capture_size()));
  for (const clang::CXXRecordDecl* base : uses.downcasts)
    keys.push_back(types.keyOf(written.getASTContext().getRecordType(base)));
  setMetadataStrings(function, usedFieldsMetadata, labels);
  setMetadataStrings(function, downcastsMetadata, keys);
  return uses.thrown;
}

}  // namespace rhizome::translator
