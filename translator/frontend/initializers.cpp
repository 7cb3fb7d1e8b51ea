// Clang evaluates the initializer, and this lays its value out as bytes.
#include "translator/frontend/initializers.hpp"

#include "translator/frontend/declarations.hpp"

namespace rhizome::translator {
namespace {

using InitializerKind = format::Initializer::Kind;

/// Larger constants are left out of the tables, unless they are all zeros.
constexpr std::size_t mostConstantBytes = 1 << 16;

class ConstantWriter {
 public:
  ConstantWriter(const clang::ASTContext& ast, clang::QualType type) : ast_(ast), bits_(ast.getTypeSize(type), 0) {}

  /// Returns false if the value holds an address. `at` counts bits.
  bool write(const clang::APValue& value, clang::QualType type, std::uint64_t at) {
    switch (value.getKind()) {
      case clang::APValue::None:
      case clang::APValue::Indeterminate: return true;
      case clang::APValue::Int: return put(value.getInt(), at);
      case clang::APValue::Float: return put(value.getFloat().bitcastToAPInt(), at);
      case clang::APValue::ComplexFloat:
        return put(value.getComplexFloatImag().bitcastToAPInt().concat(value.getComplexFloatReal().bitcastToAPInt()),
                   at);
      case clang::APValue::LValue: return value.isNullPointer();
      case clang::APValue::MemberPointer: return writeMemberPointer(value, type, at);
      case clang::APValue::Vector: return writeVector(value, type->castAs<clang::VectorType>()->getElementType(), at);
      case clang::APValue::Array: return writeArray(value, ast_.getAsArrayType(type)->getElementType(), at);
      case clang::APValue::Struct: return writeClass(value, *type->getAsCXXRecordDecl(), at);
      case clang::APValue::Union:
        return !value.getUnionField() || writeMember(value.getUnionValue(), *value.getUnionField(), at);
      default: return false;
    }
  }

  /// Without the zeros at the end.
  std::string bytes() const {
    return {reinterpret_cast<const char*>(bits_.getRawData()), llvm::divideCeil(bits_.getActiveBits(), CHAR_BIT)};
  }

 private:
  bool put(const llvm::APInt& number, std::uint64_t at) {
    bits_.insertBits(number, at);
    return true;
  }

  bool writeMemberPointer(const clang::APValue& value, clang::QualType type, std::uint64_t at) {
    const clang::ValueDecl* member = value.getMemberPointerDecl();
    if (type->isMemberFunctionPointerType()) return !member;
    if (!member) return put(llvm::APInt::getAllOnes(64), at);
    return value.getMemberPointerPath().empty() && put(llvm::APInt(64, ast_.getFieldOffset(member) / CHAR_BIT), at);
  }

  bool writeVector(const clang::APValue& value, clang::QualType element, std::uint64_t at) {
    return llvm::all_of(llvm::seq(value.getVectorLength()), [&](unsigned index) {
      return write(value.getVectorElt(index), element, at + index * ast_.getTypeSize(element));
    });
  }

  bool writeArray(const clang::APValue& value, clang::QualType element, std::uint64_t at) {
    const std::uint64_t stride = ast_.getTypeSize(element);
    return llvm::all_of(llvm::seq(value.getArraySize()), [&](unsigned index) {
      const bool isListed = index < value.getArrayInitializedElts();
      return write(isListed ? value.getArrayInitializedElt(index) : value.getArrayFiller(), element,
                   at + index * stride);
    });
  }

  bool writeClass(const clang::APValue& value, const clang::CXXRecordDecl& record, std::uint64_t at) {
    if (record.isDynamicClass()) return false;
    const clang::ASTRecordLayout& layout = ast_.getASTRecordLayout(&record);
    for (const auto& [index, base] : llvm::enumerate(record.bases())) {
      const std::uint64_t offset = ast_.toBits(layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()));
      if (!write(value.getStructBase(index), base.getType(), at + offset)) return false;
    }
    return llvm::all_of(record.fields(), [&](const clang::FieldDecl* member) {
      return writeMember(value.getStructField(member->getFieldIndex()), *member, at);
    });
  }

  bool writeMember(const clang::APValue& value, const clang::FieldDecl& member, std::uint64_t at) {
    at += ast_.getFieldOffset(&member);
    if (!member.isBitField() || !value.isInt()) return write(value, member.getType(), at);
    return put(value.getInt().trunc(std::min(member.getBitWidthValue(ast_), value.getInt().getBitWidth())), at);
  }

  const clang::ASTContext& ast_;
  llvm::APInt bits_;
};

/// Looks through conversions, braces, and constructors that are given one argument. Null if one is given none.
const clang::Expr* innermostOf(const clang::Expr* expression) {
  for (const clang::Expr* outer = nullptr; expression && outer != expression;) {
    outer = expression;
    expression = expression->IgnoreImplicit()->IgnoreParenCasts();
    if (const auto* list = llvm::dyn_cast<clang::InitListExpr>(expression); list && list->getNumInits() == 1) {
      expression = list->getInit(0);
    } else if (const auto* call = llvm::dyn_cast<clang::CXXConstructExpr>(expression)) {
      const auto given =
          llvm::count_if(call->arguments(), [](const clang::Expr* one) { return !one->isDefaultArgument(); });
      if (given <= 1) expression = given == 0 ? nullptr : call->getArg(0);
    }
  }
  return expression;
}

/// A string, a string view, a path, a pointer, or an optional of one of those.
bool holdsText(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record) return type->isPointerType();
  const std::string name = libraryNameOf(*record);
  if (name == "std::optional")
    return holdsText(llvm::cast<clang::ClassTemplateSpecializationDecl>(record)->getTemplateArgs()[0].getAsType());
  return llvm::is_contained({"std::basic_string", "std::basic_string_view", "std::filesystem::path"}, name);
}

/// The literal that `expression` is, or is a constant pointer to. Null for anything else.
const clang::StringLiteral* literalOf(const clang::Expr* expression, const clang::ASTContext& ast) {
  if (const auto* suffixed = llvm::dyn_cast<clang::UserDefinedLiteral>(expression);
      suffixed && suffixed->getNumArgs() == 2 && isFromLibrary(*suffixed->getDirectCallee()))
    expression = suffixed->getArg(0)->IgnoreImpCasts();
  if (const auto* named = llvm::dyn_cast<clang::DeclRefExpr>(expression))
    if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(named->getDecl());
        variable && variable->getType().isConstant(ast) && variable->getAnyInitializer() &&
        variable->hasGlobalStorage())
      if (const clang::Expr* inner = innermostOf(variable->getAnyInitializer());
          inner && !llvm::isa<clang::DeclRefExpr>(inner))
        return literalOf(inner, ast);
  return llvm::dyn_cast<clang::StringLiteral>(expression);
}

format::Initializer textOf(const clang::StringLiteral& literal) {
  return {InitializerKind::Text, literal.getBytes().str() + std::string(format::terminatorBytes, '\0')};
}

}  // namespace

format::Initializer initializerOf(const clang::FieldDecl& member, const LastingNames& names) {
  if (!member.hasInClassInitializer()) return {};
  const clang::Expr* expression = member.getInClassInitializer();
  const clang::QualType type = member.getType();
  if (!expression || type->isReferenceType()) return {InitializerKind::Unknown};
  const clang::Expr* innermost = innermostOf(expression);
  if (!innermost) return {};
  const clang::ASTContext& ast = member.getASTContext();
  if (const clang::StringLiteral* literal = holdsText(type) ? literalOf(innermost, ast) : nullptr)
    return textOf(*literal);

  clang::Expr::EvalResult result;
  if (!expression->EvaluateAsRValue(result, ast, /*InConstantContext=*/true) || result.HasSideEffects)
    return {InitializerKind::Computed};
  if (type->isFunctionPointerType() && result.Val.isLValue())
    if (const auto* function =
            llvm::dyn_cast_or_null<clang::FunctionDecl>(result.Val.getLValueBase().dyn_cast<const clang::ValueDecl*>()))
      return {InitializerKind::Function, names.of(*function)};
  if (result.Val.isLValue() && type->isPointerType())
    if (const auto* literal =
            llvm::dyn_cast_or_null<clang::StringLiteral>(result.Val.getLValueBase().dyn_cast<const clang::Expr*>());
        literal && result.Val.getLValueOffset().isZero())
      return textOf(*literal);
  ConstantWriter writer(ast, type);
  if (writer.write(result.Val, type, 0) && writer.bytes().size() <= mostConstantBytes)
    return {InitializerKind::Bytes, writer.bytes()};
  // What owns memory, as a string does, is no constant.
  return {type.isDestructedType() ? InitializerKind::Computed : InitializerKind::Unknown};
}

}  // namespace rhizome::translator
