// Turns virtual calls, and calls through pointers, into switches over the functions that the program could mean.
#pragma once

#include "translator/support/fault_sites.hpp"
#include "translator/transforms/prepare/function_ids.hpp"

namespace rhizome::translator {

/// Calls with the same possible targets share one switch, in a function of its own: a dispatcher.
class Dispatchers {
 public:
  Dispatchers(llvm::Module& module, const FunctionIds& ids, FaultSites& faults);

  /// Expects numbered functions, locals in registers, and Clang's type tests and KCFI bundles still in place. Leaves
  /// only direct calls, except to variadic functions.
  void lowerCalls(llvm::Function& function);

  /// Some functions are targets only if device code takes their address. Adds those that `code` takes, and returns
  /// whether there were any.
  bool addTargetsTakenIn(const GlobalSet& code);
  /// Adds those of the same functions that pass `isWanted`, whoever takes their address.
  bool addTargetsIf(llvm::function_ref<bool(const NumberedFunction&)> isWanted);
  /// Whether any of those is left.
  bool hasDeferredTargets() const { return !deferred_.empty(); }

 private:
  /// What is known about the target of a call.
  struct Callee {
    enum class Kind : std::uint8_t { Virtual, Pointer, MemberPointer, ExceptionDestructor };

    Kind kind;
    llvm::FunctionType* type;
    const void* staticType = nullptr;  ///< The class of a virtual call, or the KCFI id of any other.
    std::int64_t slot = 0;             ///< In bytes from the vtable pointer.

    auto operator<=>(const Callee&) const = default;
  };

  static Callee identify(llvm::CallBase& call);
  std::set<std::uint64_t> targetsOf(const Callee& callee) const;
  std::set<std::uint64_t> slotContents(llvm::function_ref<bool(const llvm::Metadata*)> isWanted,
                                       std::int64_t slot) const;
  llvm::Function& dispatcherFor(llvm::CallBase& call);
  void addTarget(llvm::Function& dispatcher, std::uint64_t id);

  llvm::Module& module_;
  const FunctionIds& ids_;
  FaultSites& faults_;
  std::vector<llvm::GlobalVariable*> vtables_;
  std::set<std::uint64_t> exceptionDestructors_;
  std::map<Callee, llvm::Function*> dispatchers_;
  std::vector<std::pair<llvm::Function*, std::uint64_t>> deferred_;
};

}  // namespace rhizome::translator
