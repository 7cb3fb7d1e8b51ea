// Finds the members of libstdc++'s classes by name in the type tables, so that no rule hard-codes an offset.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "format/types.hpp"

namespace rhizome::runtime {

/// An object of a library class, or a part of one, however deep in its bases and helper classes.
class Member {
 public:
  using Test = std::function<bool(const format::Field& field, const format::Type& type)>;

  Member(std::span<const format::Type> types, format::TypeId typeId, std::uint64_t offset = 0)
      : types_(types), typeId_(typeId), offset_(offset) {}

  [[nodiscard]] format::TypeId typeId() const { return typeId_; }
  [[nodiscard]] const format::Type& type() const { return types_[typeId_]; }
  /// From the start of the outermost object.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }

  /// The least deeply nested part that passes `test`.
  [[nodiscard]] std::optional<Member> find(const Test& test) const;
  /// The part with this name. Like the next two, throws `CopyError` if there is none.
  [[nodiscard]] Member operator[](std::string_view name) const;
  /// The element of the tuple that is among its parts.
  [[nodiscard]] Member tupleElement(std::uint64_t index) const;
  [[nodiscard]] const format::TemplateArgument& argument(std::size_t index) const;
  [[nodiscard]] const format::Type& argumentType(std::size_t index) const { return types_[argument(index).type]; }
  /// Whether the template argument is `std::allocator`.
  [[nodiscard]] bool hasStandardAllocator(std::size_t index) const;
  /// Itself. Throws `CopyError` if it is a class that acts as a pointer.
  [[nodiscard]] Member asRawPointer() const;

 private:
  [[noreturn]] void reject() const;

  std::span<const format::Type> types_;
  format::TypeId typeId_;
  std::uint64_t offset_;
};

}  // namespace rhizome::runtime
