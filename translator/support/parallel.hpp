// A parallel loop whose outcome does not depend on the number of threads.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstddef>

namespace rhizome::translator {

/// Calls `body` for each index below `count`, on all the cores that the process may use. If some calls throw, rethrows
/// the exception of the lowest index.
void forEachInParallel(std::size_t count, llvm::function_ref<void(std::size_t)> body);

}  // namespace rhizome::translator
