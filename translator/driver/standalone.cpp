// Treats the file as a program of one unit, without running the host compiler on it.
#include "translator/driver/standalone.hpp"

#include "translator/driver/compile.hpp"
#include "translator/host_abi/host_compiler.hpp"
#include "translator/link/program.hpp"
#include "translator/support/command_error.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

void keepKernels(std::vector<UnitRoot>& roots, const StandaloneRequest& request) {
  std::erase_if(roots, [](const UnitRoot& root) { return root.entry.empty(); });
  if (roots.empty())
    throw commandError(request.source + " has no class with RHIZOME_KERNEL and gpuMethod(); a template counts once " +
                       "it is instantiated");
  if (request.kernel.empty()) return;
  const std::string names = llvm::join(llvm::map_range(roots, std::mem_fn(&UnitRoot::kernelName)), ", ");
  std::erase_if(roots, [&](const UnitRoot& root) { return root.kernelName != request.kernel; });
  if (roots.empty()) throw commandError(request.source + " has no kernel '" + request.kernel + "', only " + names);
}

/// Each kernel is a whole program with its own helpers, so a macro chooses one.
std::string joinPrograms(llvm::ArrayRef<format::Program> programs, const StandaloneRequest& request) {
  const auto sourceOf = [&](const format::Program& program) {
    if (request.derived && program.derived) return program.derived->code.source;
    return (request.fastest ? program.versions.back() : program.versions.front()).source;
  };
  if (programs.size() == 1) return sourceOf(programs.front());
  std::string text = "// One program for each kernel. Build with -DRHIZOME_PROGRAM=N to choose; the default is 0.\n";
  for (const auto& [index, program] : llvm::enumerate(programs))
    text +=
        llvm::formatv("\n#if RHIZOME_PROGRAM == {0}  // {1}\n\n{2}\n#endif\n", index, program.name, sourceOf(program));
  return text;
}

}  // namespace

std::string translateFile(const StandaloneRequest& request, const KernelOptions& options) {
  Words words{request.compiler, "-std=gnu++20"};
  llvm::append_range(words, request.flags);
  const CompilerCommand command = parseCommand({}, words);
  llvm::LLVMContext context;
  ParsedSource parsed = parseSource(
      {request.source, command.languageFlags, identifyCompiler(command), ".rhizome", true, {}, options.stdpar},
      context);
  if (request.emitIr) return llvm::formatv("{0}", *parsed.module);
  keepKernels(parsed.unit.roots, request);
  const Unit unit = packUnit(std::move(parsed), options);
  LoweringReport report{llvm::errs(), request.explain};
  format::Catalog catalog = translateProgram({&unit, 1}, report);
  std::erase_if(catalog.programs, [](const format::Program& program) { return !program.refusal.empty(); });
  return request.explain ? report.explanations : joinPrograms(catalog.programs, request);
}

}  // namespace rhizome::translator
