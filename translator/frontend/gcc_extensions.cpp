// `int a[n] = {1};` becomes `int a[n], *unused = (initialize(a, {1}), nullptr);`, and the maths functions get constexpr
// overloads. The headers for both are in stdlib-cl/include.
#include "translator/frontend/gcc_extensions.hpp"

#include <clang/Basic/CharInfo.h>
#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace rhizome::translator {
namespace {

/// Offsets into a file.
struct InitializedArray {
  llvm::StringRef name;
  std::size_t rank = 0;
  std::size_t declaratorEnd = 0;
  std::size_t initializerBegin = 0;
  std::size_t initializerEnd = 0;
};

std::size_t offsetOf(llvm::StringRef text, unsigned line, unsigned column) {
  llvm::StringRef rest = text;
  for (unsigned skipped = 1; skipped < line; ++skipped) rest = rest.split('\n').second;
  return std::min(text.size() - rest.size() + column - 1, text.size());
}

/// Clang's error points at an array's name, or at its first length.
std::size_t nameBeginOf(llvm::StringRef text, std::size_t error) {
  llvm::StringRef before = text.take_front(error).rtrim();
  if (!before.consume_back("[")) return error;
  before = before.rtrim();
  while (!before.empty() && clang::isAsciiIdentifierContinue(before.back())) before = before.drop_back();
  return before.size();
}

/// Nothing if a macro or a type alias hides part of the declaration.
std::optional<InitializedArray> initializedArrayAt(llvm::StringRef text, std::size_t nameBegin,
                                                   const clang::LangOptions& language) {
  clang::Lexer lexer({}, language, text.begin(), text.begin() + nameBegin, text.end());
  clang::Token token;
  std::size_t previousEnd = 0;
  const auto advance = [&] {
    previousEnd = lexer.getCurrentBufferOffset();
    lexer.LexFromRawLexer(token);
  };
  const auto skipGroup = [&](clang::tok::TokenKind open, clang::tok::TokenKind close) {
    int depth = 0;
    do {
      depth += static_cast<int>(token.is(open)) - static_cast<int>(token.is(close));
      advance();
    } while (depth > 0 && token.isNot(clang::tok::eof));
  };

  advance();
  if (token.isNot(clang::tok::raw_identifier)) return std::nullopt;
  InitializedArray array{.name = token.getRawIdentifier()};
  for (advance(); token.is(clang::tok::l_square); ++array.rank) skipGroup(clang::tok::l_square, clang::tok::r_square);
  array.declaratorEnd = previousEnd;
  if (token.is(clang::tok::equal)) advance();
  if (array.rank == 0 || !token.isOneOf(clang::tok::l_brace, clang::tok::string_literal)) return std::nullopt;
  array.initializerBegin = lexer.getCurrentBufferOffset() - token.getLength();
  if (token.is(clang::tok::l_brace)) skipGroup(clang::tok::l_brace, clang::tok::r_brace);
  while (token.is(clang::tok::string_literal)) advance();
  array.initializerEnd = previousEnd;
  return array;
}

/// What to insert before the rest of `text`, so that it has its own line and column again.
std::string positionDirective(llvm::StringRef text, std::size_t offset) {
  const llvm::StringRef before = text.take_front(offset);
  const std::size_t column = offset - (before.rfind('\n') + 1);
  return llvm::formatv("\n#line {0}\n{1}", before.count('\n') + 1, std::string(column, ' '));
}

std::string withoutArrayInitializers(llvm::StringRef text, const std::set<GccExtensions::Position>& errors,
                                     const clang::LangOptions& language) {
  std::string result;
  std::size_t copied = 0;
  for (const auto& [line, column] : errors) {
    const std::size_t error = offsetOf(text, line, column);
    const std::optional<InitializedArray> array = initializedArrayAt(text, nameBeginOf(text, error), language);
    if (!array || error < copied) continue;
    result += text.slice(copied, array->declaratorEnd);
    result += llvm::formatv(", *__initialized_{0} = (__rhizome_array(&{1}{0}, sizeof {0}).template __initialize<{2}>(",
                            array->name, std::string(array->rank, '*'), array->rank);
    const llvm::StringRef initializer = text.slice(array->initializerBegin, array->initializerEnd);
    // `{0}` clears an array of any type, though 0 may not convert to an element.
    if (initializer.find_first_not_of("{0} ") != llvm::StringRef::npos)
      result += positionDirective(text, array->initializerBegin) + initializer.str();
    result += "), nullptr)" + positionDirective(text, array->initializerEnd);
    copied = array->initializerEnd;
  }
  return result + text.drop_front(copied).str();
}

}  // namespace

void GccExtensions::learnFrom(const clang::Diagnostic& diagnostic) {
  namespace diag = clang::diag;
  if (diagnostic.getID() == diag::err_variable_object_no_init) {
    const clang::PresumedLoc place = diagnostic.getSourceManager().getPresumedLoc(diagnostic.getLocation());
    initializedArrays[place.getFilename()].emplace(place.getLine(), place.getColumn());
  }
  // Clang does not always say which call is no constant.
  hasConstantMaths |=
      llvm::is_contained<unsigned>({diag::note_constexpr_invalid_function, diag::note_invalid_subexpr_in_const_expr,
                                    diag::note_constexpr_var_init_non_constant, diag::err_vla_decl_in_file_scope,
                                    diag::err_vla_decl_has_static_storage, diag::err_typecheck_field_variable_size},
                                   diagnostic.getID());
}

void GccExtensions::applyTo(clang::CompilerInstance& compiler) const {
  clang::PreprocessorOptions& options = compiler.getPreprocessorOpts();
  if (!initializedArrays.empty()) options.Includes.insert(options.Includes.begin(), "rhizome_variable_arrays.h");
  for (const auto& [path, errors] : initializedArrays) {
    const auto file = compiler.getFileManager().getBufferForFile(path);
    // Positions would not be those of the text.
    if (!file || (*file)->getBuffer().contains("#line")) continue;
    const std::string text = withoutArrayInitializers((*file)->getBuffer(), errors, compiler.getLangOpts());
    options.addRemappedFile(path, llvm::MemoryBuffer::getMemBufferCopy(text, path).release());
  }
  if (hasConstantMaths) options.Includes.insert(options.Includes.begin(), "rhizome_constant_maths.h");
}

}  // namespace rhizome::translator
