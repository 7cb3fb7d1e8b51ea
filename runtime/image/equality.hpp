// A quick way to see that two graphs are equal.
#pragma once

#include "runtime/support/address.hpp"
#include "runtime/types/module.hpp"

namespace rhizome::runtime::image {

/// Whether the values that their images would have share a 128-bit hash. False says nothing: that is also the answer
/// for a graph with raw pointers or views, and for one that cannot be serialized.
bool haveEqualImages(const TypeHandle& handle, Address first, Address second);

}  // namespace rhizome::runtime::image
