// The type_info of `int`, of `const char*` and of most standard classes is in the host's libstdc++ alone.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Defines each type_info that the program only declares, from its name. A class is taken to have no bases.
void defineMissingTypeInfos(llvm::Module& module);

}  // namespace rhizome::translator
