#include "runtime/image/schema.hpp"

#include <bit>

namespace rhizome::runtime::image {
namespace {

constexpr std::uint64_t sizeLimit = std::uint64_t{1} << 48;
constexpr const char* badType = "a type is not well formed";

void writeType(const StoredType& type, ByteWriter& out) {
  out.put(type.kind);
  out.number((type.hasAllocator ? 1 : 0) | (type.isNullable ? 2 : 0) | static_cast<unsigned>(type.hashes) << 2);
  for (const std::string* text : {&type.name, &type.family, &type.detail, &type.key}) out.text(*text);
  out.number(type.size);
  out.number(type.element == format::none ? 0 : type.element + 1);
  out.number(type.count);
  out.number(type.members.size());
  for (const StoredMember& member : type.members) {
    out.text(member.name);
    out.number(member.type);
    out.number(member.offset);
    out.put<std::uint8_t>(member.bitOffset | (member.isBase ? 8 : 0));
    out.put(member.bitWidth);
  }
  out.number(type.enumerators.size());
  for (const auto& [name, value] : type.enumerators) {
    out.text(name);
    out.put(value);
  }
}

StoredMember readMember(ByteReader& in, std::uint64_t typeCount) {
  StoredMember member{.name = std::string(in.text())};
  member.type = in.numberBelow(typeCount, badType);
  member.offset = in.numberBelow(sizeLimit, badType);
  const std::uint64_t bits = in.numberBelow(16, badType);
  member.bitOffset = bits % 8;
  member.isBase = bits >= 8;
  member.bitWidth = in.get();
  return member;
}

StoredType readType(ByteReader& in, std::uint64_t typeCount) {
  StoredType type{.kind = static_cast<Kind>(in.numberBelow(static_cast<unsigned>(Kind::Opaque) + 1, badType))};
  const std::uint64_t flags = in.numberBelow(12, badType);
  type.hasAllocator = (flags & 1) != 0;
  type.isNullable = (flags & 2) != 0;
  type.hashes = static_cast<StoredHashes>(flags >> 2);
  for (std::string* text : {&type.name, &type.family, &type.detail, &type.key}) *text = in.text();
  type.size = in.numberBelow(sizeLimit, badType);
  type.element = in.numberBelow(typeCount + 1, badType) - 1;
  type.count = in.numberBelow(sizeLimit, badType);
  type.members.resize(in.length(5));
  for (StoredMember& member : type.members) member = readMember(in, typeCount);
  type.enumerators.resize(in.length(9));
  for (auto& [name, value] : type.enumerators) {
    name = in.text();
    value = in.get<std::uint64_t>();
  }
  return type;
}

bool isWellFormed(const StoredType& type, const Schema& schema) {
  const bool hasElement = type.element != format::none;
  switch (type.kind) {
    case Kind::Bool: return type.size == 1;
    case Kind::Signed:
    case Kind::Unsigned: return std::has_single_bit(type.size) && type.size <= 16;
    case Kind::Float: return type.size == 2 || type.size == 4 || type.size == 8;
    case Kind::Union: return type.size > 0;
    case Kind::String: return hasElement && schema[type.element].isInteger();
    case Kind::Array:
    case Kind::Bits:
    case Kind::Sequence:
    case Kind::View: return hasElement;
    default: return true;
  }
}

}  // namespace

void writeSchema(const Schema& schema, ByteWriter& out) {
  out.number(schema.size());
  for (const StoredType& type : schema) writeType(type, out);
}

Schema readSchema(ByteReader& in) {
  Schema schema(std::min<std::uint64_t>(in.length(11), format::none - 1));
  require(!schema.empty(), "it has no types");
  for (StoredType& type : schema) type = readType(in, schema.size());
  for (const StoredType& type : schema) require(isWellFormed(type, schema), badType);
  return schema;
}

}  // namespace rhizome::runtime::image
