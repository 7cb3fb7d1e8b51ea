// Visits the function's syntax tree for subscripts, pointer arithmetic, casts and accessors of views.
#include "translator/frontend/pointer_uses.hpp"

#include "translator/frontend/declarations.hpp"
#include "translator/frontend/statements.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

using Pointees = llvm::SetVector<clang::QualType>;

std::string libraryClassOf(clang::QualType type) {
  const clang::CXXRecordDecl* record =
      type->isPointerType() ? type->getPointeeCXXRecordDecl() : type->getAsCXXRecordDecl();
  return record ? libraryNameOf(*record) : "";
}

/// These are sent whole, so a pointer to one of their elements leads nowhere new.
bool isContiguousContainer(const clang::Expr& object) {
  return llvm::is_contained({"std::vector", "std::array", "std::basic_string"},
                            libraryClassOf(object.IgnoreParenImpCasts()->getType()));
}

/// What the pointers and references that lie in an object of `type` point to.
void addPointeesIn(clang::QualType type, Pointees& found) {
  const clang::Type* element = type->getBaseElementTypeUnsafe();
  if (element->isPointerType() || element->isReferenceType()) found.insert(element->getPointeeType());
  const clang::CXXRecordDecl* record = element->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return;
  for (const clang::CXXBaseSpecifier& base : record->bases()) addPointeesIn(base.getType(), found);
  for (const clang::FieldDecl* member : record->getDefinition()->fields()) addPointeesIn(member->getType(), found);
}

Pointees pointeesIn(clang::QualType type) {
  Pointees found;
  addPointeesIn(type, found);
  return found;
}

/// At any level of pointers.
bool losesConst(clang::QualType from, clang::QualType to, const clang::ASTContext& ast) {
  if (from.isConstant(ast) && !to.isConstant(ast)) return true;
  return from->isPointerType() && to->isPointerType() && losesConst(from->getPointeeType(), to->getPointeeType(), ast);
}

class PointerUseFinder {
 public:
  explicit PointerUseFinder(const clang::FunctionDecl& function)
      : ast_(function.getASTContext()), isUsers_(libraryNameOf(function).empty()) {
    forEachStatement(function, [&](const clang::Stmt& node) { visit(node); });
  }

  Pointees indexed;
  Pointees exposed;
  Pointees untraced;
  llvm::SetVector<std::pair<clang::QualType, clang::QualType>> conversions;
  bool writesConst = false;

 private:
  void visit(const clang::Stmt& node) {
    if (const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(&node))
      visitSubscript(*subscript);
    else if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&node))
      visitBinary(*binary);
    else if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&node))
      visitUnary(*unary);
    else if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(&node))
      visitCast(*cast);
    else if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&node))
      visitCall(*call);
    else if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(&node))
      visitMember(*member);
    else if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(&node))
      visitName(*name->getDecl());
    else if (const auto* deletion = llvm::dyn_cast<clang::CXXDeleteExpr>(&node); deletion && deletion->isArrayForm())
      index(*deletion->getArgument());
    else if (const auto* atomic = llvm::dyn_cast<clang::AtomicExpr>(&node))
      indexed.set_union(pointeesIn(atomic->getValueType()));  // `fetch_add` is arithmetic.
  }

  void index(const clang::Expr& pointer) {
    if (!pointer.getType()->isPointerType()) return;
    indexed.insert(pointer.getType()->getPointeeType());
    if (llvm::isa<clang::CXXThisExpr>(pointer.IgnoreParenImpCasts())) expose(pointer.getType()->getPointeeType());
  }

  void expose(clang::QualType pointee) {
    if (isUsers_) exposed.insert(pointee);
  }

  /// Type punning: the pointers in an object of `type` may be read as another type.
  void pun(clang::QualType type) {
    for (const clang::QualType pointee : pointeesIn(type)) {
      for (Pointees* all : {&indexed, &exposed, &untraced}) all->insert(pointee);
      writesConst |= pointee.isConstant(ast_);
    }
  }

  void visitSubscript(const clang::ArraySubscriptExpr& subscript) {
    if (!subscript.getBase()->IgnoreParenImpCasts()->getType()->isArrayType()) index(*subscript.getBase());
  }

  void visitBinary(const clang::BinaryOperator& binary) {
    const clang::QualType right = binary.getRHS()->getType();
    if (binary.isPtrMemOp()) untraced.set_union(pointeesIn(right->getPointeeType()));
    const bool isArithmetic =
        binary.isAdditiveOp() || binary.getOpcode() == clang::BO_AddAssign || binary.getOpcode() == clang::BO_SubAssign;
    if (!isArithmetic && !binary.isRelationalOp() && binary.getOpcode() != clang::BO_Cmp) return;
    index(*binary.getLHS());
    index(*binary.getRHS());
    // The iterators of two string_views are raw pointers, and have a distance.
    if (binary.getOpcode() == clang::BO_Sub && right->isPointerType()) expose(right->getPointeeType());
  }

  void visitUnary(const clang::UnaryOperator& unary) {
    if (unary.isIncrementDecrementOp()) index(*unary.getSubExpr());
    if (unary.getOpcode() == clang::UO_AddrOf && !unary.getType()->isMemberPointerType())
      takeAddress(*unary.getSubExpr());
  }

  void takeAddress(const clang::Expr& place) {
    const clang::Expr* inner = place.IgnoreParenImpCasts();
    const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(inner);
    if (name && llvm::isa<clang::VarDecl>(name->getDecl()) && !name->getDecl()->getType()->isReferenceType()) return;
    const auto* call = llvm::dyn_cast<clang::CXXOperatorCallExpr>(inner);
    if (call && isContiguousContainer(*call->getArg(0))) return;
    const auto* member = llvm::dyn_cast<clang::MemberExpr>(inner);
    if (!member || member->getMemberDecl()->getType()->isReferenceType()) return expose(place.getType());
    // An array of `Vec3` may be walked as floats, from `&points[0].x`.
    for (; member && isUsers_; member = llvm::dyn_cast<clang::MemberExpr>(member->getBase()->IgnoreParenImpCasts()))
      conversions.insert({ownerOf(*member), place.getType()});
  }

  static clang::QualType ownerOf(const clang::MemberExpr& member) {
    const clang::QualType base = member.getBase()->IgnoreParenImpCasts()->getType();
    return member.isArrow() ? clang::QualType(base->getPointeeOrArrayElementType(), 0) : base;
  }

  void visitCast(const clang::CastExpr& cast) {
    const clang::Expr& operand = *cast.getSubExpr();
    const clang::CastKind kind = cast.getCastKind();
    const bool isOfPointer = operand.getType()->isPointerType() && operand.isPRValue();
    const clang::QualType from = isOfPointer ? operand.getType()->getPointeeType() : operand.getType();
    const clang::QualType to =
        isOfPointer && cast.getType()->isPointerType() ? cast.getType()->getPointeeType() : cast.getType();
    const bool keepsAddress = isOfPointer ? cast.getType()->isPointerType() : cast.isGLValue();
    if (isUsers_ && (keepsAddress || kind == clang::CK_PointerToIntegral)) writesConst |= losesConst(from, to, ast_);
    switch (kind) {
      case clang::CK_LValueToRValueBitCast: return pun(operand.getType());
      case clang::CK_BaseToDerived:
      case clang::CK_Dynamic: conversions.insert({from, to}); return;
      case clang::CK_NoOp:  // It may add `const` further in, as from `T**` to `const T* const*`.
        if (keepsAddress && !ast_.hasSameUnqualifiedType(from, to)) conversions.insert({from, to});
        return;
      case clang::CK_LValueBitCast: expose(from); [[fallthrough]];
      case clang::CK_BitCast:
      case clang::CK_PointerToIntegral:
        if (!isOfPointer && kind != clang::CK_LValueBitCast) return;
        indexed.insert(from);
        if (isUsers_) pun(from);
        return;
      default: return;
    }
  }

  void visitCall(const clang::CallExpr& call) {
    const clang::FunctionDecl* callee = call.getDirectCallee();
    if (!callee || !isUsers_) return;
    const llvm::StringRef name = callee->getIdentifier() ? callee->getName() : "";
    writesConst |= returnsWithoutConst(name, call);
    if (!call.getType()->isPointerType() || libraryNameOf(*callee).empty()) return;
    const auto* method = llvm::dyn_cast<clang::CXXMemberCallExpr>(&call);
    if (!method && call.getNumArgs() == 0) return;
    const clang::Expr& object = method ? *method->getImplicitObjectArgument() : *call.getArg(call.getNumArgs() - 1);
    if (name == "addressof") return takeAddress(object);
    const bool isRangesData = callee->getOverloadedOperator() == clang::OO_Call &&
                              llvm::StringRef(libraryClassOf(call.getArg(0)->getType())).ends_with("Data");
    const bool givesPointer = isRangesData || llvm::is_contained({"data", "get", "base", "to_address"}, name) ||
                              (method && callee->getOverloadedOperator() == clang::OO_Arrow);
    if (givesPointer && !isContiguousContainer(object)) expose(call.getType()->getPointeeType());
  }

  /// The library functions that hand back a pointer to const as one that is not.
  bool returnsWithoutConst(llvm::StringRef name, const clang::CallExpr& call) const {
    if (name == "const_pointer_cast" || name == "bsearch") return true;
    const bool parsesNumber = (name.starts_with("strto") || name.starts_with("wcsto")) && call.getNumArgs() > 1;
    return parsesNumber && !call.getArg(1)->isNullPointerConstant(ast_, clang::Expr::NPC_NeverValueDependent);
  }

  void visitMember(const clang::MemberExpr& access) {
    const auto* member = llvm::dyn_cast<clang::FieldDecl>(access.getMemberDecl());
    if (!member) return visitName(*access.getMemberDecl());
    if (!libraryNameOf(*member->getParent()).empty()) return;
    writesConst |= member->isMutable();
    if (member->getParent()->isUnion()) pun(ast_.getRecordType(member->getParent()));
    // An array of one element or none, as in `char text[1]`, may stand for a longer one.
    const clang::ConstantArrayType* array = ast_.getAsConstantArrayType(member->getType());
    if (member->getType()->isIncompleteArrayType() || (array && array->getZExtSize() <= 1)) {
      indexed.insert(ownerOf(access));
      exposed.insert(ownerOf(access));
    }
  }

  /// A constant may lead to a member of a variable, which is then read without a mark.
  void visitName(const clang::ValueDecl& named) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(&named);
    const bool isConstant =
        variable ? variable->isUsableInConstantExpressions(ast_) : llvm::isa<clang::TemplateParamObjectDecl>(named);
    if (!isConstant) return;
    for (const clang::QualType pointee : pointeesIn(named.getType())) untraced.set_union(pointeesIn(pointee));
  }

  clang::ASTContext& ast_;
  bool isUsers_;  ///< False in the standard library, which stays within the views that it is given.
};

bool hasKey(clang::QualType type) { return type->isObjectType() && !type->isVariablyModifiedType(); }

}  // namespace

void recordPointerUses(llvm::Function& function, const clang::FunctionDecl& written, const TypeTable& types) {
  const clang::FunctionDecl* definition = written.getDefinition();
  if (!definition) return;
  const PointerUseFinder uses(*definition);
  const auto note = [&](llvm::StringRef kind, const Pointees& pointees) {
    std::vector<std::string> keys;
    for (const clang::QualType pointee : pointees)
      if (hasKey(pointee)) keys.push_back(types.keyOf(pointee));
    setMetadataStrings(function, kind, keys);
  };
  note(indexedTypesMetadata, uses.indexed);
  note(exposedTypesMetadata, uses.exposed);
  note(untracedTypesMetadata, uses.untraced);
  std::vector<std::string> conversions;
  for (const auto& [from, to] : uses.conversions)
    if (hasKey(from) && hasKey(to)) conversions.push_back(types.keyOf(from) + " " + types.keyOf(to));
  setMetadataStrings(function, conversionsMetadata, conversions);
  if (uses.writesConst) function.addFnAttr(writesConstAttribute);
}

}  // namespace rhizome::translator
