#include "translator/support/conventions.hpp"

#include <llvm/Demangle/Demangle.h>

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

bool isLibrary(const llvm::Function& function) { return function.hasFnAttribute(libraryAttribute); }

std::optional<std::uint32_t> inputIndex(const llvm::Function& reader) {
  llvm::StringRef name = reader.getName();
  std::uint32_t index = 0;
  return name.consume_front(inputPrefix) && !name.consumeInteger(10, index) ? std::optional(index) : std::nullopt;
}

bool travels(const llvm::GlobalVariable& variable) {
  const bool isTypeInfo = variable.getName().starts_with("_ZTI");  // Its note is about the type that it describes.
  return !isTypeInfo && !noteOf(variable, typeKeyMetadata).empty();
}

llvm::StringRef noteOf(const llvm::GlobalObject& object, llvm::StringRef kind) {
  const llvm::MDNode* note = object.getMetadata(kind);
  return note ? llvm::cast<llvm::MDString>(note->getOperand(0))->getString() : "";
}

void setNote(llvm::GlobalObject& object, llvm::StringRef kind, llvm::StringRef text) {
  llvm::LLVMContext& context = object.getContext();
  object.setMetadata(kind, llvm::MDNode::get(context, llvm::MDString::get(context, text)));
}

llvm::SmallVector<llvm::StringRef> notesOf(const llvm::GlobalObject& object, llvm::StringRef kind) {
  llvm::SmallVector<llvm::StringRef> texts;
  if (const llvm::MDNode* notes = object.getMetadata(kind))
    for (const llvm::MDOperand& note : notes->operands())
      texts.push_back(llvm::cast<llvm::MDString>(note)->getString());
  return texts;
}

void setNotes(llvm::GlobalObject& object, llvm::StringRef kind, llvm::ArrayRef<std::string> texts) {
  llvm::SmallVector<llvm::Metadata*> notes;
  for (const std::string& text : texts) notes.push_back(llvm::MDString::get(object.getContext(), text));
  object.setMetadata(kind, notes.empty() ? nullptr : llvm::MDNode::get(object.getContext(), notes));
}

void withhold(llvm::GlobalVariable& variable) {
  if (variable.hasLocalLinkage()) variable.setName(variable.getName() + ".withheld");  // No other file's is meant.
  variable.setInitializer(nullptr);
  variable.setComdat(nullptr);
  variable.setLinkage(llvm::GlobalValue::ExternalLinkage);
  variable.clearMetadata();
}

llvm::StringSet<> userFilesOf(const llvm::Module& module) {
  llvm::StringSet<> files;
  if (const llvm::NamedMDNode* lists = module.getNamedMetadata(userFilesMetadata))
    for (const llvm::MDNode* list : lists->operands())
      for (const llvm::MDOperand& file : list->operands()) files.insert(llvm::cast<llvm::MDString>(file)->getString());
  return files;
}

const llvm::DILocation* innermostIn(const llvm::StringSet<>& files, const llvm::DILocation* location) {
  while (location && !files.contains(location->getFilename())) location = location->getInlinedAt();
  return location;
}

std::string positionText(const llvm::DILocation* location) {
  if (!location) return "rhizome-translate";
  return llvm::formatv("{0}:{1}:{2}", location->getFilename(), location->getLine(), location->getColumn());
}

std::string sourceName(const llvm::Function& function) {
  std::string symbol = function.getName().split('.').first.str();
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str())) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> name(demangler.getFunctionName(nullptr, nullptr), &std::free);
  return name ? name.get() : llvm::demangle(symbol);
}

}  // namespace rhizome::translator
