// A failure after the stage "prepare" is rare, so the whole batch simply starts again.
#include "translator/pipeline/optional_kernels.hpp"

#include "translator/analysis/item_state.hpp"
#include "translator/support/command_error.hpp"
#include "translator/support/errors.hpp"
#include "translator/transforms/prepare/host_only_code.hpp"

namespace rhizome::translator {
namespace {

class OptionalKernelError : public std::runtime_error {
 public:
  OptionalKernelError(const char* message, std::string failed) : runtime_error(message), entry(std::move(failed)) {}

  std::string entry;
};

/// Sending such code to a device would change what the program does. Empty if `entry` reaches none.
std::string itemStateError(llvm::Function& entry) {
  const format::ItemStateUse use = findItemStateUse(entry);
  const char* subject = use.hasThreadLocals ? "a thread_local variable"
                        : use.draws()       ? "'rand'"
                        : use.usesClocks    ? "a clock"
                        : use.exits         ? "'exit'"
                                            : nullptr;
  return subject ? commandError(std::string(subject) + " means something else to a work-item than to a thread").what()
                 : "";
}

}  // namespace

void dropRefusedOptionalEntries(llvm::Module& module, ProgramState& program) {
  std::vector<llvm::Function*> optional = program.entries;
  std::erase_if(optional, [&](llvm::Function* entry) { return !program.optionalEntries.contains(entry->getName()); });
  if (optional.empty()) return;
  for (const auto& [entry, hostOnly] : llvm::zip(optional, findHostOnlyErrors(module, optional))) {
    const std::string errors = hostOnly.empty() ? itemStateError(*entry) : hostOnly;
    if (errors.empty()) continue;
    program.optionalEntries[entry->getName()] = errors;
    std::erase(program.entries, entry);
  }
}

void blameOptionalKernel(const KernelRequest& request, llvm::function_ref<void()> work) {
  if (!request.isOptional) return work();
  try {
    work();
  } catch (const std::exception& error) {
    throw OptionalKernelError(error.what(), request.entry);
  }
}

void lowerUnlessRefused(llvm::MutableArrayRef<KernelRequest> requests, format::Catalog& catalog,
                        llvm::function_ref<void(llvm::ArrayRef<KernelRequest>)> lower) {
  const std::size_t first = catalog.programs.size();
  for (bool isDone = false; !isDone;) {
    std::vector<KernelRequest> kept;
    llvm::copy_if(requests, std::back_inserter(kept), [](const KernelRequest& one) { return one.refusal.empty(); });
    try {
      lower(kept);
      isDone = true;
    } catch (const OptionalKernelError& error) {
      for (KernelRequest& request : requests)
        if (request.entry == error.entry) request.refusal = error.what();
    }
  }
  for (const auto& [index, request] : llvm::enumerate(requests)) {
    if (request.refusal.empty()) continue;
    format::Program& program = *catalog.programs.emplace(catalog.programs.begin() + first + index);
    program.name = request.name;
    program.refusal = request.refusal;
  }
}

}  // namespace rhizome::translator
