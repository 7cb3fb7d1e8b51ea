// A schema is an image's description of its own types. docs/image-format.md specifies it, so no number here may change.
#pragma once

#include <string>
#include <vector>

#include "format/types.hpp"
#include "runtime/image/bytes.hpp"

namespace rhizome::runtime::image {

/// Says how the values of a type are encoded.
enum class Kind : std::uint8_t {
  Bool,
  Signed,  ///< Enums too, like the next.
  Unsigned,
  Float,
  Union,
  Array,
  Record,
  Choice,    ///< An optional or a variant. Its members are the alternatives.
  String,    ///< Like the next two, it is a container. Its members are its comparator, its allocator and the like.
  Bits,      ///< `std::vector<bool>`
  Sequence,  ///< Any other container.
  Box,       ///< The sole owner of one object, of any type: `unique_ptr`, `function`, `any`.
  Shared,    ///< `shared_ptr`, `weak_ptr`
  Pointer,   ///< A reference or an iterator too.
  View,
  Name,    ///< A pointer to something in the program, such as a function.
  Opaque,  ///< It has no values in an image.
};

/// What follows each element of a hash table, for a reader that cannot call the hash.
enum class StoredHashes : std::uint8_t { None, Codes, Buckets };

/// An index into a `Schema`.
using TypeIndex = std::uint32_t;

struct StoredMember {
  std::string name;  ///< For a base, that of its class.
  TypeIndex type = format::none;
  std::uint64_t offset = 0;
  std::uint8_t bitOffset = 0;
  std::uint8_t bitWidth = 0;  ///< 0 unless it is a bit-field.
  bool isBase = false;
};

struct Enumerator {
  std::string name;
  std::uint64_t value = 0;  ///< Extended to 64 bits, by its sign if it has one.
};

struct StoredType {
  Kind kind = Kind::Opaque;
  std::string name = {};
  std::string family = {};  ///< Such as "std::map", "enum" or "reference". Empty for a number or a class of the user's.
  std::string detail = {};  ///< More that must not change: a container's comparator, or a function's signature.
  std::string key = {};     ///< Tells it from other types of the same name, if the program has any.
  std::uint64_t size = 0;
  TypeIndex element = format::none;
  std::uint64_t count = 0;    ///< Of an array, or of a view of fixed extent.
  bool hasAllocator = false;  ///< A container whose allocator is not `std::allocator`.
  bool isNullable = false;    ///< A sequence for which null is not empty: `unique_ptr<T[]>`.
  StoredHashes hashes = StoredHashes::None;
  std::vector<StoredMember> members = {};
  std::vector<Enumerator> enumerators = {};

  [[nodiscard]] bool isInteger() const { return kind == Kind::Signed || kind == Kind::Unsigned; }
  [[nodiscard]] bool isNumber() const { return isInteger() || kind == Kind::Float; }
};

using Schema = std::vector<StoredType>;

void writeSchema(const Schema& schema, ByteWriter& out);
/// Checks each type by itself. A type may still contain itself, which shows when a value nests too deeply.
Schema readSchema(ByteReader& in);

}  // namespace rhizome::runtime::image
