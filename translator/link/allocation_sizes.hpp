// Decides whether a program needs the interposer, which records the size of every heap block.
#pragma once

#include "format/catalog.hpp"

namespace rhizome::translator {

/// Whether a launch, an image or a comparison may meet an array whose length only its allocation tells.
bool needsAllocationSizes(const format::Catalog& catalog);

}  // namespace rhizome::translator
