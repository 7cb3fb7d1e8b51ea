// Reads the symbols that mention closures. Compilers number lambdas differently, and do not even agree on how to mangle
// the function around one, so such symbols are compared by their parts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rhizome::translator {

struct ClosureName {
  std::string
      outline;        ///< Demangled, without the lambdas' numbers, and without the signatures of functions and lambdas.
  std::string shape;  ///< The same, with their parameters.
  std::vector<unsigned> numbers;  ///< Of the lambdas, from left to right. Within a scope they rise in source order.
};

/// A symbol that cannot be demangled is its own outline and shape. `isOldGcc` says that it is from g++, with an ABI
/// before version 18.
ClosureName closureNameOf(std::string_view symbol, bool isOldGcc);

/// Whether compilers may number something in `symbol` differently: a closure, or a class without a name.
bool mentionsUnnamedType(std::string_view symbol);

}  // namespace rhizome::translator
