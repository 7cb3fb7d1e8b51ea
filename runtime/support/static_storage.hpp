// Finds the variable, named constant or read-only segment of an executable or shared library that an address lies in.
//
// Any 64-bit value may be asked about, from any thread. What is not known gives nothing; no extent is guessed.
#pragma once

#include <cstdint>
#include <optional>

#include "runtime/support/address.hpp"

namespace rhizome::runtime {

struct StaticObject {
  Address start;
  std::uint64_t size;
};

/// The variable or named constant that holds `address`, else the one that ends there. All those of a file that the
/// translator linked are known, and the exported ones of other files; thread-local ones are not.
///
/// A literal may start where a constant of an untranslated file ends, so that address is not taken for its end.
std::optional<StaticObject> staticObjectAt(Address address);

/// The read-only segment of a loaded executable or library that holds `address`. String literals lie there.
std::optional<StaticObject> readOnlySegmentAt(Address address);

}  // namespace rhizome::runtime
