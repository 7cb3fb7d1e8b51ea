// Makes Clang name lambdas, local classes and local statics as g++ does. The ABI leaves most of these names to the
// compiler, but the glue finds the host's objects by them.
#pragma once

#include "translator/frontend/clang.hpp"

namespace rhizome::translator {

/// Must run before `generator` has mangled anything.
void adoptGccNames(llvm::ArrayRef<clang::Decl*> declarations, int abiVersion, clang::CodeGenerator& generator);

/// g++ starts the `type_info` name of a file-local type with '*'. libstdc++ then tells it from a type of the same name
/// in another file.
void markLocalTypeNames(llvm::Module& module);

}  // namespace rhizome::translator
