// Uses LLVM's objcopy library for all edits.
#include "translator/host_abi/object_file.hpp"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/ObjCopy/ConfigManager.h>
#include <llvm/ObjCopy/ObjCopy.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/StringSaver.h>

#include "translator/host_abi/variable_padding.hpp"
#include "translator/support/command_error.hpp"

namespace rhizome::translator {
namespace {

llvm::Expected<llvm::objcopy::NameOrPattern> exactly(llvm::StringRef name) {
  return llvm::objcopy::NameOrPattern::create(name, llvm::objcopy::MatchStyle::Literal,
                                              [](llvm::Error error) { return error; });
}

/// objcopy renames last, so the other options take the old name.
void exportSymbol(llvm::StringRef name, llvm::StringRef newName, llvm::objcopy::ConfigManager& config) {
  llvm::cantFail(config.Common.SymbolsToGlobalize.addMatcher(exactly(name)));
  llvm::cantFail(config.ELF.SymbolsToSetVisibility.front().first.addMatcher(exactly(name)));
  config.Common.SymbolsToRename[name] = newName;
}

}  // namespace

HostObject::HostObject(std::string path)
    : path_(std::move(path)), binary_(require(llvm::object::ObjectFile::createObjectFile(path_), path_)) {}

llvm::StringSet<> HostObject::localSymbols() const { return symbolsWithout(llvm::object::SymbolRef::SF_Global); }

llvm::StringSet<> HostObject::definedSymbols() const { return symbolsWithout(llvm::object::SymbolRef::SF_Undefined); }

llvm::StringSet<> HostObject::symbolsWithout(std::uint32_t flag) const {
  llvm::StringSet<> names;
  for (const llvm::object::SymbolRef symbol : file().symbols())
    if (!(require(symbol.getFlags(), path_) & flag)) names.insert(require(symbol.getName(), path_));
  return names;
}

bool HostObject::hasSection(llvm::StringRef name) const {
  return llvm::any_of(file().sections(),
                      [&](llvm::object::SectionRef section) { return require(section.getName(), path_) == name; });
}

llvm::StringRef HostObject::unitBytes() const {
  for (const llvm::object::SectionRef section : file().sections())
    if (require(section.getName(), path_) == llvm::StringRef(unitSectionName))
      return require(section.getContents(), path_);
  return {};
}

std::vector<Unit> HostObject::units(const std::string& nameInMessages) const {
  return decodeUnits(unitBytes(), nameInMessages);
}

void HostObject::rewrite(const ObjectEdit& edit) {
  llvm::objcopy::ConfigManager config;
  config.Common.InputFilename = config.Common.OutputFilename = path_;
  config.Common.StripDebug = edit.stripDebugInfo;
  config.Common.StripAllGNU = edit.stripSymbols;
  if (edit.stripLocalSymbols) config.Common.DiscardMode = llvm::objcopy::DiscardType::All;
  for (const auto& section : edit.replacedSections)
    config.Common.UpdateSection.emplace_back(section.getKey(), llvm::MemoryBuffer::getMemBuffer(section.getValue()));
  // Clang's table of significant addresses counts symbols, whose order is about to change.
  for (const llvm::StringRef section : {llvm::StringRef(unitSectionName), llvm::StringRef(".llvm_addrsig")})
    llvm::cantFail(config.Common.ToRemove.addMatcher(exactly(section)));
  if (!edit.units.empty())
    config.Common.AddSection.emplace_back(unitSectionName, llvm::MemoryBuffer::getMemBuffer(edit.units));

  llvm::BumpPtrAllocator memory;
  llvm::StringSaver names(memory);
  config.ELF.SymbolsToSetVisibility.emplace_back(llvm::objcopy::NameMatcher(), llvm::ELF::STV_HIDDEN);
  for (const llvm::StringRef name : edit.exported.keys()) exportSymbol(name, names.save(name + edit.suffix), config);

  const std::string padded = edit.padVariables ? withPaddedVariables(file()) : "";
  const llvm::MemoryBufferRef bytes(edit.padVariables ? llvm::StringRef(padded) : file().getData(), path_);
  const auto input = require(llvm::object::ObjectFile::createObjectFile(bytes), path_);
  auto permissions = require(llvm::FilePermissionsApplier::create(path_), path_);
  const auto write = [&](llvm::raw_ostream& stream) {
    return llvm::objcopy::executeObjcopyOnBinary(config, *input, stream);
  };
  require(llvm::writeToOutput(path_, write), path_);
  require(permissions.apply(path_), path_);
}

}  // namespace rhizome::translator
