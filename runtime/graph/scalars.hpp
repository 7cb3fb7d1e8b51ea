// Finds the smallest value that holds a byte of the host's graph, and says what it is called.
#pragma once

#include <string>

#include "runtime/graph/staging.hpp"

namespace rhizome::graph {

struct Scalar {
  Address address = 0;
  std::uint64_t size = 1;
  bool isStructural = false;  ///< One of the pointers or lengths that a container keeps.
};

/// A byte of padding stands for itself, and a union is one value.
Scalar scalarAt(const Layout& layout, Address address);

std::string pathAt(const Staging& staging, Address address);

}  // namespace rhizome::graph
