// The passes that need more than the IR. Each hands parts of the `PassState` to a transform or an analysis, and stores
// the results. Where a function of the same name does the work, its header says what the pass expects and leaves.
#pragma once

#include "translator/pipeline/pass.hpp"

namespace rhizome::translator::steps {

/// Calls `transform` on a module or function, and passes the program's fault sites too if it takes them.
template <class Transform, class Ir>
void apply(Transform transform, Ir& ir, PassState& state) {
  if constexpr (std::is_invocable_v<Transform, Ir&>)
    transform(ir);
  else
    transform(ir, state.program.faults);
}

/// Visits `state.onlyFunction` if that is set, and otherwise each function with a body.
void forEachFunction(PassState& state, llvm::function_ref<void(llvm::Function&)> visit);

void numberFunctions(PassState& state);
/// Runs the stage "prepare-function" on each function that the kernels reach, and removes the others. Most of a
/// program is for the host alone, and preparing a function may cut calls, so reachability is found along the way.
void prepareReachable(PassState& state);
/// Expects Clang's code, with locals in memory. Leaves scalars in SSA form, and no `llvm.expect`.
void promoteLocals(PassState& state);
void lowerIndirectCalls(PassState& state);
/// Removes the branches that constants rule out, such as the host's side of `if (onDevice())`.
void foldConstants(PassState& state);
void refuseHostOnlyCode(PassState& state);
/// Leaves only what the kernels reach, the support functions that later passes call, and the host's vtables.
void removeUnreachable(PassState& state);
void markThrownTypes(PassState& state);
/// Copies the list of the user's source files into the module, for later passes to tell the user's lines by.
void listUserFiles(PassState& state);

/// Replaces the state's module with a new one, which holds only the kernel whose entry is `state.kernelFunction`.
void extractKernel(PassState& state);
/// Also removes the code that the kernel then no longer reaches.
void foldStreamFeatures(PassState& state);
/// Records whether the kernel draws, reads clocks, locks, exits or has `thread_local` variables.
void analyzeItemState(PassState& state);
/// Expects the front end's storage marks. Records address-dependent keys and uses of untyped storage, and erases them.
void selectTargets(PassState& state);
void analyzeStorage(PassState& state);
/// Expects the front end's field marks. Records which members, pointers and vtables the kernel uses, and erases them.
void analyzeFields(PassState& state);
/// Expects an inlined kernel. Records whether its barriers are uniform.
void analyzeBarriers(PassState& state);

/// Records the kernel's effects too. Changes nothing if they cannot be traced.
void assumeNoOverlap(PassState& state);
/// Records the proof, with the stores that fill whole arrays.
void proveChecks(PassState& state);
void eliminateChecks(PassState& state);
/// Records the derived version's arrays, and marks and records what its checks need, unless no array would gain.
void deriveCopies(PassState& state);

/// Records whether the kernel's clocks can tick.
void trackOrdering(PassState& state);

/// LLVM's -O2. Leaves no vectors that the source did not have.
void optimize(PassState& state);
/// Expects optimised code. Promotes item blocks and unrolls loops over locals, and if it did either, optimises again.
void promoteToRegisters(PassState& state);
/// Removes unused instructions, which may have types that would otherwise be refused.
void removeDeadCode(PassState& state);

void placeItemMemory(PassState& state);
/// Skips kernels with barriers, in which no work-item may leave early.
void guardRange(PassState& state);
void lowerFaults(PassState& state);
/// Expects faults lowered to returns. Leaves no way for a work-item to return while others wait at a barrier.
void lowerBarrierExits(PassState& state);
void placeSharedVariables(PassState& state);
void placeLocals(PassState& state);
/// Expects that no later pass adds a call. Leaves what the kernel reaches, and the host's vtables if it reads any.
void removeUnusedSupport(PassState& state);
void placeStatics(PassState& state);
/// Cleans up after the passes that ran since -O2, without producing anything that would need legalizing again.
void simplify(PassState& state);

void outlineBody(PassState& state);
void findNeedingLines(PassState& state);
void nameFields(PassState& state);
/// Stores the source and its arguments in `state.code`.
void emitOpencl(PassState& state);

}  // namespace rhizome::translator::steps
