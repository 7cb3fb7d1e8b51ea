// What kernels print is gathered in the buffer as records, which the host performs after the launch.
#pragma once

#include "format/console.hpp"

namespace rhizome::device {

/// Appends a record, and returns the room for the bytes that follow it. A function that fills those in a loop must be
/// `noinline`, which is how the translator knows not to let a stop cut it off.
char* appendRecord(format::Channel channel, format::Operation operation, std::uint64_t value = 0) noexcept;

}  // namespace rhizome::device
