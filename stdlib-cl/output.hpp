// What kernels print is gathered in the buffer as records, which the host performs after the launch.
#pragma once

#include "format/console.hpp"

namespace rhizome::device {

/// Appends a record, and returns the room for the bytes that follow it.
char* appendRecord(format::Channel channel, format::Operation operation, std::uint64_t value = 0) noexcept;

}  // namespace rhizome::device
