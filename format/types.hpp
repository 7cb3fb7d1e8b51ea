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
#include <string_view>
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

inline constexpr std::size_t terminatorBytes = sizeof(char32_t);

/// A member's default initializer. It is used when the member is missing from an image.
struct Initializer {
  enum class Kind : std::uint8_t {
    None,
    Bytes,     ///< A constant without addresses. Zeros follow `data`.
    Text,      ///< A string literal, followed by `terminatorBytes` zeros.
    Function,  ///< `data` is a `Function::name`.
    Computed,  ///< It is no constant.
    Unknown,   ///< It is or may be a constant, but not one of the above.
  };

  Kind kind = Kind::None;
  std::string data = {};

  template <class Archive>
  void serialize(Archive& archive) {
    archive(kind, data);
  }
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
  Initializer initializer = {};

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, type, role, offset, bitOffset, bitWidth, isConst, isTransient, initializer);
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

/// A value that an image stores by name, since its number may differ in another build.
struct NamedValue {
  std::string name;
  /// Of an enumerator, or the offset of a data member. For a method: what a call adds to `this`, shifted left by
  /// `adjustmentShift`, and below that the first word of a pointer to it if it is virtual.
  std::uint64_t value = 0;
  SymbolId variable = none;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, value, variable);
  }
};

inline constexpr unsigned adjustmentShift = 32;

/// In a complete object, the pointer at `offset` leads `addressPoint` bytes into the vtable of its class.
struct VtablePointer {
  std::uint64_t offset = 0;
  std::uint64_t addressPoint = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(offset, addressPoint);
  }
};

/// Calls `add` for each span that `rhizome::Arrays<T>::of` gives for `object`.
using ListArrays = void(const void* object, void* context,
                        void (*add)(void* context, const void* data, std::size_t bytes));

/// Value-initializes an object at `place`, or else destroys the one there. Returns false if its type does not allow
/// that.
using ManageLifetime = bool(void* place, bool constructs);

/// Runs the destructor of an object. Returns false if that is not public.
using Destroy = bool(void* object);

/// Calls the comparator of a map or a set. For an unordered one it calls the test for equal keys, or else, if `second`
/// is null, the hash. For a `priority_queue` it takes no keys, and makes the elements a heap.
using KeyFunction = std::size_t(const void* container, const void* first, const void* second);

/// The `Type::libraryName` of a root whose argument the program deserializes.
inline constexpr std::string_view loadedTag = "rhizome::detail::Loaded";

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
  SymbolId lifetime = none;  ///< A `ManageLifetime` on the host, if a transient or a loaded member has this type.

  // The rest is for images.
  std::string lastingName;  ///< Like `name`, but without the position of a closure or an unnamed class.
  std::string signature;    ///< Of a pointer to a function: how a `Function::name` that it may hold ends.
  /// An enum's enumerators, the members that a pointer to a member may select, or the variables of an error category.
  std::vector<NamedValue> namedValues;
  std::vector<VtablePointer> vtablePointers;  ///< Empty for an abstract class.
  bool isEnum = false;
  bool isDataMemberPointer = false;
  bool hasOwnConstructor = false;   ///< Its default constructor is missing or has a body, so its members do not tell.
  bool hasUsersDestructor = false;  ///< Its own or a base's destructor may do more than free memory.
  bool hasVirtualDestructor = false;
  SymbolId destructor = none;  ///< A `Destroy` on the host, if it is loaded and one of the last two holds.
  SymbolId keys = none;        ///< A `KeyFunction` on the host, if it is loaded and some file searches it.

  /// Calls `visit` with a reference to each of its symbols, absent ones included.
  template <class Visit>
  void forEachSymbol(Visit visit) {
    for (SymbolId* symbol : {&vtable, &arrays, &lifetime, &destructor, &keys}) visit(*symbol);
    for (NamedValue& value : namedValues) visit(value.variable);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(key, name, kind, size, alignment, element, elementIsConst, count, fields, libraryName, arguments,
            hasVtablePointer, hasTrivialDestructor, vtable, vtableSize, arrays, lifetime);
    archive(lastingName, signature, namedValues, vtablePointers, isEnum, isDataMemberPointer, hasOwnConstructor,
            hasUsersDestructor, hasVirtualDestructor, destructor, keys);
  }
};

}  // namespace rhizome::format
