// Links a program, and translates its kernels on the way. Only the linker knows which members of which archives belong
// to the program, so it runs twice: a trial link gathers their units, and the real one adds the glue made from them.
#pragma once

#include "translator/host_abi/command.hpp"

namespace rhizome::translator {

struct LinkOptions {
  bool explains;   ///< Each kernel is described on the standard error.
  bool sanitizes;  ///< Even if no unit was compiled with `--sanitize`.
};

/// Links `objects` and the command's other inputs. Returns the linker's exit status. Throws `UserError` if a kernel
/// cannot be translated.
int linkProgram(const CompilerCommand& command, const Words& objects, LinkOptions options);

}  // namespace rhizome::translator
