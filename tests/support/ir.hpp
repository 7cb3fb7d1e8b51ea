// LLVM IR as text, for before-and-after tests of passes.
#pragma once

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/raw_ostream.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace rhizome::testing {

/// A module with the layout of x86-64. Malformed IR throws, whether it is being parsed or printed.
class Ir {
 public:
  explicit Ir(const std::string& text) {
    const std::string layout = "target datalayout = \"e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128\" ";
    llvm::SMDiagnostic error;
    module_ = llvm::parseAssemblyString(layout + text, error, context_);
    if (!module_) throw std::invalid_argument(error.getMessage().str() + ": " + error.getLineContents().str());
    verify();
  }

  llvm::Module& module() { return *module_; }

  llvm::Function& function(llvm::StringRef name) {
    if (llvm::Function* found = module_->getFunction(name)) return *found;
    throw std::invalid_argument("no function named " + name.str());
  }

  void verify() const {
    std::string problems;
    llvm::raw_string_ostream stream(problems);
    if (llvm::verifyModule(*module_, &stream)) throw std::logic_error(problems + textOf(*module_));
  }

  /// The whole module.
  std::string print() const {
    verify();
    return textOf(*module_);
  }

  /// One function, from "define" to its closing brace, between two line breaks as in a raw string literal.
  std::string print(llvm::StringRef name) {
    verify();
    const std::string text = textOf(function(name));
    return "\n" + text.substr(text.find("define"));
  }

 private:
  template <class Printable>
  static std::string textOf(const Printable& printable) {
    std::string text;
    llvm::raw_string_ostream(text) << printable;
    return text;
  }

  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
};

}  // namespace rhizome::testing
