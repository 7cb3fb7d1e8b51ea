// Writes the straight-line parts of a function: a block's instructions, and the assignments that phis need on an edge.
#pragma once

#include "translator/emit/statement.hpp"
#include "translator/emit/values.hpp"

namespace llvm {
class BasicBlock;
class Instruction;
}  // namespace llvm

namespace rhizome::translator {

struct FlowEdge {
  const llvm::BasicBlock* from = nullptr;
  const llvm::BasicBlock* to = nullptr;
};

class BlockWriter {
 public:
  BlockWriter(const ProgramScope& program, Variables& variables, ValueWriter& values)
      : program_(program), variables_(variables), values_(values) {}

  ValueWriter& values() { return values_; }

  /// All but the phis and the terminator.
  Statements contents(const llvm::BasicBlock& block);

  /// Whether `contents` would be empty.
  bool onlyBranches(const llvm::BasicBlock& block) const;

  Statements copies(FlowEdge edge);

  /// The `return` that ends `edge.to`. If `edge.from` is given, the return is written on that edge, with the phis
  /// resolved.
  Statement leave(FlowEdge edge);

  /// "file:line" of the user's code that `instruction` comes from; empty if that is unknown.
  std::string positionOf(const llvm::Instruction& instruction) const;

 private:
  bool needsStatement(const llvm::Instruction& instruction) const;
  Expression effectOf(const llvm::Instruction& instruction);

  const ProgramScope& program_;
  Variables& variables_;
  ValueWriter& values_;
};

}  // namespace rhizome::translator
