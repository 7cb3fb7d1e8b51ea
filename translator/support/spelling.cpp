// Edits the demangler's text.
#include "translator/support/spelling.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Regex.h>

#include <cstdlib>
#include <memory>

namespace rhizome::translator {
namespace {

std::string replaceEvery(std::string text, llvm::StringRef pattern, llvm::StringRef replacement) {
  for (const llvm::Regex regex(pattern); regex.match(text);) text = regex.sub(replacement, text);
  return text;
}

/// The position after the '>' that closes the '<' at `open`.
std::size_t pastArguments(const std::string& name, std::size_t open) {
  int depth = 0;
  for (std::size_t at = open; at < name.size(); ++at) {
    depth += (name[at] == '<') - (name[at] == '>');
    if (depth == 0) return at + 1;
  }
  return name.size();
}

/// In the order in which they end a list of arguments.
constexpr llvm::StringLiteral usualDefaults[] = {", std::allocator<",     ", std::equal_to<",    ", std::hash<",
                                                 ", std::less<",          ", std::char_traits<", ", std::regex_traits<",
                                                 ", std::default_delete<"};

std::string simplified(std::string name) {
  name = replaceEvery(name, R"(__cxx11::|_V2::|\(anonymous namespace\)::|\[abi:[a-z0-9]+\])", "");
  for (const llvm::StringRef argument : usualDefaults) {
    for (std::size_t at = 0; (at = name.find(argument, at)) != std::string::npos;) {
      const std::size_t end = pastArguments(name, at + argument.size() - 1);
      if (name[end] == '>')
        name.erase(at, end - at);
      else
        ++at;
    }
  }
  return withStandardAliases(name);
}

std::string withoutArguments(std::string name) {
  for (std::size_t open = 0; (open = name.find('<')) != std::string::npos;)
    name.erase(open, pastArguments(name, open) - open);
  return name;
}

/// The parts of a symbol's name. Only a mangled function has more than one.
class Demangled {
 public:
  explicit Demangled(llvm::StringRef symbol) : symbol_(symbol.split('.').first) {
    isFunction_ = !demangler_.partialDemangle(symbol_.c_str()) && demangler_.isFunction();
  }

  std::string whole() const {
    return isFunction_ ? take(demangler_.getFunctionName(nullptr, nullptr)) : llvm::demangle(symbol_);
  }
  std::string scope() const { return take(demangler_.getFunctionDeclContextName(nullptr, nullptr)); }
  std::string base() const { return take(demangler_.getFunctionBaseName(nullptr, nullptr)); }
  bool isFunction() const { return isFunction_; }
  bool isConstructorOrDestructor() const { return isFunction_ && demangler_.isCtorOrDtor(); }

 private:
  static std::string take(char* text) {
    const std::unique_ptr<char, decltype(&std::free)> owner(text, &std::free);
    return text ? text : "";
  }

  std::string symbol_;
  llvm::ItaniumPartialDemangler demangler_;
  bool isFunction_ = false;
};

}  // namespace

std::string withStandardAliases(std::string name) {
  if (name.find("std::basic_") == std::string::npos) return name;
  name = replaceEvery(name, "std::basic_([a-z_]+)<char>", R"(std::\1)");
  return replaceEvery(name, "std::basic_([a-z_]+)<wchar_t>", R"(std::w\1)");
}

std::string demangledName(llvm::StringRef symbol) { return Demangled(symbol).whole(); }

std::string userSpelling(llvm::StringRef symbol) {
  const std::string name = simplified(demangledName(symbol));
  llvm::SmallVector<llvm::StringRef> parts;
  const llvm::Regex lambda(R"(^([^(]*)(\(.*)?::(\$_[0-9]+|'lambda[0-9]*'\(.*\))::operator\(\))");
  return lambda.match(name, &parts) ? "lambda in " + parts[1].str() : name;
}

std::string briefSpelling(llvm::StringRef symbol) {
  const Demangled name(symbol);
  if (!name.isFunction()) return withoutArguments(simplified(replaceEvery(name.whole(), "^(VTT|vtable) for ", "")));
  std::string scope = withoutArguments(simplified(name.scope() + "::"));
  if (name.isConstructorOrDestructor()) return llvm::StringRef(scope).drop_back(2).str();
  return (scope == "::" ? "" : scope) + simplified(name.base());
}

bool isConstructorOrDestructor(llvm::StringRef symbol) { return Demangled(symbol).isConstructorOrDestructor(); }

bool isDestructor(llvm::StringRef symbol) {
  const Demangled name(symbol);
  return name.isConstructorOrDestructor() && name.whole().find("::~") != std::string::npos;
}

}  // namespace rhizome::translator
