// Adds the interposer, which records the sizes of heap blocks, to a link.
#pragma once

#include "translator/host_abi/command.hpp"
#include "translator/host_abi/object_file.hpp"

namespace rhizome::translator {

/// Writes the parts that suit the program into `folder`, and returns what to pass to the linker. That must follow the
/// program's own inputs, or an allocator in an archive would no longer be taken. `trial` is the program without them.
Words interposerArguments(const CompilerCommand& command, const HostObject& trial, const TemporaryFolder& folder);

/// Whether `program` lacks a shared library that `trial` has. Under `--as-needed`, gold and lld drop an allocator all
/// of whose functions the interposer defines.
bool lostLibrary(const HostObject& trial, const HostObject& program);
Words withoutAsNeeded(Words words);

}  // namespace rhizome::translator
