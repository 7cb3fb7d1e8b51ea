// Names for messages, as a user would write them: `std::ofstream`, not `std::basic_ofstream<char, ...>`.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace rhizome::translator {

/// Writes `std::string` for `std::basic_string<char>`, and likewise for its kin, anywhere in `name`.
std::string withStandardAliases(std::string name);

/// The qualified name of a function or variable as the demangler gives it, without parameters.
std::string demangledName(llvm::StringRef symbol);

/// The same without inline namespaces or the usual default arguments.
std::string userSpelling(llvm::StringRef symbol);

/// The same without any template arguments. A constructor, a destructor or a vtable stands for its class.
std::string briefSpelling(llvm::StringRef symbol);

bool isConstructorOrDestructor(llvm::StringRef symbol);
bool isDestructor(llvm::StringRef symbol);

}  // namespace rhizome::translator
