// Finds the host's variable for each root. Where a root's type mentions a closure its symbol cannot be trusted: the
// same symbol may mean another lambda to the host compiler, and the launch would then run the wrong code.
#pragma once

#include "translator/frontend/frontend.hpp"
#include "translator/host_abi/dwarf.hpp"
#include "translator/host_abi/object_file.hpp"

namespace rhizome::translator {

/// An instance of a template, such as a root, that has a symbol and is about one type. Two templates are matched
/// at a time: the roots of types and of kernels, or the managers of `std::any` and of `std::function`.
struct OwnInstance {
  std::string symbol;
  format::TypeId type = format::none;
  bool isCallable = false;  ///< Whether it is of the second: a kernel's root, or a `std::function`'s manager.
};

struct HostInstance {
  std::string symbol;
  llvm::DWARFDie type;
  bool isCallable = false;
};

/// For each of `ours`, the one of `theirs` that it certainly is; null if there is none.
std::vector<const HostInstance*> pairInstances(const ParsedSource& parsed, const HostCompiler& host,
                                               llvm::ArrayRef<OwnInstance> ours, llvm::ArrayRef<HostInstance> theirs);

/// Gives such roots the host's symbols, or none if only Clang has the root. Returns, for each root, the host's
/// description of its type if that leads to or mentions a closure. Refuses a root unless its pairing is certain.
std::vector<llvm::DWARFDie> matchRoots(ParsedSource& parsed, const HostCompiler& host, const HostObject& object,
                                       llvm::DWARFContext& dwarf);

}  // namespace rhizome::translator
