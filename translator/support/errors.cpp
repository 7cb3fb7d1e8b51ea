// Formats errors and warnings as a compiler does, from an instruction's debug location.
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

std::string asHostFallbackWarning(const std::string& error) {
  constexpr std::string_view mark = "error: ";
  constexpr std::string_view warning = "warning: a parallel algorithm stays on the host: ";
  std::string text = llvm::StringRef(error).contains(mark) ? error : "rhizome-translate: error: " + error;
  for (std::size_t place = 0; (place = text.find(mark, place)) != std::string::npos; place += warning.size())
    text.replace(place, mark.size(), warning);
  return text;
}

UserError errorAt(const llvm::Instruction& where, const std::string& message) {
  return UserError{diagnosticAt(where, "error", message)};
}

void warnAt(llvm::Instruction& where, const std::string& message) {
  appendModuleString(*where.getModule(), warningsMetadata, diagnosticAt(where, "warning", message));
}

void collectFrontEndWarnings(llvm::Module& module) {
  for (const llvm::Function& function : module)
    for (const llvm::StringRef text : metadataStrings(function, warningsMetadata))
      appendModuleString(module, warningsMetadata, text);
}

std::vector<std::string> takeWarnings(llvm::Module& module) {
  std::vector<std::string> warnings;
  llvm::NamedMDNode* list = module.getNamedMetadata(warningsMetadata);
  if (!list) return warnings;
  for (const llvm::MDNode* warning : list->operands())
    warnings.emplace_back(llvm::cast<llvm::MDString>(warning->getOperand(0))->getString());
  module.eraseNamedMetadata(list);
  return warnings;
}

}  // namespace rhizome::translator
