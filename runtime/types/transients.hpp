// The lives of the transient members in a deserialized graph. Their constructors and destructors are in the glue.
#pragma once

#include "runtime/types/memory.hpp"
#include "runtime/types/module.hpp"

namespace rhizome::runtime {

/// Value-initializes the member whose bytes, all zeros, are at `at`. Returns false if `type` does not allow that.
[[nodiscard]] bool constructTransient(const Module& module, format::TypeId type, Address at);

/// Leaves zeros, which own nothing.
void destroyTransient(const Module& module, format::TypeId type, Address at);

}  // namespace rhizome::runtime
