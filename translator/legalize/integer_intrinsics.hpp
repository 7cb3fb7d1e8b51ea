// Expands LLVM's integer intrinsics, at any width.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Returns the value that replaces `call`; null if it is no integer intrinsic.
llvm::Value* expandIntegerIntrinsic(llvm::IRBuilderBase& builder, llvm::IntrinsicInst& call);

}  // namespace rhizome::translator
