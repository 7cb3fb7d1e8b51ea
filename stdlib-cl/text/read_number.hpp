// Numbers as `strtol` and `strtod` read them. Each function sets `errno`, and leaves `text` as it was if there is none.
#pragma once

#include <cstdint>

#include "stdlib-cl/text/binary.hpp"
#include "stdlib-cl/text/reader.hpp"

namespace rhizome::device {

enum class Sign { Signed, Unsigned };
/// C23 added the prefix "0b".
enum class Dialect { C17, C23 };

/// A `base` of 0 is chosen by the prefix.
std::uint64_t readInteger(Reader& text, unsigned base, Sign sign, Dialect dialect);
Binary readReal(Reader& text, BinaryFormat format);

}  // namespace rhizome::device
