// An optional kernel serves a standard parallel algorithm, which can run on the host instead. So an error in it does
// not end the build: the kernel is left out, and its program holds only the error, as its refusal.
#pragma once

#include "translator/pipeline/pass.hpp"

namespace rhizome::translator {

/// Takes the optional kernels that reach host-only code, or state that a work-item has for itself, out of
/// `program.entries`, and records their errors.
void dropRefusedOptionalEntries(llvm::Module& module, ProgramState& program);

/// Calls `work`. If that throws and the kernel is optional, marks the error as that kernel's, for the next function.
void blameOptionalKernel(const KernelRequest& request, llvm::function_ref<void()> work);

/// Appends one program for each of `requests` to `catalog`. `lower` does that for those without a refusal, and is
/// called again without any optional kernel that fails in it.
void lowerUnlessRefused(llvm::MutableArrayRef<KernelRequest> requests, format::Catalog& catalog,
                        llvm::function_ref<void(llvm::ArrayRef<KernelRequest>)> lower);

}  // namespace rhizome::translator
