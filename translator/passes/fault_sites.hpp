// A fault site is a call that never returns: `rhizome.fault(reason, position, value, value, value)`.
// Reasons and positions are numbers, whose text stays on the host. Optimisation may merge sites but loses neither.
#pragma once

#include "format/catalog.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

inline constexpr unsigned faultPositionOperand = 1;

class FaultSites {
 public:
  explicit FaultSites(format::Catalog& catalog) : catalog_(catalog) {}

  /// Ends the builder's block with a fault. Its position is that of the builder, if that is in the user's code.
  llvm::CallInst* raise(llvm::IRBuilderBase& builder, const format::Reason& reason,
                        llvm::ArrayRef<llvm::Value*> values = {});

  /// Puts a fault in place of `instruction` and of the rest of its block.
  llvm::CallInst* replace(llvm::Instruction& instruction, const format::Reason& reason,
                          llvm::ArrayRef<llvm::Value*> values = {});

  /// Puts a fault before `instruction`, taken if `condition` holds.
  llvm::CallInst* guard(llvm::Instruction& instruction, llvm::Value* condition, const format::Reason& reason,
                        llvm::ArrayRef<llvm::Value*> values = {});

  /// For passes that run after faults are lowered: reports a fault, and goes on.
  void record(llvm::IRBuilderBase& builder, const format::Reason& reason, llvm::Value* position);

  /// The number of the innermost line of the user's on the way to `location`; `format::none` if there is none.
  llvm::ConstantInt* position(llvm::Module& module, const llvm::DILocation* location);

  /// Whether `site` has one reason, and that is of `kind`.
  bool isOfKind(const llvm::CallBase& site, format::Reason::Kind kind) const;

  /// Records that `function` is the user's own, so that its lines are worth reporting.
  void addUserCode(const llvm::Function& function);
  const llvm::StringSet<>& userFiles() const { return userFiles_; }

 private:
  std::uint32_t numberOf(const format::Reason& reason);

  format::Catalog& catalog_;
  std::map<std::pair<format::Reason::Kind, std::string>, std::uint32_t> reasons_;
  std::map<std::pair<std::string, unsigned>, std::uint32_t> positions_;
  llvm::StringSet<> userFiles_;
};

/// The reason for a plain `KernelFault`.
format::Reason because(const llvm::Twine& message);

}  // namespace rhizome::translator
