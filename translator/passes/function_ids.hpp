// A device has no function addresses, so each function whose address is taken gets a number instead.
#pragma once

#include "format/catalog.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Ids are even and not 0, as an odd pointer to a member function means a virtual one.
using FunctionIds = llvm::MapVector<llvm::Function*, std::uint64_t>;

/// Numbers the functions whose address the program takes, on the host too. Lists in `catalog` those that a function
/// pointer of the host's may hold.
FunctionIds numberFunctions(llvm::Module& module, format::Catalog& catalog);

/// Replaces every use of a function, other than a call, with its id.
void replaceFunctionAddresses(const FunctionIds& ids);

}  // namespace rhizome::translator
