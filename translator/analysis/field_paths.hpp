// Finds the field at a byte offset in a class, and the names that generated code gives it.
#pragma once

#include "format/catalog.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// A pointer that leads `offset` bytes into an object of `type`.
struct TypedPointer {
  format::TypeId type = format::none;
  std::int64_t offset = 0;
  bool isInArray = false;  ///< The object has neighbours of the same type, so the offset wraps around its size.

  bool operator==(const TypedPointer&) const = default;
};

/// A field's name and byte offset in one class that holds it: "Body_position_x" and 8.
struct NamedOffset {
  std::string name;
  std::uint64_t offset;
};

/// The bases and members that lead from a class to one scalar in it.
class FieldPath {
 public:
  /// Nothing if no scalar field starts at `pointer`, or if several may, as in a union or a run of bit-fields.
  static std::optional<FieldPath> find(const format::Catalog& catalog, TypedPointer pointer);

  std::uint64_t scalarSize() const { return scalar_->size; }
  bool passesThroughArray() const { return passesThroughArray_; }

  /// Whether the user has named no part of it, as in an array of strings or smart pointers.
  [[nodiscard]] bool isLibraryPrivate() const {
    return !steps_.front().owner->libraryName.empty() && steps_.back().isLibraryPrivate();
  }
  [[nodiscard]] llvm::StringRef memberName() const { return steps_.back().field->name; }
  /// The `libraryName` of each class on the path, innermost first.
  [[nodiscard]] llvm::SmallVector<llvm::StringRef> libraryNames() const;

  /// What the field points to, if it is a pointer.
  std::optional<TypedPointer> pointee() const;

  /// The field as each class on the path sees it, outermost first. An array counts as its first element.
  std::vector<NamedOffset> offsets() const;

  /// A name for the field's value: "mass", "rows" or "rowsEnd". If the path has only the library's private members, the
  /// name starts with `objectName`.
  std::string valueName(llvm::StringRef objectName) const;

 private:
  struct Step {
    const format::Type* owner;
    const format::Field* field;

    bool isLibraryPrivate() const { return !owner->libraryName.empty() && field->name.starts_with('_'); }
  };

  bool descend(const format::Catalog& catalog, format::TypeId id, std::uint64_t offset);
  /// The step's part of a name. Empty for bases, and for the library's wrappers.
  llvm::StringRef wordOf(const Step& step) const;

  std::vector<Step> steps_;
  const format::Type* scalar_ = nullptr;
  bool passesThroughArray_ = false;
};

/// The first two words of a vector or a string: the pointer to its elements, and their end or their number.
struct RowHeader {
  std::uint32_t lengthUnit;  ///< As in `format::ColumnSource`.
  std::uint32_t alignment;   ///< Of the elements.
};

/// Nothing unless `pointer` leads to such a header.
std::optional<RowHeader> findRowHeader(const format::Catalog& catalog, TypedPointer pointer);

/// What the pointer at `pointer` leads to. It may be a field, or a whole variable.
std::optional<TypedPointer> pointeeAt(const format::Catalog& catalog, TypedPointer pointer);

/// Where `place` lies, in a kernel whose object is a `kernelType`. Nothing unless typed pointers lead there.
std::optional<TypedPointer> typeOfPlace(const format::Place& place, const format::Effects& effects,
                                        const format::Catalog& catalog, format::TypeId kernelType);

}  // namespace rhizome::translator
