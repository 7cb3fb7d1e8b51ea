// Tells instances of a template apart without their symbols, which compilers spell differently.
#pragma once

#include "translator/frontend/frontend.hpp"
#include "translator/host_abi/dwarf.hpp"

namespace rhizome::translator {

/// Whether Clang's type `id` is certainly not the host compiler's `host`, judging by names, kinds of numbers and
/// template arguments. It does not look at closures.
bool areDifferent(const ParsedSource& parsed, format::TypeId id, llvm::DWARFDie host);

}  // namespace rhizome::translator
