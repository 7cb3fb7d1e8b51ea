// A fault site is where a work-item fails. It is a call that never returns: `rhizome.fault(reason, position, value,
// value, value)`. The reason and the source position are indices into the catalog, so their text stays on the host, and
// they survive when LLVM merges two sites.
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

  /// Reports a fault without ending the work-item. For passes that run after fault sites have become returns.
  void record(llvm::IRBuilderBase& builder, const format::Reason& reason, llvm::Value* position);

  /// The index of the innermost user's line among `location` and the calls that it was inlined at; `format::none` if
  /// there is none. In a sanitized module, it names the other calls too.
  llvm::ConstantInt* position(llvm::Module& module, const llvm::DILocation* location);

  /// Renews the position of a site that has been inlined since it was made.
  void addInlinedCallers(llvm::CallBase& site);

  /// Whether `site` has one reason, and that is of `kind`.
  bool isOfKind(const llvm::CallBase& site, format::Reason::Kind kind) const;

  /// Records that `function` is the user's own, so that its lines are worth reporting.
  void addUserCode(const llvm::Function& function);
  const llvm::StringSet<>& userFiles() const { return userFiles_; }

 private:
  std::uint32_t numberOf(const format::Reason& reason);
  std::uint32_t indexOf(const llvm::DILocation* location, bool hasCallers);

  format::Catalog& catalog_;
  std::map<std::pair<format::Reason::Kind, std::string>, std::uint32_t> reasons_;
  std::map<std::tuple<std::string, unsigned, std::string, std::uint32_t>, std::uint32_t> positions_;
  llvm::StringSet<> userFiles_;
};

/// The reason for a plain `KernelFault`.
format::Reason faultReason(const llvm::Twine& message);
/// The same for code that the host could have run.
format::Reason hostOnlyReason(const llvm::Twine& message);

}  // namespace rhizome::translator
