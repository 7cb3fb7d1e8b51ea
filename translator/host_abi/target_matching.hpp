// Finds the host's manager and invoker for each target of a `std::function` or `std::any`. As with roots, a symbol that
// mentions a closure cannot be trusted. But a doubt does not fail the compilation, since most targets never travel.
#pragma once

#include "translator/frontend/frontend.hpp"
#include "translator/host_abi/dwarf.hpp"
#include "translator/host_abi/object_file.hpp"

namespace rhizome::translator {

struct HostTargets {
  std::vector<llvm::DWARFDie> types;  ///< For each target; invalid unless it is paired.
  /// For `Source::inlineTargets`: those that Clang keeps elsewhere. They are refused until the file is parsed again.
  std::map<unsigned, bool> areInline;
};

/// Gives each target the host's symbols, or none unless the pairing is certain.
HostTargets matchTargets(ParsedSource& parsed, const HostCompiler& host, const HostObject& object,
                         llvm::DWARFContext& dwarf);

}  // namespace rhizome::translator
