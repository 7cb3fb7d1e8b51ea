// An encoded unit is its size, a checksum and its bytes, so that a linker can concatenate several.
#include "translator/frontend/unit.hpp"

#include <llvm/Support/xxhash.h>

#include <cstring>

#include "format/encoding.hpp"
#include "translator/support/errors.hpp"

namespace rhizome::translator {
namespace {

struct UnitHeader {
  std::uint64_t size = 0;
  std::uint64_t checksum = 0;
};

/// Covers the version too, so that another Rhizome's units are refused before they are misread.
std::uint64_t checksumOf(std::string_view bytes) {
  return llvm::xxh3_64bits(llvm::StringRef(bytes)) ^ llvm::xxh3_64bits(RHIZOME_VERSION);
}

}  // namespace

void UnitRoot::refuse(const std::string& error) {
  if (!isOptional) throw UserError(error);
  if (refusal.empty()) refusal = error;
}

std::string encodeUnit(const Unit& unit) {
  const std::string bytes = format::encode(unit);
  const UnitHeader header{bytes.size(), checksumOf(bytes)};
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + bytes;
}

std::vector<Unit> decodeUnits(std::string_view section, const std::string& file) {
  std::vector<Unit> units;
  while (!section.empty()) {
    UnitHeader header;
    section.remove_prefix(section.copy(reinterpret_cast<char*>(&header), sizeof header));
    const std::string_view bytes = section.substr(0, header.size);
    if (checksumOf(bytes) != header.checksum)
      throw UserError(file + ": error: damaged, or compiled by another version of Rhizome; compile it again");
    units.push_back(format::decode<Unit>(bytes));
    section.remove_prefix(bytes.size());
  }
  return units;
}

}  // namespace rhizome::translator
