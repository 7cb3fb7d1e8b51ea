// `--stdpar` puts a folder of headers ahead of libstdc++'s, which take over the calls of parallel algorithms.
#pragma once

#include "translator/host_abi/command.hpp"
#include "translator/host_abi/object_file.hpp"

namespace rhizome::translator {

/// Where Rhizome's headers are installed.
std::string headerFolder();

/// The flags that make either compiler use those headers.
Words stdparFlags();
CompilerCommand withStdpar(CompilerCommand command);

/// `runProgram`, except that the output of a program that fails is thrown as a `UserError`, and not printed.
int runOrThrow(const Words& words);

/// Whether the object's code launches kernels or serializes, and so cannot do without its unit.
bool hasRoots(const HostObject& object);

/// Says that `source` was compiled without those headers, and gives the first of the `errors` that it had with them.
std::string hostOnlyFileWarning(const std::string& source, llvm::StringRef errors);

}  // namespace rhizome::translator
