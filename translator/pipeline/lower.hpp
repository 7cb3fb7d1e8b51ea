// Lowers a program's linked IR to the OpenCL C of its kernels.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <functional>
#include <span>
#include <string>

#include "format/catalog.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

struct KernelOptions {
  bool unchecked = false;
  bool fastMath = false;
  bool stdpar = false;
  bool sanitize = false;  ///< One file that asks for it sanitizes all kernels of its link.
};

struct KernelRequest {
  std::string name;   ///< The name of the user's class.
  std::string entry;  ///< The symbol of `detail::enter<Kernel>`, which runs one work-item.
  format::TypeId type = format::none;
  KernelOptions options;
  bool isOptional = false;   ///< If it cannot be translated, that is a warning, and its program has only a refusal.
  std::string refusal = {};  ///< An error that rules out an optional kernel from the start.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, entry, type, options.unchecked, options.fastMath, options.stdpar, options.sanitize, isOptional,
            refusal);
  }
};

/// May skip `lower`, and fill in the catalog and the report as an earlier call with the same `inputs` did.
using LoweringMemo = std::function<void(llvm::StringRef inputs, format::Catalog&, llvm::function_ref<void()> lower)>;

/// What lowering tells the user.
struct LoweringReport {
  llvm::raw_ostream& warnings;
  bool wantsExplanations = false;
  std::string explanations = {};  ///< The text of `--explain`.
};

/// Appends one program for each request, in order, to `catalog`, with the statics, symbols and messages they need.
/// Expects the front end's IR, and `catalog.types` complete. Leaves `module` of no further use.
/// Throws `UserError` for code that cannot run on a device.
void lowerKernels(llvm::Module& module, std::span<const KernelRequest> requests, format::Catalog& catalog,
                  LoweringReport& report, const LoweringMemo& memo = {});

}  // namespace rhizome::translator
