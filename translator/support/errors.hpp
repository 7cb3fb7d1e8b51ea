// The two ways in which translation fails: the user's program is at fault, or Rhizome is.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace llvm {
class Instruction;
class Module;
}  // namespace llvm

namespace rhizome::translator {

/// Something in the user's program or command line. `what()` is printed as it is, so it reads like a compiler's
/// message: "file:line:column: error: ...", then any notes.
class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A broken assumption inside the translator.
class InternalError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

/// The text of an error that only keeps a standard parallel algorithm on the host, as a warning.
std::string asHostFallbackWarning(const std::string& error);

/// A `UserError` at the source position of `where`, with a note for each call that was inlined on the way there.
UserError errorAt(const llvm::Instruction& where, const std::string& message);

/// Records a compiler-style warning in the module of `where`. It is not printed here, because kernels are lowered on
/// several threads, and a cached link must repeat it.
void warnAt(llvm::Instruction& where, const std::string& message);

/// Records the warnings that the front end left on functions. Expects a module with only the code that kernels reach.
void collectFrontEndWarnings(llvm::Module& module);

/// Returns the recorded warnings, and removes them from the module.
std::vector<std::string> takeWarnings(llvm::Module& module);

}  // namespace rhizome::translator
