#include "translator/driver/variable_padding.hpp"

#include <llvm/Object/ELFObjectFile.h>

#include <cstring>

#include "translator/driver/failure.hpp"

namespace rhizome::translator {
namespace {

bool isCompilersSectionFor(llvm::StringRef variable, llvm::StringRef section) {
  if (!section.consume_back(variable) || !section.consume_back(".")) return false;
  section.consume_back(".local");
  section.consume_back(".ro");
  section.consume_back(".rel");
  return llvm::is_contained({".data", ".bss", ".rodata", ".ldata", ".lbss", ".lrodata"}, section);
}

}  // namespace

// objcopy cannot grow a section that has no contents, so the section headers are edited in place.
std::string withPaddedVariables(const llvm::object::ObjectFile& object) {
  const std::string path = object.getFileName().str();
  std::string bytes = object.getData().str();
  const auto* elf = llvm::dyn_cast<llvm::object::ELF64LEObjectFile>(&object);
  if (!elf) throw commandError(path + ": not a 64-bit little-endian ELF file");
  for (const llvm::object::ELFSymbolRef symbol : elf->symbols()) {
    if (symbol.getELFType() != llvm::ELF::STT_OBJECT) continue;
    const llvm::object::section_iterator section = require(symbol.getSection(), path);
    if (section == elf->section_end() ||
        !isCompilersSectionFor(require(symbol.getName(), path), require(section->getName(), path)))
      continue;
    const auto* original = elf->getSection(section->getRawDataRefImpl());
    auto header = *original;
    if (header.sh_flags & llvm::ELF::SHF_MERGE) continue;
    header.sh_size += 1;
    if (header.sh_type != llvm::ELF::SHT_NOBITS) {
      header.sh_offset = bytes.size();
      bytes.append(require(section->getContents(), path)).push_back('\0');
    }
    std::memcpy(&bytes[reinterpret_cast<const char*>(original) - object.getData().data()], &header, sizeof header);
  }
  return bytes;
}

}  // namespace rhizome::translator
