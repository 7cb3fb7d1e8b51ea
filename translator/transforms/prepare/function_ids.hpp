// A device has no function addresses, so each function whose address is taken gets a number instead.
#pragma once

#include "format/catalog.hpp"
#include "translator/analysis/reachability.hpp"

namespace rhizome::translator {

struct NumberedFunction {
  llvm::Function* function;
  /// Whether its address is used outside vtables, so that a function pointer may hold it.
  bool isPointedTo = false;
  FunctionSet takers;  ///< The functions whose code takes its address.
};

/// By id. Ids are even and not 0, as an odd pointer to a member function means a virtual one.
using FunctionIds = std::map<std::uint64_t, NumberedFunction>;

/// Expects the linked program. Leaves an id in place of every use of a function other than a call. Adds to `catalog`
/// the functions that the host may hold pointers to.
FunctionIds numberFunctions(llvm::Module& module, format::Catalog& catalog);

}  // namespace rhizome::translator
