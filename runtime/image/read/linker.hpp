// Sets the pointers of a graph whose parts have all been read, and counts the references to its shared objects.
#pragma once

#include "runtime/image/read/construction.hpp"

namespace rhizome::runtime::image {

struct LinkedRoot {
  Address address = 0;
  std::uint32_t owner = 0;
};

/// Each pointer must lead to an object of its type. Throws `FormatError`.
LinkedRoot linkPointers(GraphUnderConstruction& graph);

}  // namespace rhizome::runtime::image
