// Floating-point numbers as text, exactly as the host writes them. The caller writes the sign, and any "0x".
#pragma once

#include "stdlib-cl/text/binary.hpp"
#include "stdlib-cl/text/writer.hpp"

namespace rhizome::device {

/// `Briefest` is whichever of the first two is shorter, and only `writeShortest` takes it.
enum class Notation { Fixed, Scientific, General, Hexadecimal, Briefest };

/// As `printf` does. A negative `precision` is none; `keepsPoint` is the flag '#'.
void writeReal(Writer& out, Binary value, Notation notation, int precision, bool keepsPoint = false);

/// With the fewest digits that read back as `value`.
void writeShortest(Writer& out, Binary value, Notation notation);

}  // namespace rhizome::device
