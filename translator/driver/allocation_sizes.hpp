// Decides whether a program pays for noting the sizes of its heap blocks.
#pragma once

#include "format/catalog.hpp"

namespace rhizome::translator {

/// Whether a root or a variable may reach an array whose length only its allocation tells: through a raw pointer or a
/// reference that is no part of a standard container, or through a `unique_ptr<T[]>` or `shared_ptr<T[]>`.
bool needsAllocationSizes(const format::Catalog& catalog);

}  // namespace rhizome::translator
