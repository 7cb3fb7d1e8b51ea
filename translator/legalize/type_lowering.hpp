// Replaces some types with others throughout a module. A subclass says which types, and what becomes of the
// operations on them. Whatever only passes a value on (phi, select, call, return, aggregate) is handled here.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

class TypeLowering {
 public:
  virtual ~TypeLowering() = default;

  void run(llvm::Module& module);

 protected:
  /// What stands for `type`, which is no aggregate; `type` itself if it stays.
  virtual llvm::Type* lowerLeafType(llvm::Type* type) const = 0;

  /// Null if it cannot be lowered. `constant` is neither an aggregate nor undefined.
  virtual llvm::Constant* lowerLeafConstant(llvm::Constant& constant) const = 0;

  /// Builds the lowered result of `operation`; null if it cannot be lowered.
  virtual llvm::Value* lowerOperation(llvm::IRBuilderBase& builder, llvm::Instruction& operation) = 0;

  llvm::Type* lowerType(llvm::Type* type) const;

  /// What stands for an operand of the instruction that is being lowered.
  llvm::Value* lowered(llvm::Value* value) const;

 private:
  llvm::Constant* lowerConstant(llvm::Constant& constant) const;
  bool isAffected(const llvm::Instruction& instruction) const;
  llvm::Value* lowerInstruction(llvm::Instruction& instruction);
  void replaceSignature(llvm::Function& function);
  void lowerBody(llvm::Function& function);

  llvm::DenseMap<llvm::Value*, llvm::Value*> lowered_;
  std::vector<llvm::Function*> replacedFunctions_;
  const llvm::Instruction* current_ = nullptr;
};

}  // namespace rhizome::translator
