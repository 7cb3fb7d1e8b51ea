// One statement for each instruction that is not folded into another.
#include "translator/emit/blocks.hpp"

#include <llvm/Support/Path.h>

#include "translator/support/conventions.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

struct PhiCopy {
  Expression target;
  Expression value;
  std::string position;
};

Statement assignmentStatement(PhiCopy copy) {
  return {.expressions = {assignment(std::move(copy.target), std::move(copy.value))},
          .position = std::move(copy.position)};
}

}  // namespace

bool BlockWriter::needsStatement(const llvm::Instruction& instruction) const {
  if (instruction.isTerminator() || llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction)) return false;
  return !variables_.isFolded(instruction) && !isKernelArgument(instruction);
}

bool BlockWriter::onlyBranches(const llvm::BasicBlock& block) const {
  return llvm::none_of(block, [this](const llvm::Instruction& instruction) { return needsStatement(instruction); });
}

Expression BlockWriter::effectOf(const llvm::Instruction& instruction) {
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    const llvm::Value& stored = *store->getValueOperand();
    Expression value = values_.use(stored);
    Expression target = values_.place(*store->getPointerOperand(), stored.getType(), value.sign,
                                      store->isVolatile() ? AccessMode::Volatile : AccessMode::Usual, store);
    return assignment(std::move(target), std::move(value));
  }
  const Expression* variable = variables_.find(instruction);
  Expression value = values_.compute(llvm::cast<llvm::Operator>(instruction), variable ? variable->sign : Sign::None);
  if (variable) return assignment(*variable, std::move(value));
  return llvm::isa<llvm::CallInst>(instruction) ? value : castTo("void", std::move(value), Sign::None);
}

Statements BlockWriter::contents(const llvm::BasicBlock& block) {
  Statements statements;
  for (const llvm::Instruction& instruction : block)
    if (needsStatement(instruction))
      statements.push_back({.expressions = {effectOf(instruction)}, .position = positionOf(instruction)});
  return statements;
}

/// The phis of a block take their values at once, so a variable is assigned only when no other copy still reads it.
Statements BlockWriter::copies(FlowEdge edge) {
  std::vector<PhiCopy> pending;
  for (const llvm::PHINode& phi : edge.to->phis()) {
    const Expression& target = *variables_.find(phi);
    const llvm::Value& incoming = *phi.getIncomingValueForBlock(edge.from);
    Expression value = values_.use(incoming, target.sign);
    if (value == target) continue;
    pending.push_back({target, std::move(value),
                       variables_.isFolded(incoming) ? positionOf(llvm::cast<llvm::Instruction>(incoming)) : ""});
  }

  Statements statements;
  while (!pending.empty()) {
    const auto ready = llvm::find_if(pending, [&](const PhiCopy& copy) {
      return llvm::none_of(
          pending, [&](const PhiCopy& other) { return &other != &copy && mentions(other.value, copy.target.text); });
    });
    if (ready != pending.end()) {
      statements.push_back(assignmentStatement(std::move(*ready)));
      pending.erase(ready);
      continue;
    }
    // The remaining copies form a cycle. Saving one value in a temporary breaks it.
    PhiCopy& first = pending.front();
    const Expression spare = variables_.addSuccessor(first.target);
    statements.push_back(assignmentStatement({spare, std::exchange(first.value, spare), std::move(first.position)}));
    first.position.clear();
    std::rotate(pending.begin(), pending.begin() + 1, pending.end());
  }
  return statements;
}

Statement BlockWriter::leave(FlowEdge edge) {
  const llvm::Instruction& terminator = *edge.to->getTerminator();
  llvm::Type* type = terminator.getFunction()->getReturnType();
  if (type->isVoidTy()) return {.kind = Statement::Kind::Return};
  const llvm::Value* result =
      llvm::isa<llvm::ReturnInst>(terminator) ? terminator.getOperand(0) : llvm::PoisonValue::get(type);
  if (edge.from) result = result->DoPHITranslation(edge.to, edge.from);
  return {.kind = Statement::Kind::Return,
          .expressions = {withoutSuffix(values_.use(*result, usualSign(type)))},
          .position = variables_.isFolded(*result) ? positionOf(*llvm::cast<llvm::Instruction>(result)) : ""};
}

std::string BlockWriter::positionOf(const llvm::Instruction& instruction) const {
  const llvm::DILocation* location = instruction.getDebugLoc().get();
  location = innermostIn(program_.userFiles, location);
  if (!location || location->getLine() == 0) return "";
  std::string file = llvm::sys::path::filename(location->getFilename()).str();
  std::ranges::replace_if(file, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  return file + ":" + std::to_string(location->getLine());
}

}  // namespace rhizome::translator
