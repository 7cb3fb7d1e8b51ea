// Recognises those functions by the class template that they are members of.
#include "translator/frontend/key_searches.hpp"

#include "translator/frontend/declarations.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/libstdcxx.hpp"

namespace rhizome::translator {

void recordKeySearch(llvm::Function& function, const clang::FunctionDecl& written, const TypeTable& types) {
  const auto* owner = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(written.getDeclContext());
  if (!owner || !libstdcxx::searchesKeys(owner->getName())) return;
  if (libraryNameOf(*owner).empty()) return;

  const clang::TemplateArgumentList& arguments = owner->getTemplateArgs();
  setMetadataString(function, keySearchMetadata,
                    types.keyOf(arguments[libstdcxx::searchKeyArgument].getAsType()) + " " +
                        types.keyOf(arguments[libstdcxx::searchFunctorArgument].getAsType()));
}

}  // namespace rhizome::translator
