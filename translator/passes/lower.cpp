// The passes, in order. The first group runs once on the whole program, the rest on a copy for each version of each
// kernel.
#include "translator/passes/lower.hpp"

#include <llvm/IR/Verifier.h>

#include "translator/analysis/address_keys.hpp"
#include "translator/analysis/fills.hpp"
#include "translator/analysis/graph_types.hpp"
#include "translator/analysis/indexed_pointers.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/analysis/storage_use.hpp"
#include "translator/analysis/uniformity.hpp"
#include "translator/emit/opencl.hpp"
#include "translator/explain/checks_in_loops.hpp"
#include "translator/explain/explanation.hpp"
#include "translator/explain/features.hpp"
#include "translator/legalize/legalize.hpp"
#include "translator/legalize/long_double.hpp"
#include "translator/passes/arguments.hpp"
#include "translator/passes/atomic_marks.hpp"
#include "translator/passes/checks.hpp"
#include "translator/passes/cooperation.hpp"
#include "translator/passes/coroutines.hpp"
#include "translator/passes/counted_loops.hpp"
#include "translator/passes/device_library.hpp"
#include "translator/passes/exceptions.hpp"
#include "translator/passes/fault_positions.hpp"
#include "translator/passes/faults.hpp"
#include "translator/passes/function_ids.hpp"
#include "translator/passes/growing_stack.hpp"
#include "translator/passes/guards.hpp"
#include "translator/passes/host_details.hpp"
#include "translator/passes/indirect_calls.hpp"
#include "translator/passes/inlining.hpp"
#include "translator/passes/item_variables.hpp"
#include "translator/passes/kernel_module.hpp"
#include "translator/passes/locals.hpp"
#include "translator/passes/loop_checks.hpp"
#include "translator/passes/meeting.hpp"
#include "translator/passes/next_barrier.hpp"
#include "translator/passes/no_failure.hpp"
#include "translator/passes/no_overlap.hpp"
#include "translator/passes/on_device.hpp"
#include "translator/passes/range_guard.hpp"
#include "translator/passes/recursion.hpp"
#include "translator/passes/refusals.hpp"
#include "translator/passes/shared_memory.hpp"
#include "translator/passes/simd.hpp"
#include "translator/passes/statics.hpp"
#include "translator/passes/type_infos.hpp"
#include "translator/passes/uncaught.hpp"
#include "translator/passes/variable_names.hpp"
#include "translator/passes/variadics.hpp"
#include "translator/passes/vtables.hpp"
#include "translator/passes/waiting_loops.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/support/rewriting.hpp"
#include "translator/support/storage_marks.hpp"

namespace rhizome::translator {
namespace {

/// Verifies the module, and prints it if RHIZOME_PRINT_AFTER names this stage.
void checkpoint(const llvm::Module& module, llvm::StringRef stage) {
  if (const char* wanted = std::getenv("RHIZOME_PRINT_AFTER"); wanted && stage == wanted) llvm::errs() << module;
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyModule(module, &stream)) throw InternalError("broken IR after " + stage.str() + ": " + problems);
}

void prepareFunction(llvm::Function& function, Dispatchers& dispatchers, FaultSites& faults) {
  if (!isLibrary(function)) faults.addUserCode(function);
  recordVariableNames(function);
  runLlvmPasses(function, "sroa,lower-expect");
  lowerSimd(function);
  lowerChecks(function, faults);
  dispatchers.lowerCalls(function);
  runLlvmPasses(function, "sccp,simplifycfg");
}

/// Most of a program is for the host alone, so a function is prepared only once it is found to be reachable.
GlobalSet prepareReachable(llvm::ArrayRef<llvm::GlobalValue*> roots, Dispatchers& dispatchers, FaultSites& faults) {
  FunctionSet prepared;
  const auto prepareOnce = [&](llvm::Function& function) {
    if (!function.hasFnAttribute(dispatcherAttribute) && prepared.insert(&function))
      prepareFunction(function, dispatchers, faults);
  };
  GlobalSet reached = reachableFrom(roots, prepareOnce);
  while (dispatchers.addTargetsTakenIn(reached)) reached = reachableFrom(roots, prepareOnce);
  return reached;
}

/// `start`, and what must stay beside it although nothing names it yet.
llvm::SmallVector<llvm::GlobalValue*> withImplicitRoots(llvm::Module& module, llvm::ArrayRef<llvm::Function*> start) {
  llvm::SmallVector<llvm::GlobalValue*> roots(start.begin(), start.end());
  roots.append(supportFunctions(module));
  roots.append(hostVtables(module));
  return roots;
}

/// The front end's warnings matter only in code that a kernel reaches.
void printWarnings(const llvm::Module& module) {
  llvm::SetVector<llvm::StringRef> warnings;
  for (const llvm::Function& function : module) warnings.set_union(notesOf(function, warningsMetadata));
  for (const llvm::StringRef warning : warnings) llvm::errs() << warning << '\n';
}

void prepareProgram(llvm::Module& module, llvm::ArrayRef<llvm::Function*> entries, format::Catalog& catalog,
                    FaultSites& faults) {
  linkDeviceLibrary(module);
  defineMissingTypeInfos(module);
  dropHostDetails(module);
  shapeWaitingLoops(module);
  markCooperativeCode(module);
  foldOnDevice(module);
  splitCoroutines(module);
  const FunctionIds functionIds = numberFunctions(module, catalog);
  Dispatchers dispatchers(module, functionIds, faults);
  keepOnly(module, prepareReachable(withImplicitRoots(module, entries), dispatchers, faults));
  refuseHostOnlyCode(module, entries, faults);
  keepOnly(module, reachableFrom(withImplicitRoots(module, entries)));
  printWarnings(module);
  noteThrownTypes(module, catalog);
  lowerVariadics(module);
  passFaultPositions(module, faults);
  checkpoint(module, "prepare");
}

void listUserFiles(llvm::Module& module, const FaultSites& faults) {
  llvm::SmallVector<llvm::Metadata*> files;
  for (const llvm::StringRef file : faults.userFiles().keys())
    files.push_back(llvm::MDString::get(module.getContext(), file));
  module.getOrInsertNamedMetadata(userFilesMetadata)->addOperand(llvm::MDNode::get(module.getContext(), files));
}

void noteFieldUses(llvm::Module& module, const format::Catalog& catalog, format::Program& program) {
  const FieldMarks marks(module, catalog);
  program.usedFields = marks.usedFields();
  program.pointers = findPointerUses(module, marks, catalog);
}

/// What the versions of one kernel share.
struct KernelContext {
  const KernelRequest& request;
  const format::Catalog& catalog;
  StaticLayout& statics;
  FaultSites& faults;
  format::Program& program;
  bool hasUniformBarriers;
  Explanation* explanation;  ///< Null unless one was asked for.
};

void emitCode(llvm::Function& kernel, format::Program& program, format::Code& code) {
  OpenclProgram opencl = emitOpencl(kernel, program.fastMath);
  code.source = std::move(opencl.source);
  code.entry = std::move(opencl.entry);
  code.needs = opencl.needs;
  code.takesBufferTwice = opencl.takesBufferTwice;
  for (const llvm::Function* reader : opencl.arguments) {
    const format::Argument& argument = code.arguments.emplace_back(describeArgument(*reader));
    program.allocates |= argument.kind == format::Argument::Kind::Arena;
    program.prints |= argument.kind == format::Argument::Kind::Output;
    program.marksAtomics |= argument.kind == format::Argument::Kind::Marks;
  }
}

void addVersion(const KernelModule& version, format::Premise premise, const KernelContext& context) {
  const auto& [request, catalog, statics, faults, program, hasUniformBarriers, explanation] = context;
  llvm::Module& module = *version.module;
  llvm::Function& kernel = *version.kernel;
  format::Code& code = program.versions.emplace_back();
  code.premise = premise;

  optimize(module);
  if (foldLongDoubleMaths(module)) optimize(module);
  nameFields(kernel, catalog, request.type);
  applyVariableNames(module);
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || premise == format::Premise::None) continue;
    liftChecksFromLoops(function);
    countPointerLoops(function);
  }
  checkpoint(module, "optimize");
  if (explanation) explanation->checksInLoops.push_back(findChecksInLoops(kernel, catalog));

  markAtomics(module);
  lowerExceptions(module);
  giveItemVariablesAddresses(kernel);
  legalizeOperations(module);
  lowerRecursion(module, faults);
  passLatePositions(module, faults);
  inlineCooperativeCode(kernel);
  checkpoint(module, "legalize");

  const bool waits = !callsOf(module.getFunction(barrierName)).empty();
  program.hasBarriers |= waits;
  code.mayFail =
      !callsOf(module.getFunction(faultName)).empty() || (waits && !request.options.unchecked && !hasUniformBarriers);
  code.dimensions = program.hasBarriers ? 0 : guardRange(kernel, premise != format::Premise::None);
  const llvm::SmallVector<llvm::ReturnInst*> ends = instructionsIn<llvm::ReturnInst>(kernel);
  lowerFaults(kernel);
  if (waits && code.mayFail && !(hasUniformBarriers && leaveAtNextBarrier(kernel, ends)))
    meetAtOneBarrier(kernel, faults);
  const SharedSizes shared = placeSharedVariables(kernel);
  code.sharedBytes = shared.localBytes;
  code.groupBlockBytes = shared.blockBytes;
  code.stackBytes = placeLocals(kernel);
  code.barrierPrivateBytes = waits ? privateBytesOf(kernel) : 0;
  code.growsStack = growsStack(module);
  llvm::SmallVector<llvm::GlobalValue*> roots{&kernel};
  if (program.readsVtables) roots.append(hostVtables(module));
  keepOnly(module, reachableFrom(roots));
  llvm::append_range(program.statics, statics.place(module));
  runLlvmPasses(module, "function(early-cse,instsimplify,simplifycfg,dce)");
  limitInlining(kernel);
  passIdsToOutlinedCode(kernel);
  legalizeControlFlow(module);
  checkpoint(module, "place");

  emitCode(kernel, program, code);
}

void addGuardedVersion(const KernelModule& flat, KernelContext context) {
  if (!findGraphPointers(context.catalog, context.request.type, &context.program).hasIndexedPointers) return;
  const KernelModule guarded = copyOf(flat);
  guardPointers(*guarded.kernel, context.faults);
  context.explanation = nullptr;
  addVersion(guarded, format::Premise::None, context);
  context.program.guarded = std::move(context.program.versions.back());
  context.program.versions.pop_back();
}

void addFasterVersions(const KernelModule& faster, const KernelContext& context) {
  KernelEffects effects = findEffects(*faster.kernel);
  if (!effects.table.isKnown) return;
  assumeNoOverlap(*faster.kernel, effects, context.catalog, context.request.type);
  context.program.effects = std::move(effects.table);
  checkpoint(*faster.module, "flatten");
  addVersion(copyOf(faster), format::Premise::NoOverlap, context);

  Bounds bounds;
  addFills(*faster.kernel, bounds, context.program.proof);
  dropProvableChecks(*faster.kernel, bounds, context.program.proof);
  if (!context.program.proof.failures.empty()) addVersion(faster, format::Premise::NoFailure, context);
}

format::Program lowerKernel(llvm::Function& entry, const KernelRequest& request, const format::Catalog& catalog,
                            StaticLayout& statics, FaultSites& faults, Explanation* explanation) {
  const KernelModule general = extractKernel(entry, request.name, withImplicitRoots(*entry.getParent(), {}));
  llvm::Module& module = *general.module;
  format::Program program;
  program.name = request.name;
  program.fastMath = request.options.fastMath;

  reportUncaught(*general.kernel, faults);
  keepOnly(module, reachableFrom(withImplicitRoots(module, general.kernel)));
  program.readsVtables = readsVtables(reachableFrom({general.kernel}));
  program.addressKeyedTypes = findAddressKeyedTypes(module, catalog, Unsearched::Sound);
  program.storageUse = findStorageUse(*general.kernel);
  eraseStorageMarks(module);
  noteFieldUses(module, catalog, program);
  eraseFieldMarks(module);
  if (request.options.unchecked) dropChecks(module);
  markCooperativeCode(module);

  const KernelModule flat = copyOf(general);
  flatten(*flat.module);
  const KernelContext context{request,    catalog, statics, faults, program, areBarriersUniform(*flat.kernel),
                              explanation};
  if (explanation) *explanation = {findFields(*flat.kernel, catalog, request.type), findFeatures(*general.kernel), {}};
  addVersion(general, format::Premise::None, context);
  addGuardedVersion(flat, context);
  addFasterVersions(flat, context);
  llvm::sort(program.statics);
  program.statics.erase(llvm::unique(program.statics), program.statics.end());
  return program;
}

}  // namespace

void lowerKernels(llvm::Module& module, std::span<const KernelRequest> requests, format::Catalog& catalog,
                  std::string* explanations) {
  llvm::SmallVector<llvm::Function*> entries;
  for (const KernelRequest& request : requests) entries.push_back(module.getFunction(request.entry));

  catalog.addressKeyedTypes = findAddressKeyedTypes(module, catalog, Unsearched::InDoubt);
  FaultSites faults(catalog);
  prepareProgram(module, entries, catalog, faults);
  listUserFiles(module, faults);
  StaticLayout statics(catalog);
  for (const auto& [entry, request] : llvm::zip(entries, requests)) {
    Explanation explanation;
    catalog.programs.push_back(
        lowerKernel(*entry, request, catalog, statics, faults, explanations ? &explanation : nullptr));
    if (explanations) *explanations += explanation.text(catalog.programs.back());
  }
}

}  // namespace rhizome::translator
