// Each variable has a section of its own, which grows by one byte.
#include "translator/host_abi/variable_padding.hpp"

#include <llvm/Object/ELFObjectFile.h>

#include <cstring>

#include "translator/support/command_error.hpp"

namespace rhizome::translator {
namespace {

bool isCompilersSectionFor(llvm::StringRef variable, llvm::StringRef section) {
  if (!section.consume_back(variable) || !section.consume_back(".")) return false;
  section.consume_back(".local");
  section.consume_back(".ro");
  section.consume_back(".rel");
  return llvm::is_contained({".data", ".bss", ".rodata", ".ldata", ".lbss", ".lrodata"}, section);
}

bool canBePadded(llvm::object::ELFSymbolRef symbol) {
  if (symbol.getELFType() != llvm::ELF::STT_OBJECT) return false;
  const std::string path = symbol.getObject()->getFileName().str();
  const llvm::object::section_iterator section = require(symbol.getSection(), path);
  return section != symbol.getObject()->section_end() &&
         !(llvm::object::ELFSectionRef(*section).getFlags() & llvm::ELF::SHF_MERGE) &&
         isCompilersSectionFor(require(symbol.getName(), path), require(section->getName(), path));
}

}  // namespace

// objcopy cannot grow a section that has no contents, so the section headers are edited in place.
std::string withPaddedVariables(const llvm::object::ObjectFile& object) {
  const std::string path = object.getFileName().str();
  std::string bytes = object.getData().str();
  const auto* elf = llvm::dyn_cast<llvm::object::ELF64LEObjectFile>(&object);
  if (!elf) throw commandError(path + ": not a 64-bit little-endian ELF file");
  for (const llvm::object::ELFSymbolRef symbol : elf->symbols()) {
    if (!canBePadded(symbol)) continue;
    const llvm::object::section_iterator section = require(symbol.getSection(), path);
    const auto* original = elf->getSection(section->getRawDataRefImpl());
    auto header = *original;
    header.sh_size += 1;
    if (header.sh_type != llvm::ELF::SHT_NOBITS) {
      header.sh_offset = bytes.size();
      bytes.append(require(section->getContents(), path)).push_back('\0');
    }
    std::memcpy(&bytes[reinterpret_cast<const char*>(original) - object.getData().data()], &header, sizeof header);
  }
  return bytes;
}

std::vector<std::string> paddedVariablesOf(const llvm::object::ObjectFile& object) {
  std::vector<std::string> names;
  for (const llvm::object::SymbolRef symbol : object.symbols())
    if (canBePadded(symbol)) names.push_back(require(symbol.getName(), object.getFileName().str()).str());
  return names;
}

}  // namespace rhizome::translator
