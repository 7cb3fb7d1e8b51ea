// Runs the steps of emission in order: structure the flow, tidy jumps, find loops, declare variables, print.
#include "translator/emit/function.hpp"

#include "translator/emit/declarations.hpp"
#include "translator/emit/jumps.hpp"
#include "translator/emit/loops.hpp"
#include "translator/emit/structure.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

std::string byteArray(const char* qualifier, const std::string& name, std::uint64_t size, llvm::Align alignment) {
  return llvm::formatv("  {0}uchar {1}[{2}] __attribute__((aligned({3})));\n", qualifier, name,
                       std::max<std::uint64_t>(size, 1), alignment.value());
}

class FunctionWriter {
 public:
  FunctionWriter(llvm::Function& function, ProgramScope& program)
      : function_(function),
        program_(program),
        namer_(program.namer),
        variables_(function, namer_, program.prelude),
        values_(function, program, variables_) {}

  std::string helper() {
    const std::string statements = privateArrays() + body();
    program_.implicitParameters[&function_] = values_.implicitParameters();
    return llvm::formatv("{0}static {1} {2}({3}) {{\n{4}}\n", attributes(),
                         program_.prelude.typeName(function_.getReturnType()), program_.names.at(&function_),
                         parameters(values_.implicitParameters(), ""), statements);
  }

  std::string kernel() {
    const std::string statements = privateArrays() + body();
    ImplicitParameters given{
        .heap = true, .readOnly = program_.prelude.usesReadOnlyPointer(), .item = false, .arguments = {}};
    for (std::size_t index = 0; index < program_.arguments.size(); ++index) given.arguments.insert(index);
    return llvm::formatv("kernel void {0}({1}) {{\n{2}{3}{4}}\n", program_.names.at(&function_),
                         parameters(given, " restrict"), groupArrays(), itemState(), statements);
  }

 private:
  const char* attributes() {
    if (function_.hasFnAttribute(kernelBodyAttribute)) {
      program_.prelude.hasBodyFunction = true;
      return "KERNEL_BODY ";
    }
    if (!function_.hasFnAttribute(llvm::Attribute::NoInline)) return "";
    return function_.hasMinSize() ? "__attribute__((noinline, minsize)) " : "__attribute__((noinline)) ";
  }

  std::string body() {
    BlockWriter writer(program_, variables_, values_);
    Statements statements = structureFlow(function_, writer);
    tidyJumps(statements);
    findLoopConditions(statements);
    if (statements.back().kind == Statement::Kind::Return && statements.back().expressions.empty())
      statements.pop_back();
    declareVariables(statements, variables_.types());
    findLoopCounters(statements);
    return spellBody(statements);
  }

  /// Only the kernel's own pointer is `restrict`: Oclgrind crashes on a helper's.
  std::string parameters(const ImplicitParameters& implicitParameters, const std::string& promise) {
    std::vector<std::string> list;
    if (implicitParameters.heap) list.emplace_back("global uchar* heap");
    if (implicitParameters.readOnly) list.push_back("global const uchar*" + promise + " readOnly");
    if (implicitParameters.item) list.emplace_back("private Item* item");
    for (const std::size_t index : implicitParameters.arguments) {
      const llvm::Function* argument = program_.arguments[index];
      list.push_back(program_.prelude.typeName(argument->getReturnType()) + " " + program_.names.at(argument));
    }
    for (const llvm::Argument& parameter : function_.args()) {
      const Expression& name = *variables_.find(parameter);
      list.push_back(program_.prelude.typeName(parameter.getType(), name.sign) + " " + name.text);
    }
    return list.empty() ? "void" : llvm::join(list, ", ");
  }

  std::string privateArrays() const {
    std::string text;
    for (const llvm::Instruction& instruction : llvm::instructions(function_)) {
      const auto* array = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (!array) continue;
      const std::optional<llvm::TypeSize> size = array->getAllocationSize(function_.getDataLayout());
      if (!size || isIntegral(array->getType()))
        throw InternalError("a local was not placed: " + array->getName().str());
      text += byteArray("", variables_.find(*array)->text, *size, array->getAlign());
    }
    return text;
  }

  std::string groupArrays() const {
    const llvm::DataLayout& layout = function_.getDataLayout();
    std::string text;
    for (const llvm::GlobalVariable* array : program_.groupArrays)
      text += byteArray("local ", program_.names.at(array), layout.getTypeAllocSize(array->getValueType()),
                        layout.getPreferredAlign(array));
    return text;
  }

  /// An array of one, so that the kernel says `item->` as the other functions do.
  std::string itemState() {
    if (program_.itemState.empty()) return "";
    llvm::SmallVector<std::string> values;
    for (const llvm::GlobalVariable* member : program_.itemState)
      values.push_back(member->hasInitializer() ? spell(withoutSuffix(values_.use(*member->getInitializer()))) : "0");
    return "  Item item[1] = {{" + llvm::join(values, ", ") + "}};\n";
  }

  llvm::Function& function_;
  ProgramScope& program_;
  Namer namer_;
  Variables variables_;
  ValueWriter values_;
};

}  // namespace

std::string writeFunction(llvm::Function& function, bool isKernel, ProgramScope& program) {
  FunctionWriter writer(function, program);
  return isKernel ? writer.kernel() : writer.helper();
}

}  // namespace rhizome::translator
