// Halves the elements of a local array of integers as long as every value that is stored there provably fits.
// `std::mt19937`, for one, keeps 32-bit numbers in 624 words of 64 bits.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects optimised code. Takes large locals whose address does not escape, and that are used as one type of integer.
void narrowLocalArrays(llvm::Module& module);

}  // namespace rhizome::translator
