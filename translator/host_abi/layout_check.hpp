// Compares Clang's class layouts with the host compiler's, which the object's debug information records.
#pragma once

#include "translator/frontend/frontend.hpp"
#include "translator/host_abi/dwarf.hpp"
#include "translator/host_abi/object_file.hpp"

namespace rhizome::translator {

/// Refuses a root, naming the class, if the two disagree on anything that it holds or points to.
/// Returns their disagreements on variables and dynamic classes, which matter only if the program turns out to send
/// one. `rootTypes` are from `matchRoots`.
std::vector<LayoutError> checkLayouts(ParsedSource& parsed, llvm::ArrayRef<llvm::DWARFDie> rootTypes,
                                      const HostObject& object, llvm::DWARFContext& dwarf);

/// Refuses the targets, and drops the completions, on which the two do not agree. `targetTypes` are from
/// `matchTargets`.
void checkOptionalLayouts(ParsedSource& parsed, llvm::ArrayRef<llvm::DWARFDie> targetTypes, llvm::DWARFContext& dwarf);

}  // namespace rhizome::translator
