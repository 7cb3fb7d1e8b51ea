// From a program's linked IR to the OpenCL C of its kernels.
#pragma once

#include <span>
#include <string>

#include "format/catalog.hpp"

namespace llvm {
class Module;
}

namespace rhizome::translator {

struct KernelOptions {
  bool unchecked = false;
  bool fastMath = false;
};

struct KernelRequest {
  std::string name;   ///< Of the user's class.
  std::string entry;  ///< The name in the module of `detail::enter<Kernel>`.
  format::TypeId type = format::none;
  KernelOptions options;
};

/// Appends one program for each request, in order, to `catalog`, with the statics, symbols and messages they need.
/// Expects the front end's IR, with `catalog.types` complete. Consumes the module's contents.
/// Throws `UserError` for code that cannot run on a device.
/// Appends to `explanations`, unless that is null.
void lowerKernels(llvm::Module& module, std::span<const KernelRequest> requests, format::Catalog& catalog,
                  std::string* explanations = nullptr);

}  // namespace rhizome::translator
