// What a pass is, and the state that it works on. passes.cpp lists the passes.
#pragma once

#include "translator/pipeline/lower.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/fault_sites.hpp"
#include "translator/transforms/layout/derived_copies.hpp"
#include "translator/transforms/memory/statics.hpp"
#include "translator/transforms/prepare/indirect_calls.hpp"
#include "translator/transforms/prepare/target_selection.hpp"

namespace rhizome::translator {

/// What all kernels of a program share. Only a `Serial` pass may change it.
struct ProgramState {
  format::Catalog& catalog;
  FaultSites faults{catalog};
  StaticLayout statics{catalog};

  // For the stage "prepare".
  std::vector<llvm::Function*> entries = {};
  /// The entries of optional kernels. One that is refused gets its error here, and leaves `entries`.
  llvm::StringMap<std::string> optionalEntries = {};
  std::vector<format::TypeId> kernelTypes = {};
  FunctionIds functionIds = {};
  std::optional<Dispatchers> dispatchers = {};
};

/// What all versions of a kernel share.
struct KernelState {
  KernelRequest request;
  format::Program result = {};
  bool hasUniformBarriers = false;
  std::vector<LayoutNote> layoutNotes = {};
  KernelTargets targets = {};
};

/// A module on its way through the passes: the whole program at first, and later one version of one kernel.
struct PassState {
  ProgramState& program;
  KernelState& kernel;
  llvm::Module* module = nullptr;
  llvm::Function* kernelFunction = nullptr;
  std::unique_ptr<llvm::Module> ownedModule = {};           ///< Null while `module` is the caller's.
  llvm::Function* onlyFunction = nullptr;                   ///< If set, passes over functions skip all others.
  format::Code code = {};                                   ///< What the passes have found out about this version.
  llvm::SmallVector<llvm::ReturnInst*> normalReturns = {};  ///< The kernel's returns before faults became returns too.
  bool isDerived = false;                                   ///< It is to be the kernel's `format::DerivedVersion`.

  /// Goes on with `kernelModule`, which holds one kernel.
  void adopt(std::unique_ptr<llvm::Module> kernelModule) {
    ownedModule = std::move(kernelModule);
    module = ownedModule.get();
    kernelFunction = findKernel(*module);
    isDerived = false;
  }
};

/// Kernels go through a pass in parallel, unless it adds to the program's tables. Then they go one at a time and in
/// order, so that the numbers in those tables do not depend on timing.
enum class Schedule : std::uint8_t { Parallel, Serial };

struct Pass {
  llvm::StringRef name;
  void (*run)(PassState&);
  Schedule schedule = Schedule::Parallel;
  bool (*isNeeded)(const PassState&) = nullptr;  ///< Null if it always is.
};

/// A named sequence of passes.
struct Stage {
  llvm::StringRef name;
  std::vector<Pass> passes;
  bool isVerified = false;  ///< Whether LLVM's verifier checks its result. That is too slow to do after every pass.
};

}  // namespace rhizome::translator
