// Reads and writes the attributes and metadata that conventions.hpp describes.
#include "translator/support/conventions.hpp"

#include "translator/support/llvm.hpp"
#include "translator/support/spelling.hpp"

namespace rhizome::translator {
namespace {

std::optional<std::uint32_t> numberAfter(llvm::StringRef prefix, llvm::StringRef name) {
  std::uint32_t number = 0;
  return name.consume_front(prefix) && !name.consumeInteger(10, number) ? std::optional(number) : std::nullopt;
}

}  // namespace

void markSanitized(llvm::Module& module) { module.addModuleFlag(llvm::Module::Max, sanitizeFlag, 1); }

bool isSanitized(const llvm::Module& module) { return module.getModuleFlag(sanitizeFlag) != nullptr; }

bool isLibrary(const llvm::Function& function) { return function.hasFnAttribute(libraryAttribute); }

llvm::Function* findKernel(llvm::Module& module) {
  for (llvm::Function& function : module)
    if (function.hasFnAttribute(kernelAttribute)) return &function;
  return nullptr;
}

std::optional<std::uint32_t> inputIndex(const llvm::Function& reader) {
  return numberAfter(inputPrefix, reader.getName());
}

std::optional<std::uint32_t> switchIndex(const llvm::Function& reader) {
  return numberAfter(switchPrefix, reader.getName());
}

bool isCopiedFromHost(const llvm::GlobalVariable& variable) {
  const bool isTypeInfo = variable.getName().starts_with("_ZTI");  // Its type key is that of the type it describes.
  return !isTypeInfo && !metadataString(variable, typeKeyMetadata).empty();
}

llvm::StringRef metadataString(const llvm::GlobalObject& object, llvm::StringRef kind) {
  const llvm::MDNode* note = object.getMetadata(kind);
  return note ? llvm::cast<llvm::MDString>(note->getOperand(0))->getString() : "";
}

void setMetadataString(llvm::GlobalObject& object, llvm::StringRef kind, llvm::StringRef text) {
  llvm::LLVMContext& context = object.getContext();
  object.setMetadata(kind, llvm::MDNode::get(context, llvm::MDString::get(context, text)));
}

llvm::SmallVector<llvm::StringRef> metadataStrings(const llvm::GlobalObject& object, llvm::StringRef kind) {
  llvm::SmallVector<llvm::StringRef> texts;
  if (const llvm::MDNode* notes = object.getMetadata(kind))
    for (const llvm::MDOperand& note : notes->operands())
      texts.push_back(llvm::cast<llvm::MDString>(note)->getString());
  return texts;
}

void setMetadataStrings(llvm::GlobalObject& object, llvm::StringRef kind, llvm::ArrayRef<std::string> texts) {
  llvm::SmallVector<llvm::Metadata*> notes;
  for (const std::string& text : texts) notes.push_back(llvm::MDString::get(object.getContext(), text));
  object.setMetadata(kind, notes.empty() ? nullptr : llvm::MDNode::get(object.getContext(), notes));
}

void makeUndefined(llvm::GlobalVariable& variable) {
  // So that it cannot bind to another file's symbol.
  if (variable.hasLocalLinkage()) variable.setName(variable.getName() + ".withheld");
  variable.setInitializer(nullptr);
  variable.setComdat(nullptr);
  variable.setLinkage(llvm::GlobalValue::ExternalLinkage);
  variable.clearMetadata();
}

void appendModuleString(llvm::Module& module, llvm::StringRef name, llvm::StringRef text) {
  llvm::LLVMContext& context = module.getContext();
  module.getOrInsertNamedMetadata(name)->addOperand(llvm::MDNode::get(context, llvm::MDString::get(context, text)));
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

std::string camelCase(llvm::StringRef first, llvm::StringRef second) {
  if (first.empty()) return second.str();
  return first.rtrim('_').str() + second.take_front().upper() + second.substr(1).str();
}

std::string positionText(const llvm::DILocation* location) {
  if (!location) return "rhizome-translate";
  return llvm::formatv("{0}:{1}:{2}", location->getFilename(), location->getLine(), location->getColumn());
}

std::string sourceName(const llvm::Function& function) { return demangledName(function.getName()); }

}  // namespace rhizome::translator
