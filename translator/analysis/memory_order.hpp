// Tells whether a kernel needs its atomic operations only to be atomic, or also to order its other accesses. The second
// takes a device-wide fence, which some devices lack.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// An operation that may release, if an access before one may conflict with an access after one that acquires.
/// Otherwise null. Expects all calls to be direct. The allocator does not count, since it can do without the fence.
llvm::Instruction* findOrderingAtomic(llvm::Function& kernel);

}  // namespace rhizome::translator
