// Gathers what a kernel reaches, names it, and writes it out with callees first.
#include "translator/emit/opencl.hpp"

#include <llvm/Demangle/Demangle.h>

#include "translator/emit/function.hpp"
#include "translator/emit/prepare.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

/// The functions and globals that a kernel uses.
struct UsedGlobals {
  llvm::DenseSet<const llvm::Constant*> seen;
  std::vector<llvm::Function*> functions;  ///< Prepared for emission; each after those that it calls.

  void add(llvm::Value& value) {
    auto* constant = llvm::dyn_cast<llvm::Constant>(&value);
    if (!constant || !seen.insert(constant).second) return;
    if (llvm::isa<llvm::ConstantExpr>(constant))
      for (llvm::Value* operand : constant->operand_values()) add(*operand);
    auto* function = llvm::dyn_cast<llvm::Function>(constant);
    if (!function || function->isDeclaration()) return;
    prepareForEmission(*function);
    for (llvm::Instruction& instruction : llvm::instructions(*function))
      for (llvm::Value* operand : instruction.operand_values()) add(*operand);
    functions.push_back(function);
  }
};

void nameGlobals(const llvm::Module& module, const UsedGlobals& used, ProgramScope& program) {
  for (const llvm::Function* function : llvm::reverse(used.functions)) {
    llvm::StringRef name = function->getName();
    program.names[function] = program.namer.unique(name.consume_front("support.") ? name : sourceName(*function));
  }
  for (const llvm::Function& declaration : module) {
    llvm::StringRef name = declaration.getName();
    if (!used.seen.contains(&declaration) || !name.consume_front(argumentPrefix)) continue;
    (switchIndex(declaration) ? program.switches : program.arguments).push_back(&declaration);
    std::string whole = (inputIndex(declaration) || switchIndex(declaration) ? name.rsplit('.').second : name).str();
    std::ranges::replace(whole, '.', '_');
    program.names[&declaration] = program.namer.unique(whole);
  }
  for (const llvm::Function* function : used.functions) program.fields.reserveNames(*function, program.namer);

  Namer members;
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (!used.seen.contains(&variable)) continue;
    const std::string qualified = llvm::demangle(variable.getName());
    const llvm::StringRef name = llvm::StringRef(qualified).substr(qualified.rfind(':') + 1);
    if (variable.getAddressSpace() == groupSpace) {
      program.groupArrays.push_back(&variable);
      program.names[&variable] = program.namer.unique(name);
    } else if (variable.isThreadLocal()) {
      program.itemState.push_back(&variable);
      program.names[&variable] = members.unique(name.starts_with("rhizome.") ? name.split('.').second : name);
    }
  }
}

std::string itemStruct(ProgramScope& program) {
  if (program.itemState.empty()) return "";
  std::string text = "\n// What each work-item keeps for itself.\ntypedef struct {\n";
  for (const llvm::GlobalVariable* member : program.itemState)
    text += llvm::formatv("  {0} {1};\n", program.prelude.typeName(member->getValueType()), program.names.at(member));
  return text + "} Item;\n";
}

std::string switchConstants(const ProgramScope& program) {
  if (program.switches.empty()) return "";
  std::string text = llvm::formatv(
      "\n// A launch sets these when it builds the kernel.\n#ifndef {0}\n#define {0} 0UL\n#endif\nenum {{\n",
      format::switchesMacro);
  for (const llvm::Function* reader : program.switches)
    text += llvm::formatv("  {0} = {1} >> {2} & 1,\n", program.names.at(reader), format::switchesMacro,
                          switchIndex(*reader).value());
  return text + "};\n";
}

}  // namespace

OpenclProgram emitOpencl(llvm::Function& kernel, bool fastMath) {
  UsedGlobals used;
  used.add(kernel);
  ProgramScope program;
  program.userFiles = userFilesOf(*kernel.getParent());
  nameGlobals(*kernel.getParent(), used, program);

  std::string definitions = switchConstants(program) + itemStruct(program);
  for (llvm::Function* function : used.functions)
    definitions += "\n" + writeFunction(*function, function == &kernel, program);
  format::Switches switches = 0;
  for (const llvm::Function* reader : program.switches) switches |= format::Switches{1} << switchIndex(*reader).value();
  const std::string& entry = program.names.at(&kernel);
  return {"// " + entry + ", translated from C++ by Rhizome.\n" + program.prelude.text(fastMath) +
              program.fields.text() + definitions,
          entry,
          program.arguments,
          program.prelude.needs,
          program.prelude.usesReadOnlyPointer(),
          switches};
}

}  // namespace rhizome::translator
