#include "translator/frontend/key_searches.hpp"

#include "translator/frontend/declarations.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {

void noteKeySearch(llvm::Function& function, const clang::FunctionDecl& written, const TypeTable& types) {
  const auto* owner = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(written.getDeclContext());
  if (!owner || (owner->getName() != "_Rb_tree" && owner->getName() != "_Hash_code_base")) return;
  if (libraryNameOf(*owner).empty()) return;
  constexpr unsigned key = 0;  // Among the template arguments of either.
  constexpr unsigned functor = 3;
  const clang::TemplateArgumentList& arguments = owner->getTemplateArgs();
  setNote(function, keySearchMetadata,
          types.keyOf(arguments[key].getAsType()) + " " + types.keyOf(arguments[functor].getAsType()));
}

}  // namespace rhizome::translator
