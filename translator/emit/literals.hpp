// Numbers as OpenCL C literals that mean exactly the same bits.
#pragma once

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APInt.h>

#include "translator/emit/expression.hpp"

namespace rhizome::translator {

/// With the suffix of its type, if it has 32 or 64 bits.
Expression integerLiteral(const llvm::APInt& value, Sign sign);

/// A `float` or `double`: the shortest decimal that reads back, or the bits where no decimal would do.
Expression floatLiteral(const llvm::APFloat& value);

}  // namespace rhizome::translator
