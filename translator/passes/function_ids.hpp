// A device has no function addresses, so each function whose address is taken gets a number instead.
#pragma once

#include "format/catalog.hpp"
#include "translator/analysis/reachability.hpp"

namespace rhizome::translator {

struct NumberedFunction {
  llvm::Function* function;
  /// Something other than a vtable holds its address, so a function pointer may.
  bool isPointedTo = false;
  FunctionSet takers;  ///< The functions that name its address.
};

/// By id. Ids are even and not 0, as an odd pointer to a member function means a virtual one.
using FunctionIds = std::map<std::uint64_t, NumberedFunction>;

/// Replaces every use of a function, other than a call, with its id. Lists in `catalog` those that the host knows.
FunctionIds numberFunctions(llvm::Module& module, format::Catalog& catalog);

}  // namespace rhizome::translator
