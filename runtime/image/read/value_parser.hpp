// Reads values by the image's schema alone. It passes over the members that a program no longer has, and it builds the
// tree that `rhizome-image` prints.
#pragma once

#include "runtime/image/read/input.hpp"

namespace rhizome::runtime::image {

struct Value;

/// A chain of values may be too long to destroy by recursion.
struct Values : std::vector<Value> {
  Values() = default;
  Values(Values&&) = default;
  Values& operator=(Values&&) = default;
  ~Values();
};

struct Value {
  const StoredType* type = nullptr;  ///< Null for a block or a shared object, whose children are its runs.
  /// Of a union, a string, a name, some bits, stale storage, or one or more numbers.
  std::span<const std::byte> bytes = {};
  /// A length, a choice's tag, or the four bytes of a shared pointer.
  std::uint64_t number = 0;
  bool isRun = false;    ///< It stands for `number` objects of `type`, which are its children.
  Values children = {};  ///< Members or elements.
  std::optional<Place> place = {};
};

/// Each function takes the `Value` to fill in, or null to keep nothing. `Elements::at` is the address of that.
class ValueParser {
 public:
  explicit ValueParser(PartInput& part) : part_(part), in_(part.values) {}

  void value(const Codec& type, Value* result);
  void slice(const Slice& slice);
  /// All of a container but its members.
  void contents(const Codec& type, Value* result);
  /// `blamed`, if any, stands for the types of its regions.
  void block(const StoredBlock& header, Value* result, const Codec* blamed = nullptr);
  /// Takes the number that a shared object starts with.
  void sharedObject(std::uint64_t header, Value* result, const Codec* blamed = nullptr);

 private:
  [[nodiscard]] const Codec& typeAt(std::uint64_t index) const;
  void bytes(std::uint64_t count, std::uint64_t size, Value* result);
  void members(const Codec& type, Value* result);
  void box(const Codec& type, Value* result);
  /// Adds their region first, unless that is null.
  void elements(const Elements& elements, bool isDeferred, const Codec* regionType);
  void pointer(const Codec& type, Value* result);

  PartInput& part_;
  ByteReader& in_;
};

/// All the values of an image.
class ValueTree {
 public:
  /// The tree refers to `bytes`. Throws `FormatError`.
  explicit ValueTree(std::span<const std::byte> bytes);

  [[nodiscard]] const ImageFile& file() const { return input_.file(); }
  [[nodiscard]] std::span<const Value> sharedObjects() const { return std::span(objects_).first(input_.sharedCount()); }
  [[nodiscard]] std::span<const Value> blocks() const { return std::span(objects_).subspan(input_.sharedCount()); }
  /// The container, box, choice or run whose contents have this number.
  [[nodiscard]] const Value& region(std::uint64_t number) const;

 private:
  ImageInput input_;
  std::vector<Value> objects_;
};

}  // namespace rhizome::runtime::image
