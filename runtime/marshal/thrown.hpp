// Brings an exception that left a kernel to the host, as an object of its own type.
#pragma once

#include <exception>

#include "runtime/marshal/device_view.hpp"
#include "runtime/marshal/transfers.hpp"
#include "runtime/types/plans.hpp"

namespace rhizome::runtime {

/// An exception of the standard library, by its qualified name; null for any other name.
std::exception_ptr libraryException(std::string_view type, const std::string& message);

/// The C string at a device address, cut short if it is very long or runs past `end`.
std::string readText(BufferSource& buffer, Address address, Address end);

/// A copy of the exception at the device address `object`. The host's objects stay as they are, so the copy has its
/// own of all that it owns. Throws `CopyError`, with the type's name, if there can be none.
std::exception_ptr copyException(const DeviceView& device, Address object, Address end);

}  // namespace rhizome::runtime
