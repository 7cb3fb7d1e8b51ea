// The patterns of `printf`.
#pragma once

#include <cstdarg>

#include "stdlib-cl/text/writer.hpp"

namespace rhizome::device {

/// Returns false at a wide character that the "C" locale lacks. A conversion that C does not define is a fault.
bool writeFormatted(Writer& out, const char* pattern, std::va_list values);

}  // namespace rhizome::device
