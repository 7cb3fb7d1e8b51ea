// The two ways in which translation fails: the user's program is at fault, or Rhizome is.
#pragma once

#include <stdexcept>
#include <string>

namespace llvm {
class Instruction;
}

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

/// A `UserError` at the source position of `where`, with a note for each call that was inlined on the way there.
UserError errorAt(const llvm::Instruction& where, const std::string& message);

/// Prints a compiler-style warning at the source position of `where`.
void warnAt(const llvm::Instruction& where, const std::string& message);

}  // namespace rhizome::translator
