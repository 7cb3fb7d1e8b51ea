// Finds the smallest value that holds a byte of the host's graph, and says what it is called.
#pragma once

#include <string>

#include "runtime/marshal/snapshot.hpp"

namespace rhizome::runtime::split {

struct Scalar {
  Address address = 0;
  std::uint64_t size = 1;
  bool isStructural = false;  ///< One of the pointers or lengths that a container keeps.
};

/// A byte of padding stands for itself, and a union is one value. Both throw `PackingRefused` for a packed row.
Scalar scalarAt(const Layout& layout, Address address);

std::string pathAt(const Snapshot& snapshot, Address address);

}  // namespace rhizome::runtime::split
