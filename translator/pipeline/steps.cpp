// Connects the transforms and analyses to the state of the pipeline.
#include "translator/pipeline/steps.hpp"

#include <llvm/Support/SaveAndRestore.h>

#include "translator/analysis/address_keys.hpp"
#include "translator/analysis/fills.hpp"
#include "translator/analysis/graph_types.hpp"
#include "translator/analysis/held_targets.hpp"
#include "translator/analysis/indexed_pointers.hpp"
#include "translator/analysis/item_state.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/analysis/refused_fields.hpp"
#include "translator/analysis/storage_use.hpp"
#include "translator/analysis/uniformity.hpp"
#include "translator/analysis/vtables.hpp"
#include "translator/emit/opencl.hpp"
#include "translator/legalize/long_double.hpp"
#include "translator/pipeline/optional_kernels.hpp"
#include "translator/pipeline/passes.hpp"
#include "translator/pipeline/runner.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/support/rewriting.hpp"
#include "translator/support/storage_marks.hpp"
#include "translator/transforms/allocation/item_blocks.hpp"
#include "translator/transforms/allocation/item_memory.hpp"
#include "translator/transforms/allocation/promotion.hpp"
#include "translator/transforms/allocation/unrolling.hpp"
#include "translator/transforms/barriers/divergent_exit.hpp"
#include "translator/transforms/barriers/shared_memory.hpp"
#include "translator/transforms/barriers/uniform_exit.hpp"
#include "translator/transforms/exceptions/type_infos.hpp"
#include "translator/transforms/faults/fault_returns.hpp"
#include "translator/transforms/faults/range_guard.hpp"
#include "translator/transforms/finalize/arguments.hpp"
#include "translator/transforms/finalize/field_names.hpp"
#include "translator/transforms/finalize/inlining.hpp"
#include "translator/transforms/finalize/needs.hpp"
#include "translator/transforms/memory/dynamic_stack.hpp"
#include "translator/transforms/memory/locals.hpp"
#include "translator/transforms/memory/statics.hpp"
#include "translator/transforms/prepare/device_library.hpp"
#include "translator/transforms/prepare/host_only_code.hpp"
#include "translator/transforms/prepare/kernel_module.hpp"
#include "translator/transforms/prepare/streams.hpp"
#include "translator/transforms/sanitize/ordering.hpp"
#include "translator/transforms/specialize/check_elimination.hpp"
#include "translator/transforms/specialize/check_switches.hpp"
#include "translator/transforms/specialize/no_overlap.hpp"

namespace rhizome::translator::steps {
namespace {

/// `start`, and what must stay beside it although nothing refers to it yet.
llvm::SmallVector<llvm::GlobalValue*> withImplicitRoots(llvm::Module& module, llvm::ArrayRef<llvm::Function*> start) {
  llvm::SmallVector<llvm::GlobalValue*> roots(start.begin(), start.end());
  roots.append(supportFunctions(module));
  roots.append(hostVtables(module));
  return roots;
}

bool isCalled(const PassState& state, llvm::StringRef name) {
  return !callsOf(state.module->getFunction(name)).empty();
}

Dispatchers& dispatchersOf(PassState& state) {
  ProgramState& program = state.program;
  if (!program.dispatchers) program.dispatchers.emplace(*state.module, program.functionIds, program.faults);
  return *program.dispatchers;
}

/// Adds to the dispatchers the targets that the kernels' objects may hold, and returns whether there were any.
bool addHeldTargets(PassState& state, const GlobalSet& code) {
  const ProgramState& program = state.program;
  if (program.catalog.targets.empty() || !dispatchersOf(state).hasDeferredTargets()) return false;
  const FieldMarks marks(*state.module, program.catalog);
  CodeUses uses;
  for (const llvm::GlobalValue* global : code) uses.add(*global, marks);
  const std::set<format::TargetId> held = uses.findHeldTargets(program.catalog, program.kernelTypes, marks);
  return dispatchersOf(state).addTargetsIf(
      [&](const NumberedFunction& numbered) { return held.contains(targetOfHelper(*numbered.function)); });
}

}  // namespace

void forEachFunction(PassState& state, llvm::function_ref<void(llvm::Function&)> visit) {
  if (state.onlyFunction) return visit(*state.onlyFunction);
  for (llvm::Function& function : *state.module)
    if (!function.isDeclaration()) visit(function);
}

void numberFunctions(PassState& state) {
  state.program.functionIds = translator::numberFunctions(*state.module, state.program.catalog);
}

void prepareReachable(PassState& state) {
  Dispatchers& dispatchers = dispatchersOf(state);
  FunctionSet prepared;
  const auto prepareOnce = [&](llvm::Function& function) {
    if (function.hasFnAttribute(dispatcherAttribute) || !prepared.insert(&function)) return;
    if (!isLibrary(function)) state.program.faults.addUserCode(function);
    const llvm::SaveAndRestore focus(state.onlyFunction, &function);
    runStage(stages::prepareFunction, state);
  };
  const llvm::SmallVector<llvm::GlobalValue*> roots = withImplicitRoots(*state.module, state.program.entries);
  GlobalSet reached = reachableFrom(roots, prepareOnce);
  while (dispatchers.addTargetsTakenIn(reached) || addHeldTargets(state, reached))
    reached = reachableFrom(roots, prepareOnce);
  keepOnly(*state.module, reached);
  // Both refer to functions that are now gone.
  state.program.dispatchers.reset();
  state.program.functionIds.clear();
}

void promoteLocals(PassState& state) {
  forEachFunction(state, [](llvm::Function& function) { runLlvmPasses(function, "promote,lower-expect"); });
}

void lowerIndirectCalls(PassState& state) {
  forEachFunction(state, [&](llvm::Function& function) { dispatchersOf(state).lowerCalls(function); });
}

void foldConstants(PassState& state) {
  forEachFunction(state, [](llvm::Function& function) { runLlvmPasses(function, "sccp,simplifycfg"); });
}

void refuseHostOnlyCode(PassState& state) {
  dropRefusedOptionalEntries(*state.module, state.program);
  translator::refuseHostOnlyCode(*state.module, state.program.entries, state.program.faults);
}

void removeUnreachable(PassState& state) {
  const bool isOneKernel = state.kernelFunction && state.kernelFunction->hasFnAttribute(kernelAttribute);
  const std::vector<llvm::Function*> start = isOneKernel ? std::vector{state.kernelFunction} : state.program.entries;
  keepOnly(*state.module, reachableFrom(withImplicitRoots(*state.module, start)));
}

void markThrownTypes(PassState& state) { translator::markThrownTypes(*state.module, state.program.catalog); }

void listUserFiles(PassState& state) {
  for (const llvm::StringRef file : state.program.faults.userFiles().keys())
    appendModuleString(*state.module, userFilesMetadata, file);
}

void extractKernel(PassState& state) {
  llvm::SmallVector<llvm::GlobalValue*> alsoKept = supportFunctions(*state.module);
  // A large program has thousands of vtables, which would slow down every later pass of every kernel.
  if (readsVtables(reachableFrom({state.kernelFunction}))) alsoKept.append(hostVtables(*state.module));
  state.adopt(translator::extractKernel(*state.kernelFunction, state.kernel.request.name, alsoKept).module);
}

void selectTargets(PassState& state) {
  state.kernel.targets =
      translator::selectTargets(*state.kernelFunction, state.kernel.request.type, state.program.catalog);
}

void foldStreamFeatures(PassState& state) {
  const format::Catalog& catalog = state.program.catalog;
  const auto mayReachConsole = [&](format::TypeId type) {
    return findGraphPointers(catalog, type, nullptr).mayReachConsole;
  };
  translator::foldStreamFeatures(*state.module, [&] {
    return mayReachConsole(state.kernel.request.type) ||
           llvm::any_of(state.module->globals(), [&](const llvm::GlobalVariable& variable) {
             return isCopiedFromHost(variable) && mayReachConsole(typeIdOf(catalog, variable));
           });
  });
  removeUnreachable(state);
}

void analyzeItemState(PassState& state) { state.kernel.result.itemState = findItemStateUse(*state.kernelFunction); }

void analyzeStorage(PassState& state) {
  format::Program& result = state.kernel.result;
  result.addressKeyedTypes = findAddressKeyedTypes(*state.module, state.program.catalog, Unsearched::AssumeSafe);
  result.storageUse = findStorageUse(*state.kernelFunction);
  eraseStorageMarks(*state.module);
}

void analyzeFields(PassState& state) {
  format::Program& result = state.kernel.result;
  const FieldMarks marks(*state.module, state.program.catalog);
  result.usedFields.clear();
  std::ranges::set_union(marks.usedFields(), state.kernel.targets.inlineMembers, std::back_inserter(result.usedFields));
  KernelTargets::Use uncertain;
  for (const KernelTargets::Use& use : state.kernel.targets.uses) {
    uncertain.fields.insert(use.fields.begin(), use.fields.end());
    uncertain.variables.insert(use.variables.begin(), use.variables.end());
  }
  warnOfRefusedFields(*state.module, marks, state.program.catalog, state.kernel.request.type, uncertain.fields,
                      uncertain.variables);
  result.pointers = findPointerUses(*state.module, marks, state.program.catalog);
  result.readsVtables = readsVtables(reachableFrom({state.kernelFunction}));
  eraseFieldMarks(*state.module);
}

void analyzeBarriers(PassState& state) { state.kernel.hasUniformBarriers = areBarriersUniform(*state.kernelFunction); }

void assumeNoOverlap(PassState& state) {
  KernelEffects effects = findEffects(*state.kernelFunction);
  if (!effects.table.isKnown) return;
  translator::assumeNoOverlap(*state.kernelFunction, effects, state.program.catalog, state.kernel.request.type);
  state.kernel.result.effects = std::move(effects.table);
  state.code.premise = format::Premise::NoOverlap;
}

void proveChecks(PassState& state) {
  Bounds bounds;
  addFills(*state.kernelFunction, bounds, state.kernel.result.proof);
  translator::proveChecks(*state.kernelFunction, bounds, state.kernel.result.proof);
}

void eliminateChecks(PassState& state) {
  translator::eliminateChecks(*state.module);
  state.code.premise = format::Premise::NoFailure;
}

void deriveCopies(PassState& state) {
  format::Program& result = state.kernel.result;
  std::vector<LayoutNote>& notes = state.kernel.layoutNotes;
  format::DerivedVersion version = translator::deriveCopies(*state.kernelFunction, result.effects,
                                                            state.program.catalog, state.kernel.request.type, notes);
  if (version.arrays.empty()) return;
  Bounds bounds;
  translator::proveChecks(*state.kernelFunction, bounds, version.proof, firstFreeSwitch(version));
  dropUnusedRanges(version, notes);
  state.isDerived = !version.arrays.empty();
  if (state.isDerived) result.derived = std::move(version);
}

void trackOrdering(PassState& state) { state.code.synchronizes = translator::trackOrdering(*state.kernelFunction); }

void optimize(PassState& state) {
  dropEarlySupport(*state.module);
  translator::optimize(*state.module);
  if (foldLongDoubleMaths(*state.module)) translator::optimize(*state.module);
}

void promoteToRegisters(PassState& state) {
  if (!state.kernelFunction->hasFnAttribute(localizedAttribute)) return;
  const bool hasPromoted = promoteItemBlocks(*state.module);
  if ((!isSanitized(*state.module) && unrollOverLocals(*state.module)) || hasPromoted)
    translator::optimize(*state.module);
}

void removeDeadCode(PassState& state) { runLlvmPasses(*state.module, "function(dce)"); }

void placeItemMemory(PassState& state) {
  const ItemMemory memory = translator::placeItemMemory(*state.kernelFunction);
  state.code.hasItemHeap = memory.hasHeap;
  state.code.privateHeapBytes = memory.privateHeapBytes;
}

void guardRange(PassState& state) {
  bool& hasBarriers = state.kernel.result.hasBarriers;
  hasBarriers |= isCalled(state, barrierName);
  const bool hasNarrowIds = state.code.premise != format::Premise::None;
  state.code.dimensions =
      hasBarriers ? 0 : translator::guardRange(*state.kernelFunction, hasNarrowIds, state.isDerived);
}

void lowerFaults(PassState& state) {
  const bool checksBarriers =
      isCalled(state, barrierName) && !state.kernel.request.options.unchecked && !state.kernel.hasUniformBarriers;
  state.code.mayFail = isCalled(state, faultName) || checksBarriers;
  if (!checksBarriers) state.code.safeSwitches = switchesAgainstFaults(*state.kernelFunction);
  state.normalReturns = instructionsIn<llvm::ReturnInst>(*state.kernelFunction);
  translator::lowerFaults(*state.kernelFunction);
}

void lowerBarrierExits(PassState& state) {
  if (!isCalled(state, barrierName) || !state.code.mayFail) return;
  if (state.kernel.hasUniformBarriers && lowerUniformExits(*state.kernelFunction, state.normalReturns)) return;
  lowerDivergentExits(*state.kernelFunction, state.program.faults);
}

void placeSharedVariables(PassState& state) {
  SharedSizes sizes = translator::placeSharedVariables(*state.kernelFunction);
  state.code.sharedBytes = sizes.localBytes;
  state.code.groupBlockBytes = sizes.blockBytes;
  state.code.sharedVariables = std::move(sizes.checked);
}

void placeLocals(PassState& state) {
  state.code.stackBytes = translator::placeLocals(*state.kernelFunction);
  state.code.barrierPrivateBytes = isCalled(state, barrierName) ? privateBytesOf(*state.kernelFunction) : 0;
  state.code.growsStack = growsStack(*state.module);
}

void removeUnusedSupport(PassState& state) {
  llvm::SmallVector<llvm::GlobalValue*> roots{state.kernelFunction};
  if (state.kernel.result.readsVtables) roots.append(hostVtables(*state.module));
  keepOnly(*state.module, reachableFrom(roots));
}

void placeStatics(PassState& state) {
  std::vector<std::uint32_t>& statics = state.kernel.result.statics;
  llvm::append_range(statics, state.program.statics.place(*state.module));
  llvm::sort(statics);
  statics.erase(llvm::unique(statics), statics.end());
}

void simplify(PassState& state) { runLlvmPasses(*state.module, "function(early-cse,instsimplify,simplifycfg,dce)"); }

void outlineBody(PassState& state) { state.code.isLarge = translator::outlineBody(*state.kernelFunction); }

void findNeedingLines(PassState& state) { state.code.lines = translator::findNeedingLines(*state.kernelFunction); }

void nameFields(PassState& state) {
  translator::nameFields(*state.module, state.program.catalog, state.kernel.request.type, state.kernel.result.effects);
}

void emitOpencl(PassState& state) {
  format::Program& result = state.kernel.result;
  format::Code& code = state.code;
  OpenclProgram opencl = translator::emitOpencl(*state.kernelFunction, state.kernel.request.options.fastMath);
  code.source = std::move(opencl.source);
  code.entry = std::move(opencl.entry);
  code.needs = opencl.needs;
  code.switches = opencl.switches;
  code.takesBufferTwice = opencl.takesBufferTwice;
  for (const llvm::Function* reader : opencl.arguments) {
    const format::Argument& argument = code.arguments.emplace_back(describeArgument(*reader));
    result.allocates |= argument.kind == format::Argument::Kind::Arena;
    result.prints |= argument.kind == format::Argument::Kind::Output;
    result.marksAtomics |= argument.kind == format::Argument::Kind::Marks;
  }
}

}  // namespace rhizome::translator::steps
