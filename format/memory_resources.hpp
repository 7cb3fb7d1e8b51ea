// How a kernel allocates from one of the standard's memory resources that the host made. It takes the block from the
// arena, and the host later asks the real resource for a copy of each block that lives on.
#pragma once

#include "format/arena.hpp"

namespace rhizome::format {

/// Marks such a block. It follows the forms that the heap itself has.
inline constexpr auto resourceForm = static_cast<BlockHeader::Form>(static_cast<int>(BlockHeader::Form::Malloc) + 1);

}  // namespace rhizome::format
