// Brings an exception that left a kernel to the host, as an object of its own type.
#pragma once

#include <exception>

#include "runtime/graph/aftermath.hpp"
#include "runtime/graph/plans.hpp"
#include "runtime/graph/transfers.hpp"

namespace rhizome::graph {

/// An exception of the standard library, by its qualified name; null for any other name.
std::exception_ptr libraryException(std::string_view type, const std::string& message);

/// The C string at a device address, cut short if it is very long or runs past `end`.
std::string readText(const Outcome& outcome, Address address, Address end);

/// A copy of the exception at the device address `object`. The host's objects stay as they are, so the copy has its
/// own of all that it owns. Throws `Obstacle`, with the type's name, if there can be none.
std::exception_ptr copyException(const Plans& plans, const Aftermath& device, const Outcome& outcome, Address object,
                                 Address end);

}  // namespace rhizome::graph
