// Splits an access that covers several fields, so that each piece can go to a column of its own.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Replaces a plain load or store of a number or a vector with ones of `pieceBytes` each, and returns those. Returns
/// nothing and changes nothing if it is of another kind, or that does not divide its size.
llvm::SmallVector<llvm::Instruction*> splitAccess(llvm::Instruction& access, std::uint64_t pieceBytes);

/// Replaces a short copy of constant size with loads and stores of words. Any other is left alone.
void splitCopy(llvm::MemTransferInst& copy);

}  // namespace rhizome::translator
