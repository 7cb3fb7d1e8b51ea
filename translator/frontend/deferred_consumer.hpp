// Holds back what the parser would tell the code generator, so that the whole file can be seen and adjusted before
// any IR is made.
#pragma once

#include "translator/frontend/clang.hpp"

namespace rhizome::translator {

class DeferredConsumer : public clang::ASTConsumer {
 public:
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    declarations_.insert(group.begin(), group.end());
    events_.emplace_back([group](clang::ASTConsumer& next) { next.HandleTopLevelDecl(group); });
    return true;
  }
  void HandleInlineFunctionDefinition(clang::FunctionDecl* function) override {
    record(&clang::ASTConsumer::HandleInlineFunctionDefinition, function);
  }
  void HandleTagDeclDefinition(clang::TagDecl* tag) override {
    record(&clang::ASTConsumer::HandleTagDeclDefinition, tag);
  }
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl* variable) override {
    record(&clang::ASTConsumer::HandleCXXStaticMemberVarInstantiation, variable);
  }
  void HandleVTable(clang::CXXRecordDecl* type) override { record(&clang::ASTConsumer::HandleVTable, type); }

 protected:
  /// The parser does not announce a closure, and one outside any function or namespace is part of nothing that it does.
  void addClosure(clang::CXXRecordDecl* closure) { declarations_.insert(closure); }

  /// Every declaration outside a template, instantiations included, and each once.
  std::vector<clang::Decl*> allDeclarations() const {
    llvm::SetVector<clang::Decl*> all = declarations_;
    std::vector<clang::Decl*> concrete;
    for (std::size_t next = 0; next < all.size(); ++next) {
      clang::Decl* declaration = all[next];
      if (declaration->isTemplated()) continue;
      concrete.push_back(declaration);
      if (const auto* scope = llvm::dyn_cast<clang::DeclContext>(declaration))
        all.insert(scope->decls_begin(), scope->decls_end());
    }
    return concrete;
  }

  void replay(clang::ASTConsumer& next) const {
    for (const auto& event : events_) event(next);
  }

 private:
  template <class Declaration>
  void record(void (clang::ASTConsumer::*handler)(Declaration*), Declaration* declaration) {
    declarations_.insert(declaration);
    events_.emplace_back([=](clang::ASTConsumer& next) { (next.*handler)(declaration); });
  }

  llvm::SetVector<clang::Decl*> declarations_;
  std::vector<std::function<void(clang::ASTConsumer&)>> events_;
};

}  // namespace rhizome::translator
