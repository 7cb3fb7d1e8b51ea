// Reads from the host's debug information how it lays out the closures that Clang describes.
#pragma once

#include "translator/frontend/frontend.hpp"
#include "translator/host_abi/dwarf.hpp"

namespace rhizome::translator {

/// The layouts that differ from Clang's. `rootTypes` are from `matchRoots`, and `targetTypes` from `matchTargets`. A
/// closure that none of them leads to is known only by its place in the source, and is left out unless all that the
/// host has there are alike.
ClosureLayouts differingClosures(const ParsedSource& parsed, llvm::ArrayRef<llvm::DWARFDie> rootTypes,
                                 llvm::ArrayRef<llvm::DWARFDie> targetTypes, llvm::DWARFContext& dwarf);

}  // namespace rhizome::translator
