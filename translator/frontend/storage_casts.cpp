// Wraps each such pointer in a call of a placeholder function in the syntax tree, which becomes a mark in the IR.
#include "translator/frontend/storage_casts.hpp"

#include "translator/frontend/declarations.hpp"
#include "translator/support/storage_marks.hpp"

namespace rhizome::translator {
namespace {

constexpr llvm::StringLiteral wrapperSymbol = "rhizome.storage.wrapper";

/// A few of the library's functions do nothing but cast for their caller.
bool castsForTheUser(const clang::FunctionDecl& function) {
  if (!isFromLibrary(function)) return true;
  if (function.isInStdNamespace())
    return function.getIdentifier() &&
           llvm::is_contained({"bit_cast", "as_bytes", "as_writable_bytes"}, function.getName());
  return libraryNameOf(function).empty();
}

/// Whether it is the `allocate` of a class that meets the standard's requirements for an allocator.
bool isAllocate(const clang::FunctionDecl& function) {
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
  return method && method->getIdentifier() && method->getName() == "allocate" &&
         lookUp<clang::TypedefNameDecl>(method->getParent(), "value_type") != nullptr;
}

/// Whether it is only a pointer to the next of its kind, in a class that points to the first. That pointer leads a
/// traversal to all of them, wherever they lie.
bool isFreeListEntry(clang::QualType type) {
  const clang::CXXRecordDecl* entry = type->getAsCXXRecordDecl();
  const auto* owner = entry ? llvm::dyn_cast<clang::CXXRecordDecl>(entry->getDeclContext()) : nullptr;
  if (!owner || !entry->hasDefinition() || entry->getNumBases() != 0 || entry->isDynamicClass()) return false;
  const auto pointsToEntry = [&](const clang::FieldDecl* member) {
    const clang::Type* pointer = member->getType()->getBaseElementTypeUnsafe();
    return pointer->isPointerType() && pointer->getPointeeCXXRecordDecl() == entry;
  };
  return llvm::hasSingleElement(entry->fields()) && pointsToEntry(*entry->field_begin()) &&
         llvm::any_of(owner->fields(), pointsToEntry);
}

class CastWrapper {
 public:
  explicit CastWrapper(clang::ASTContext& ast) : ast_(ast) {}

  void run(const clang::FunctionDecl& function) {
    allocated_ = isAllocate(function) ? function.getReturnType() : clang::QualType();
    llvm::SmallVector<clang::Stmt*> pending{function.getBody()};
    if (const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&function))
      for (const clang::CXXCtorInitializer* initializer : constructor->inits())
        pending.push_back(initializer->getInit());
    while (!pending.empty())
      if (clang::Stmt* next = pending.pop_back_val(); next && !mustStayConstant(*next)) visit(*next, pending);
  }

 private:
  /// A call would turn the constant initialiser of a static into code.
  static bool mustStayConstant(const clang::Stmt& node) {
    const auto* statement = llvm::dyn_cast<clang::DeclStmt>(&node);
    if (!statement) return llvm::isa<clang::ConstantExpr>(node);
    return llvm::any_of(statement->decls(), [](const clang::Decl* declaration) {
      const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
      return variable && (variable->hasGlobalStorage() || variable->isConstexpr());
    });
  }

  void visit(clang::Stmt& node, llvm::SmallVectorImpl<clang::Stmt*>& pending) {
    // A lambda's body is a function of its own.
    if (auto* lambda = llvm::dyn_cast<clang::LambdaExpr>(&node))
      return llvm::append_range(pending, lambda->capture_inits());
    auto* creation = llvm::dyn_cast<clang::CXXNewExpr>(&node);
    clang::Expr* const place = creation && isPlacement(*creation) ? creation->getPlacementArg(0) : nullptr;
    for (clang::Stmt*& child : node.children()) {
      if (!child || wrappers_.contains(child)) continue;
      pending.push_back(child == place ? place->IgnoreParenCasts() : child);
      // The user's own `operator new` may hand out any memory.
      auto* inner = llvm::dyn_cast<clang::CXXNewExpr>(child);
      if (inner && !isPlacement(*inner) && !inner->getOperatorNew()->isReplaceableGlobalAllocationFunction())
        child = wrapped(inner, writesObject, inner->getAllocatedType());
    }
    if (place && !wrappers_.contains(place) && !pointsTo(*place->IgnoreParenCasts(), creation->getAllocatedType()))
      creation->getPlacementArgs()[0] = wrapped(place, writesObject, creation->getAllocatedType());
    if (auto* cast = llvm::dyn_cast<clang::CastExpr>(&node); cast && !wrappers_.contains(cast->getSubExpr()))
      visitCast(*cast);
  }

  static bool isPlacement(const clang::CXXNewExpr& creation) {
    return creation.getOperatorNew()->isReservedGlobalPlacementOperator();
  }

  bool pointsTo(const clang::Expr& pointer, clang::QualType type) const {
    return pointer.getType()->isPointerType() && ast_.hasSameUnqualifiedType(pointer.getType()->getPointeeType(), type);
  }

  void visitCast(clang::CastExpr& cast) {
    clang::Expr* const operand = cast.getSubExpr();
    clang::QualType from = operand->getType();
    clang::QualType to = cast.getType();
    // The container, or the pointer that keeps the result, says what objects are built there.
    if (!allocated_.isNull() && ast_.hasSameType(to, allocated_)) return;
    switch (cast.getCastKind()) {
      case clang::CK_LValueToRValueBitCast:
        if (ast_.hasSameUnqualifiedType(from, to)) return;
        return cast.setSubExpr(contentsOf(to) != Contents::Numbers ? wrapped(operand, readsObject, to)
                                                                   : wrapped(operand, exposesObject, from));
      case clang::CK_IntegralToPointer:
        if (!to->isPointerType()) return;
        from = ast_.VoidTy;
        to = to->getPointeeType();
        break;
      case clang::CK_BitCast:
        if (!from->isPointerType() || !to->isPointerType()) return;
        from = from->getPointeeType();
        to = to->getPointeeType();
        break;
      case clang::CK_LValueBitCast: break;
      default: return;
    }
    const bool isToObject = contentsOf(to) != Contents::Numbers;
    if (ast_.hasSameUnqualifiedType(from, to) || (!isToObject && contentsOf(from) == Contents::Numbers)) return;
    // The result is wrapped, not the operand, whose type may promise more alignment than a packed member has.
    clang::Expr* const result = copyOf(cast);
    cast.setSubExpr(isToObject ? wrapped(result, readsObject | writesObject, to)
                               : wrapped(result, exposesObject, from));
    if (cast.getCastKind() == clang::CK_IntegralToPointer) cast.setCastKind(clang::CK_BitCast);
  }

  enum class Contents : std::uint8_t { Numbers, Pointers, Functions };

  Contents contentsOf(clang::QualType whole) {
    const clang::Type* type = whole.getAtomicUnqualifiedType()->getBaseElementTypeUnsafe();
    if (type->isFunctionPointerType() || type->isFunctionReferenceType() || type->isMemberFunctionPointerType())
      return Contents::Functions;
    if (type->isPointerType() || type->isReferenceType()) return Contents::Pointers;
    const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
    record = record ? record->getDefinition() : nullptr;
    if (!record) return Contents::Numbers;
    if (const auto known = contents_.find(record); known != contents_.end()) return known->second;
    Contents most = record->isDynamicClass() ? Contents::Pointers : Contents::Numbers;
    for (const clang::CXXBaseSpecifier& base : record->bases()) most = std::max(most, contentsOf(base.getType()));
    for (const clang::FieldDecl* member : record->fields()) most = std::max(most, contentsOf(member->getType()));
    return contents_[record] = most;
  }

  /// Whether `place` is an array of, or a pointer to, numbers wider than a byte, like `std::uint64_t storage[4]`.
  bool isOfWideNumbers(const clang::Expr& place) const {
    const clang::QualType type = place.getType();
    if (!type->isPointerType() && !type->isArrayType()) return false;
    const clang::Type* number = type->getPointeeOrArrayElementType()->getBaseElementTypeUnsafe();
    return number->isArithmeticType() && ast_.getTypeSize(number) > CHAR_BIT;
  }

  /// `wrapper(place, mark)`, which has the type of `place`; or else `place`, if `object` is only numbers.
  clang::Expr* wrapped(clang::Expr* place, unsigned mark, clang::QualType object) {
    if (contentsOf(object) == Contents::Numbers || ((mark & exposesObject) == 0 && isFreeListEntry(object)))
      return place;
    if (contentsOf(object) == Contents::Functions) mark |= holdsFunctions;
    if (isOfWideNumbers(*place->IgnoreParenCasts())) mark |= isInWideNumbers;
    const clang::SourceLocation where = place->getExprLoc();
    const clang::QualType type = place->getType();
    clang::FunctionDecl* wrapper = declareWrapper(place->isGLValue() ? ast_.getLValueReferenceType(type) : type);
    clang::Expr* name =
        clang::DeclRefExpr::Create(ast_, {}, {}, wrapper, false, where, wrapper->getType(), clang::VK_LValue);
    name = clang::ImplicitCastExpr::Create(ast_, ast_.getPointerType(wrapper->getType()),
                                           clang::CK_FunctionToPointerDecay, name, nullptr, clang::VK_PRValue, {});
    clang::Expr* const number = clang::IntegerLiteral::Create(ast_, llvm::APInt(32, mark), ast_.UnsignedIntTy, where);
    clang::Expr* const call = clang::CallExpr::Create(
        ast_, name, {place, number}, type, place->isGLValue() ? clang::VK_LValue : clang::VK_PRValue, where, {});
    wrappers_.insert(call);
    return call;
  }

  clang::FunctionDecl* declareWrapper(clang::QualType type) {
    const std::array<clang::QualType, 2> types{type, ast_.UnsignedIntTy};
    const auto details = clang::FunctionProtoType::ExtProtoInfo().withExceptionSpec(
        clang::FunctionProtoType::ExceptionSpecInfo(clang::EST_BasicNoexcept));
    clang::FunctionDecl* wrapper =
        clang::FunctionDecl::Create(ast_, ast_.getTranslationUnitDecl(), {}, {}, &ast_.Idents.get("wrapper"),
                                    ast_.getFunctionType(type, types, details), nullptr, clang::SC_Extern);
    llvm::SmallVector<clang::ParmVarDecl*, 2> parameters;
    for (const clang::QualType one : types)
      parameters.push_back(
          clang::ParmVarDecl::Create(ast_, wrapper, {}, {}, nullptr, one, nullptr, clang::SC_None, nullptr));
    wrapper->setParams(parameters);
    wrapper->addAttr(clang::AsmLabelAttr::CreateImplicit(ast_, wrapperSymbol, /*IsLiteralLabel=*/false));
    return wrapper;
  }

  /// A copy of `cast`. It is explicit, because Clang's code generator assumes that of any cast of an lvalue.
  clang::Expr* copyOf(clang::CastExpr& cast) const {
    const clang::QualType type = cast.getType();
    clang::TypeSourceInfo* written =
        ast_.getTrivialTypeSourceInfo(cast.isGLValue() ? ast_.getLValueReferenceType(type) : type);
    return clang::CStyleCastExpr::Create(ast_, type, cast.isGLValue() ? clang::VK_LValue : clang::VK_PRValue,
                                         cast.getCastKind(), cast.getSubExpr(), nullptr, {}, written,
                                         cast.getBeginLoc(), cast.getEndLoc());
  }

  clang::ASTContext& ast_;
  clang::QualType allocated_;  ///< The result of the current function, if that is an allocator's `allocate`.
  llvm::DenseMap<const clang::CXXRecordDecl*, Contents> contents_;
  llvm::DenseSet<const clang::Stmt*> wrappers_;  ///< The instances of a template share parts of their bodies.
};

}  // namespace

void wrapStorageCasts(clang::ASTContext& ast, llvm::ArrayRef<clang::Decl*> declarations) {
  CastWrapper wrapper(ast);
  for (const clang::Decl* declaration : declarations) {
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    if (function && function->doesThisDeclarationHaveABody() && castsForTheUser(*function)) wrapper.run(*function);
  }
}

void markStorageCasts(llvm::Module& module) {
  llvm::Function* wrapper = module.getFunction(wrapperSymbol);
  if (!wrapper) return;
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Constant* text = builder.CreateGlobalString(storageMarkText, "mark", 0, &module);
  llvm::Constant* null = llvm::ConstantPointerNull::get(builder.getPtrTy());
  for (llvm::User* user : llvm::make_early_inc_range(wrapper->users())) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    builder.SetInsertPoint(call);
    call->replaceAllUsesWith(
        builder.CreateIntrinsic(llvm::Intrinsic::ptr_annotation, {builder.getPtrTy(), builder.getPtrTy()},
                                {call->getArgOperand(0), text, null, call->getArgOperand(1), null}));
    call->eraseFromParent();
  }
  wrapper->eraseFromParent();
}

}  // namespace rhizome::translator
