// The passes, in order. The first group runs once on the whole program, the second on a copy for each kernel.
#include "translator/passes/lower.hpp"

#include <llvm/IR/Verifier.h>

#include "translator/analysis/indexed_pointers.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/emit/opencl.hpp"
#include "translator/legalize/legalize.hpp"
#include "translator/legalize/long_double.hpp"
#include "translator/passes/arguments.hpp"
#include "translator/passes/checks.hpp"
#include "translator/passes/device_library.hpp"
#include "translator/passes/fault_positions.hpp"
#include "translator/passes/faults.hpp"
#include "translator/passes/function_ids.hpp"
#include "translator/passes/host_details.hpp"
#include "translator/passes/kernel_module.hpp"
#include "translator/passes/locals.hpp"
#include "translator/passes/on_device.hpp"
#include "translator/passes/range_guard.hpp"
#include "translator/passes/recursion.hpp"
#include "translator/passes/refusals.hpp"
#include "translator/passes/static_guards.hpp"
#include "translator/passes/statics.hpp"
#include "translator/passes/variable_names.hpp"
#include "translator/passes/vtables.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

/// Verifies the module, and prints it if RHIZOME_PRINT_AFTER names this stage.
void checkpoint(const llvm::Module& module, llvm::StringRef stage) {
  if (const char* wanted = std::getenv("RHIZOME_PRINT_AFTER"); wanted && stage == wanted) llvm::errs() << module;
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyModule(module, &stream)) throw InternalError("broken IR after " + stage.str() + ": " + problems);
}

void prepareFunction(llvm::Function& function, FaultSites& faults) {
  if (!isLibrary(function)) faults.addUserCode(function);
  recordVariableNames(function);
  runLlvmPasses(function, "lower-invoke,sroa,lower-expect");
  function.setPersonalityFn(nullptr);
  lowerChecks(function, faults);
  runLlvmPasses(function, "sccp,simplifycfg");
}

void prepareProgram(llvm::Module& module, llvm::ArrayRef<llvm::Function*> entries, format::Catalog& catalog,
                    FaultSites& faults) {
  linkDeviceLibrary(module);
  dropHostDetails(module);
  foldOnDevice(module);
  widenGuardLoads(module);
  const FunctionIds functionIds = numberFunctions(module, catalog);

  llvm::SmallVector<llvm::GlobalValue*> roots = supportFunctions(module);
  roots.append(entries.begin(), entries.end());
  reachableFrom(roots, [&](llvm::Function& function) { prepareFunction(function, faults); });
  replaceFunctionAddresses(functionIds);  // Only now, since a call through a known pointer has become direct.
  roots.append(hostVtables(module));
  keepOnly(module, reachableFrom(roots));
  refuseHostOnlyCode(module, entries, faults);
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
  const IndexedPointers indexed = findIndexedPointers(module, marks, catalog);
  program.usedFields = marks.usedFields();
  program.downcastTypes = marks.downcastTypes();
  program.indexedFields.assign(indexed.fields.begin(), indexed.fields.end());
  program.indexedSizes.assign(indexed.sizes.begin(), indexed.sizes.end());
}

format::Program lowerKernel(llvm::Function& entry, const KernelRequest& request, const format::Catalog& catalog,
                            StaticLayout& statics) {
  llvm::SmallVector<llvm::GlobalValue*> alsoKept = supportFunctions(*entry.getParent());
  const bool needsVtables = readsVtables(reachableFrom({&entry}));
  if (needsVtables) alsoKept.append(hostVtables(*entry.getParent()));
  const auto [module, kernel] = extractKernel(entry, request.name, alsoKept);
  format::Program program;
  program.name = request.name;
  program.fastMath = request.options.fastMath;

  program.readsVtables = needsVtables;
  noteFieldUses(*module, catalog, program);
  eraseFieldMarks(*module);
  if (request.options.unchecked) dropChecks(*module);
  optimize(*module);
  if (foldLongDoubleMaths(*module)) optimize(*module);
  nameFields(*kernel, catalog, request.type);
  applyVariableNames(*module);
  checkpoint(*module, "optimize");

  refuseRecursion(*module);
  program.dimensions = guardRange(*kernel);
  lowerFaults(*kernel);
  legalizeOperations(*module);
  checkpoint(*module, "legalize");

  program.stackBytes = placeLocals(*kernel);
  llvm::SmallVector<llvm::GlobalValue*> roots{kernel};
  if (needsVtables) roots.append(hostVtables(*module));
  keepOnly(*module, reachableFrom(roots));
  program.statics = statics.place(*module);
  runLlvmPasses(*module, "function(early-cse,instsimplify,simplifycfg,dce)");
  legalizeControlFlow(*module);
  checkpoint(*module, "place");

  OpenclProgram opencl = emitOpencl(*kernel, program.fastMath);
  program.source = std::move(opencl.source);
  program.entry = std::move(opencl.entry);
  program.needs = opencl.needs;
  for (const llvm::Function* reader : opencl.arguments) program.arguments.push_back(describeArgument(*reader));
  return program;
}

}  // namespace

void lowerKernels(llvm::Module& module, std::span<const KernelRequest> requests, format::Catalog& catalog) {
  llvm::SmallVector<llvm::Function*> entries;
  for (const KernelRequest& request : requests) entries.push_back(module.getFunction(request.entry));

  FaultSites faults(catalog);
  prepareProgram(module, entries, catalog, faults);
  listUserFiles(module, faults);
  StaticLayout statics(catalog);
  for (const auto& [entry, request] : llvm::zip(entries, requests))
    catalog.programs.push_back(lowerKernel(*entry, request, catalog, statics));
}

}  // namespace rhizome::translator
