// Keeps the address just past a variable from being the address of the next one.
#pragma once

#include <llvm/Object/ObjectFile.h>

#include <string>
#include <vector>

namespace rhizome::translator {

/// The bytes of `object`, with one more in each section that `-fdata-sections` made for a variable. Sections that the
/// user named stay as they are, since a program may treat their contents as one array.
std::string withPaddedVariables(const llvm::object::ObjectFile& object);

/// The symbols of the variables that this pads.
std::vector<std::string> paddedVariablesOf(const llvm::object::ObjectFile& object);

}  // namespace rhizome::translator
