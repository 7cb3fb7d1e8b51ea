// Translates one file by itself, for a person or a tool that wants to see the OpenCL C.
#pragma once

#include "translator/pipeline/lower.hpp"
#include "translator/support/process.hpp"

namespace rhizome::translator {

struct StandaloneRequest {
  std::string source;
  std::string compiler = "c++";  ///< Whose headers and layouts to follow.
  Words flags;
  std::string kernel;  ///< Empty for every kernel class in the file.
  bool emitIr = false;
  bool fastest = false;  ///< The last version of each kernel, not the first.
  bool derived = false;  ///< Its derived version instead, if it has one.
  bool explain = false;
};

/// Returns OpenCL C, or the front end's IR, or an explanation of each kernel.
std::string translateFile(const StandaloneRequest& request, const KernelOptions& options);

}  // namespace rhizome::translator
