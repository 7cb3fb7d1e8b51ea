// Calls OpenCL's built-in functions from IR.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace rhizome::translator {

/// Whether a built-in takes and gives its integers as signed or as unsigned.
enum class BuiltinIntegers { Unsigned, Signed };

/// Calls the overload of `name` for these types. It counts as pure unless it takes a pointer or returns nothing.
llvm::CallInst* callBuiltin(llvm::IRBuilderBase& builder, llvm::StringRef name, llvm::Type* result,
                            llvm::ArrayRef<llvm::Value*> arguments,
                            BuiltinIntegers integers = BuiltinIntegers::Unsigned);

}  // namespace rhizome::translator
