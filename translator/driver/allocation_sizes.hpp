// Decides whether a program pays for noting the sizes of its heap blocks.
#pragma once

#include "format/catalog.hpp"

namespace rhizome::translator {

/// Whether a launch, an image or a comparison may meet an array whose length only its allocation tells.
bool needsAllocationSizes(const format::Catalog& catalog);

}  // namespace rhizome::translator
