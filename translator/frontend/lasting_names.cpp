// Edits the names that Clang prints.
#include "translator/frontend/lasting_names.hpp"

#include <clang/AST/ASTLambda.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/xxhash.h>

#include "translator/frontend/declarations.hpp"
#include "translator/support/spelling.hpp"

namespace rhizome::translator {
namespace {

/// Of its tokens, so that spacing and comments do not count.
std::uint32_t hashOfText(const clang::CXXRecordDecl& closure) {
  const clang::ASTContext& ast = closure.getASTContext();
  const clang::SourceManager& sources = ast.getSourceManager();
  const clang::SourceRange range(closure.getLocation(), closure.getLambdaCallOperator()->getEndLoc());
  const std::string text =
      clang::Lexer::getSourceText(sources.getExpansionRange(range), sources, ast.getLangOpts()).str();
  clang::Lexer lexer({}, ast.getLangOpts(), text.data(), text.data(), text.data() + text.size());
  std::string tokens;
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token))
    tokens.append(lexer.getBufferLocation() - token.getLength(), token.getLength()).push_back(' ');
  return llvm::xxh3_64bits(tokens);
}

/// The function, class or namespace that a closure is written in. Null for the global namespace.
const clang::NamedDecl* scopeOf(const clang::CXXRecordDecl& closure) {
  const clang::DeclContext* scope = closure.getDeclContext();
  if (clang::isLambdaCallOperator(scope)) return scopeOf(*llvm::cast<clang::CXXRecordDecl>(scope->getParent()));
  return llvm::dyn_cast<clang::NamedDecl>(scope);
}

}  // namespace

LastingNames::LastingNames(const clang::ASTContext& ast, llvm::ArrayRef<const clang::CXXRecordDecl*> classes)
    : ast_(ast) {
  for (const clang::CXXRecordDecl* record : classes)
    if (record->isLambda()) closures_.try_emplace(positionOf(record->getLocation(), ast), record);
}

std::string LastingNames::of(clang::QualType type) const {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record && record->isLambda() ? ofClosure(*record, /*withArguments=*/true)
                                      : withoutPositions(displayName(type, ast_));
}

std::string LastingNames::of(const clang::FunctionDecl& function) const {
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
  const bool isOfClosure = method && method->getParent()->isLambda();
  return (isOfClosure ? ofClosure(*method->getParent(), /*withArguments=*/true) : ofDeclaration(function)) +
         (method && method->isInstance() ? ": method " : ": ") + signatureOf(function.getType());
}

std::string LastingNames::ofDeclaration(const clang::NamedDecl& declaration) const {
  clang::PrintingPolicy policy = ast_.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  policy.PrintCanonicalTypes = true;
  std::string name;
  llvm::raw_string_ostream stream(name);
  declaration.getNameForDiagnostic(stream, policy, /*Qualified=*/true);
  return withoutPositions(withStandardAliases(name));
}

std::string LastingNames::signatureOf(clang::QualType function) const {
  return of(ast_.getFunctionTypeWithExceptionSpec(function.getCanonicalType(), {}));
}

std::string LastingNames::ofClosure(const clang::CXXRecordDecl& closure, bool withArguments) const {
  const clang::NamedDecl* scope = scopeOf(closure);
  const std::string place = !scope ? "::" : withArguments ? ofDeclaration(*scope) : scope->getNameAsString();
  return llvm::formatv("(lambda {0:x-8} in {1})", hashOfText(closure), place);
}

std::string LastingNames::withoutPositions(std::string name) const {
  static const llvm::Regex start(R"(\((lambda|(unnamed|anonymous)( [a-z]+)?) at )");
  static const llvm::Regex end(R"(:[0-9]+:[0-9]+\))");
  llvm::SmallVector<llvm::StringRef> opening;
  llvm::SmallVector<llvm::StringRef> closing;
  while (llvm::StringRef(name).contains(" at ") && start.match(name, &opening) &&
         end.match(opening[0].end(), &closing)) {
    const clang::CXXRecordDecl* closure =
        closures_.lookup({opening[0].end(), static_cast<std::size_t>(closing[0].end() - 1 - opening[0].end())});
    const std::string lasting = closure ? ofClosure(*closure, /*withArguments=*/false) : "(" + opening[1].str() + ")";
    name.replace(opening[0].begin() - name.data(), closing[0].end() - opening[0].begin(), lasting);
  }
  return name;
}

}  // namespace rhizome::translator
