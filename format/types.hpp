// Type tables: what the translator tells the runtime about the layout of C++ types.
//
// Library classes are described like any other, private members included. What a `std::vector` means is the
// runtime's knowledge, which finds its members here by name.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace rhizome::format {

/// An index into `Catalog::types`.
using TypeId = std::uint32_t;
/// An index into `Catalog::symbols`, and into the glue's table of their host addresses.
using SymbolId = std::uint32_t;
/// Stands for any id that is absent.
inline constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

enum class Kind : std::uint8_t {
  Bool,
  Signed,  ///< Integers, characters and enums, by their underlying type; pointers to data members.
  Unsigned,
  Float,
  Array,  ///< `count` of `element`; `_Complex` and vector extensions too.
  Record,
  Union,
  Pointer,  ///< To `element`, which is `none` for `void`.
  Reference,
  FunctionPointer,
  MemberFunctionPointer,
  Unsupported,  ///< Incomplete types, `long double`, `__float128`.
};

struct Field {
  enum class Role : std::uint8_t { Member, Base, VirtualBase };

  std::string name;  ///< Empty for a base or an anonymous member.
  TypeId type = none;
  Role role = Role::Member;
  /// In bytes. Every virtual base is listed, direct or not; its offset holds for a complete object only.
  std::uint64_t offset = 0;
  std::uint8_t bitOffset = 0;
  std::uint8_t bitWidth = 0;  ///< 0 unless it is a bit-field.
  bool isConst = false;
  bool isTransient = false;  ///< Marked `RHIZOME_TRANSIENT`.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, type, role, offset, bitOffset, bitWidth, isConst, isTransient);
  }
};

/// One of `Type::fields`.
struct FieldId {
  TypeId type = none;
  std::uint32_t index = 0;

  auto operator<=>(const FieldId&) const = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(type, index);
  }
};

/// One argument of a class template; packs are flattened.
struct TemplateArgument {
  TypeId type = none;  ///< `none` for a value.
  bool isConst = false;
  std::uint64_t value = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(type, isConst, value);
  }
};

/// Calls `add` for each span that `rhizome::Arrays<T>::of` gives for `object`.
using ListArrays = void(const void* object, void* context,
                        void (*add)(void* context, const void* data, std::size_t bytes));

/// Value-initializes an object at `place`, or else destroys the one there. Returns false if its type does not allow
/// that.
using ManageLifetime = bool(void* place, bool constructs);

struct Type {
  std::string key;   ///< Unique in the program: equal keys in two files are one type.
  std::string name;  ///< For messages.
  Kind kind = Kind::Unsupported;
  std::uint64_t size = 0;
  std::uint32_t alignment = 1;

  TypeId element = none;
  bool elementIsConst = false;
  std::uint64_t count = 0;

  std::vector<Field> fields;
  /// For a class of the standard library or of Rhizome: its name without arguments or inline namespaces, such as
  /// "std::vector". Otherwise empty.
  std::string libraryName;
  std::vector<TemplateArgument> arguments;  ///< Of a library class.
  bool hasVtablePointer = false;            ///< At offset 0, its own or a base's.
  bool hasTrivialDestructor = true;
  SymbolId vtable = none;
  std::uint64_t vtableSize = 0;
  SymbolId arrays = none;    ///< A `ListArrays` on the host, if the class has a specialization of `rhizome::Arrays`.
  SymbolId lifetime = none;  ///< A `ManageLifetime` on the host, if a transient member has this type.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(key, name, kind, size, alignment, element, elementIsConst, count, fields, libraryName, arguments,
            hasVtablePointer, hasTrivialDestructor, vtable, vtableSize, arrays, lifetime);
  }
};

}  // namespace rhizome::format
