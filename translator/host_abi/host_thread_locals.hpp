// Tells the runtime where a host thread keeps its `thread_local` variables, so that `Device::host()` can give each
// work-item new ones.
#pragma once

#include <span>

#include "translator/host_abi/object_file.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// The thread-local symbols that `object` defines, but for `RHIZOME_SHARED` variables, which belong to a whole group.
/// `module` is Clang's IR for the same file. Adds the local ones to those that `edit` exports.
std::vector<ThreadLocal> exportThreadLocals(const llvm::Module& module, const HostObject& object, ObjectEdit& edit);

/// Defines `format::Glue::listThreadLocals` in `glue`.
llvm::Function* defineThreadLocalLister(std::span<const Unit> units, llvm::Module& glue);

}  // namespace rhizome::translator
