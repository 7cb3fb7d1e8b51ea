#include "translator/passes/recursion.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"

namespace rhizome::translator {

void refuseRecursion(llvm::Module& module) {
  for (llvm::Function& function : module)
    if (callersOf({&function}).contains(&function))
      throw errorAt(*callsOf(&function).front(), "'" + sourceName(function) + "' is recursive");
}

}  // namespace rhizome::translator
