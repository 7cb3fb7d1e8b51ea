// Writing to a stream whose buffer is on the device.
#pragma once

#include "stdlib-cl/streams/console.hpp"

namespace rhizome::device {

/// Writes `text` with the stream's width and fill. Under `std::internal`, the fill follows the first `prefix` bytes.
void insertField(std::ostream& stream, const char* text, std::streamsize size, std::streamsize prefix = 0);

}  // namespace rhizome::device
