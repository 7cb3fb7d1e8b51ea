// Every pass, in order. The header of each function named here says what it expects and what it leaves.
// Each pass has a test, tests/translator/passes/NAME.ll.
#include "translator/pipeline/passes.hpp"

#include "translator/analysis/item_state.hpp"
#include "translator/legalize/accesses.hpp"
#include "translator/legalize/atomic_operations.hpp"
#include "translator/legalize/by_value.hpp"
#include "translator/legalize/control_flow.hpp"
#include "translator/legalize/half.hpp"
#include "translator/legalize/intrinsics.hpp"
#include "translator/legalize/long_double.hpp"
#include "translator/legalize/memory_intrinsics.hpp"
#include "translator/legalize/odd_integers.hpp"
#include "translator/legalize/unsupported.hpp"
#include "translator/legalize/vectors.hpp"
#include "translator/legalize/wide_arithmetic.hpp"
#include "translator/pipeline/runner.hpp"
#include "translator/pipeline/steps.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/transforms/allocation/item_blocks.hpp"
#include "translator/transforms/barriers/atomic_marks.hpp"
#include "translator/transforms/barriers/convergence.hpp"
#include "translator/transforms/barriers/critical_sections.hpp"
#include "translator/transforms/barriers/reconvergence.hpp"
#include "translator/transforms/barriers/spin_loops.hpp"
#include "translator/transforms/exceptions/type_infos.hpp"
#include "translator/transforms/exceptions/uncaught.hpp"
#include "translator/transforms/exceptions/unwinding.hpp"
#include "translator/transforms/faults/checks.hpp"
#include "translator/transforms/faults/fault_positions.hpp"
#include "translator/transforms/faults/stop_polls.hpp"
#include "translator/transforms/finalize/inlining.hpp"
#include "translator/transforms/finalize/value_names.hpp"
#include "translator/transforms/memory/accumulators.hpp"
#include "translator/transforms/memory/item_variables.hpp"
#include "translator/transforms/memory/narrow_arrays.hpp"
#include "translator/transforms/memory/private_locals.hpp"
#include "translator/transforms/memory/recursion.hpp"
#include "translator/transforms/memory/small_objects.hpp"
#include "translator/transforms/memory/twisters.hpp"
#include "translator/transforms/prepare/coroutines.hpp"
#include "translator/transforms/prepare/device_library.hpp"
#include "translator/transforms/prepare/host_details.hpp"
#include "translator/transforms/prepare/host_only_code.hpp"
#include "translator/transforms/prepare/on_device.hpp"
#include "translator/transforms/prepare/printf_patterns.hpp"
#include "translator/transforms/prepare/simd.hpp"
#include "translator/transforms/prepare/streams.hpp"
#include "translator/transforms/prepare/thread_locals.hpp"
#include "translator/transforms/prepare/variable_names.hpp"
#include "translator/transforms/prepare/variadics.hpp"
#include "translator/transforms/sanitize/access_checks.hpp"
#include "translator/transforms/sanitize/call_stack.hpp"
#include "translator/transforms/sanitize/heap_blocks.hpp"
#include "translator/transforms/sanitize/iterator_checks.hpp"
#include "translator/transforms/sanitize/library.hpp"
#include "translator/transforms/sanitize/repeated_checks.hpp"
#include "translator/transforms/sanitize/undefined_behaviour.hpp"
#include "translator/transforms/specialize/check_hoisting.hpp"
#include "translator/transforms/specialize/check_switches.hpp"
#include "translator/transforms/specialize/counted_loops.hpp"
#include "translator/transforms/specialize/pointer_guards.hpp"

namespace rhizome::translator::stages {
namespace {

using enum Schedule;

// These turn a function of the IR into a pass.
template <auto transform>
void onModule(PassState& state) {
  steps::apply(transform, *state.module, state);
}

template <auto transform>
void onKernel(PassState& state) {
  steps::apply(transform, *state.kernelFunction, state);
}

template <auto transform>
void onFunctions(PassState& state) {
  steps::forEachFunction(state, [&](llvm::Function& function) { steps::apply(transform, function, state); });
}

bool isSanitizing(const PassState& state) { return isSanitized(*state.module); }

bool isUnchecked(const PassState& state) { return state.kernel.request.options.unchecked; }

bool isFasterVersion(const PassState& state) { return state.code.premise != format::Premise::None; }

}  // namespace

// clang-format off
const Stage prepare{"prepare", {
    {"link-device-library", onModule<linkDeviceLibrary>},
    {"select-sanitizer", onModule<selectSanitizer>},
    {"define-type-infos", onModule<defineMissingTypeInfos>},
    {"prepare-thread-locals", onModule<prepareThreadLocals>},
    {"drop-host-details", onModule<dropHostDetails>},
    {"shape-spin-loops", onModule<shapeSpinLoops>},
    {"mark-convergent", onModule<markConvergent>},
    {"fold-on-device", onModule<foldOnDevice>},
    {"drop-input-setup", onModule<dropInputSetup>},
    {"split-coroutines", onModule<splitCoroutines>},
    {"number-functions", steps::numberFunctions, Serial},
    {"prepare-reachable", steps::prepareReachable, Serial},
    {"refuse-host-only-code", steps::refuseHostOnlyCode, Serial},
    {"remove-unreachable", steps::removeUnreachable},
    {"collect-warnings", onModule<collectFrontEndWarnings>},
    {"warn-of-clocks", onModule<warnOfClocks>},
    {"mark-thrown-types", steps::markThrownTypes},
    {"lower-variadics", onModule<lowerVariadics>},
    {"propagate-fault-positions", onModule<propagateFaultPositions>, Serial},
    {"list-user-files", steps::listUserFiles},
}, /*isVerified=*/true};

const Stage prepareFunction{"prepare-function", {
    {"record-variable-names", onFunctions<recordVariableNames>},
    {"define-undefined", onFunctions<defineUndefinedBehaviour>, Serial, isSanitizing},
    {"keep-mistakes", onFunctions<keepMistakes>, Parallel, isSanitizing},
    {"mark-iterators", onFunctions<markIteratorUse>, Parallel, isSanitizing},
    {"promote-locals", steps::promoteLocals},
    {"lower-simd", onFunctions<lowerSimd>},
    {"lower-checks", onFunctions<lowerChecks>, Serial},
    {"lower-indirect-calls", steps::lowerIndirectCalls, Serial},
    {"fold-constants", steps::foldConstants},
}};

const Stage extract{"extract", {
    {"extract-kernel", steps::extractKernel, Serial},
}};

const Stage analyze{"analyze", {
    {"select-targets", steps::selectTargets},
    {"remove-unreachable", steps::removeUnreachable},
    {"fold-stream-features", steps::foldStreamFeatures},
    {"fold-printf-patterns", onModule<foldPatternCharacters>},
    {"analyze-item-state", steps::analyzeItemState},
    {"lower-thread-locals", onKernel<lowerThreadLocals>},
    {"lower-uncaught", onKernel<lowerUncaught>, Serial},
    {"remove-unreachable", steps::removeUnreachable},
    {"analyze-storage", steps::analyzeStorage},
    {"analyze-fields", steps::analyzeFields},
    {"renew-twisters-lazily", onModule<renewTwistersLazily>},
    {"drop-checks", onModule<dropChecks>, Parallel, isUnchecked},
    {"inline-locking-code", onModule<inlineLockingCode>},
    {"mark-convergent", onModule<markConvergent>},
    {"keep-mistakes", onFunctions<keepMistakes>, Parallel, isSanitizing},
}};

const Stage localize{"localize", {
    {"inline-allocations", onKernel<inlineAllocations>},
    {"find-item-blocks", onKernel<findItemBlocks>},
}};

const Stage inlining{"inline", {
    {"inline-calls", onModule<inlineCalls>},
    {"analyze-barriers", steps::analyzeBarriers},
}};

const Stage guard{"guard", {
    {"guard-pointers", onKernel<guardPointers>, Serial},
}};

const Stage flatten{"flatten", {
    {"assume-no-overlap", steps::assumeNoOverlap},
}, /*isVerified=*/true};

const Stage prove{"prove", {
    {"prove-checks", steps::proveChecks},
}};

const Stage eliminate{"eliminate", {
    {"eliminate-checks", steps::eliminateChecks},
}};

const Stage derive{"derive", {
    {"derive-copies", steps::deriveCopies},
}, /*isVerified=*/true};

const Stage sanitize{"sanitize", {
    {"copy-by-value-arguments", onModule<copyByValueArguments>},
    {"lower-item-variables", onKernel<lowerItemVariables>},
    {"track-heap-blocks", onKernel<trackHeapBlocks>},
    {"check-iterators", onFunctions<checkIterators>, Serial},
    {"check-accesses", onKernel<checkAccesses>, Serial},
    {"track-ordering", steps::trackOrdering},
    {"track-calls", onKernel<trackCalls>, Serial},
    {"skip-repeated-checks", onFunctions<skipRepeatedChecks>},
    {"seal-sanitizer", onModule<sealSanitizer>},
}, /*isVerified=*/true};

const Stage optimize{"optimize", {
    {"llvm-o2", steps::optimize},
    {"promote-to-registers", steps::promoteToRegisters},
    {"apply-variable-names", onModule<applyVariableNames>},
    {"narrow-local-arrays", onModule<narrowLocalArrays>},
    {"pass-small-objects", onModule<passSmallObjectsByValue>},
    {"thread-accumulators", onModule<threadAccumulators>},
    {"hoist-checks", onFunctions<hoistChecks>, Parallel, isFasterVersion},
    {"switch-checks", onFunctions<switchChecks>, Parallel, isFasterVersion},
    {"count-pointer-loops", onFunctions<countPointerLoops>, Parallel, isFasterVersion},
}, /*isVerified=*/true};

const Stage legalize{"legalize", {
    {"bind-sanitizer", onModule<bindSanitizer>, Parallel, isSanitizing},
    {"mark-atomics", onModule<markAtomics>},
    {"lower-exceptions", onModule<lowerExceptions>},
    {"shape-critical-sections", onModule<shapeCriticalSections>, Serial},
    {"lower-item-variables", onKernel<lowerItemVariables>},
    {"legalize-operations", [](PassState& state) { runStage(legalizeInstructions, state); }},
    {"privatize-locals", onKernel<privatizeLocals>},
    {"lower-recursion", onModule<lowerRecursion>, Serial},
    {"propagate-stack-fault-positions", onModule<propagateStackFaultPositions>, Serial},
    {"inline-group-code", onKernel<inlineGroupCode>},
}, /*isVerified=*/true};

// Each of these may produce what a later one removes.
const Stage legalizeInstructions{"legalize-instructions", {
    {"fold-long-double", onModule<foldLongDoubleMaths>},
    {"copy-by-value-arguments", onModule<copyByValueArguments>},
    {"expand-atomics", onFunctions<expandAtomics>},
    {"expand-memory-intrinsics", onFunctions<expandMemoryIntrinsics>},
    {"split-accesses", onFunctions<splitAccesses>},
    {"scalarize-vectors", onModule<scalarizeVectors>},
    {"narrow-long-double", onModule<narrowLongDouble>},
    {"lower-half", onModule<lowerHalf>},
    {"lower-intrinsics", onFunctions<lowerIntrinsics>},
    {"expand-wide-arithmetic", onFunctions<expandWideArithmetic>},
    {"lower-intrinsics", onFunctions<lowerIntrinsics>},
    {"lower-odd-integers", onModule<lowerOddIntegers>},
    {"remove-dead-code", steps::removeDeadCode},
    {"refuse-unsupported", onModule<refuseUnsupported>},
}};

const Stage poll{"poll", {
    {"poll-in-loops", onKernel<pollInLoops>, Serial},
    {"lower-intrinsics", onFunctions<lowerIntrinsics>},
}};

const Stage place{"place", {
    {"place-item-memory", steps::placeItemMemory},
    {"guard-range", steps::guardRange},
    {"lower-faults", steps::lowerFaults},
    {"lower-barrier-exits", steps::lowerBarrierExits, Serial},
    {"place-shared-variables", steps::placeSharedVariables},
    {"place-locals", steps::placeLocals},
    {"remove-unused-support", steps::removeUnusedSupport},
    {"place-statics", steps::placeStatics, Serial},
    {"simplify", steps::simplify},
    {"limit-inlining", onKernel<limitInlining>},
    {"outline-body", steps::outlineBody},
    {"pass-ids-to-outlined-code", onKernel<passIdsToOutlinedCode>},
    {"make-reducible", onModule<makeControlFlowReducible>},
    {"reconverge-after-barriers", onKernel<reconvergeAfterBarriers>},
}, /*isVerified=*/true};

const Stage emit{"emit", {
    {"find-needing-lines", steps::findNeedingLines},
    {"name-fields", steps::nameFields},
    {"name-values", onFunctions<nameValues>},
    {"emit-opencl", steps::emitOpencl},
}};
// clang-format on

llvm::ArrayRef<const Stage*> all() {
  static constexpr std::array list{&prepare,  &prepareFunction, &extract,  &analyze,  &localize,
                                   &inlining, &guard,           &flatten,  &prove,    &eliminate,
                                   &derive,   &sanitize,        &optimize, &legalize, &legalizeInstructions,
                                   &poll,     &place,           &emit};
  return list;
}

}  // namespace rhizome::translator::stages
