#include "translator/support/errors.hpp"

#include "translator/support/conventions.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

std::string diagnosticAt(const llvm::Instruction& where, llvm::StringRef severity, const std::string& message) {
  const llvm::DILocation* location = where.getDebugLoc().get();
  std::string text = llvm::formatv("{0}: {1}: {2}", positionText(location), severity, message);
  while (location && (location = location->getInlinedAt()))
    text += llvm::formatv("\n{0}: note: called from '{1}'", positionText(location),
                          location->getScope()->getSubprogram()->getName());
  return text;
}

}  // namespace

UserError errorAt(const llvm::Instruction& where, const std::string& message) {
  return UserError{diagnosticAt(where, "error", message)};
}

void warnAt(const llvm::Instruction& where, const std::string& message) {
  llvm::errs() << diagnosticAt(where, "warning", message) << '\n';
}

}  // namespace rhizome::translator
