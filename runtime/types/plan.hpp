// A plan is a type compiled for traversal. It lists, with bases and members flattened, the type's words (the bytes to
// relocate), its slots (where to ask a rule what the object reaches) and its selectors (lengths and the like).
#pragma once

#include <string_view>
#include <vector>

#include "format/types.hpp"
#include "runtime/types/memory.hpp"

namespace rhizome::runtime {

class Rule;
struct Plan;

/// Eight bytes that hold an address, and so change when the graph moves.
struct Word {
  enum class Kind : std::uint8_t { Object, Vtable, Function, MemberFunction, Stream };

  std::uint64_t offset = 0;
  /// The offset of the word that says which block this one points into: for a vector's end, its start. A word's own
  /// value may not say, since one past the end of a block may be the start of another.
  std::uint64_t anchor = 0;
  Kind kind = Kind::Object;
  /// Added to the anchor's value. It is 1 for a pointer to a control block, and so tells that from a pointer to the end
  /// of an array from `make_shared<T[]>`, which has the same value.
  std::uint8_t anchorBias = 0;
};

/// Bytes that are neither pointer nor element, but say what a container holds: a string's length, a variant's index.
struct Selector {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// A pointer or container within an object, with the rule that says what it reaches.
struct Slot {
  std::uint64_t offset = 0;
  const Rule* rule = nullptr;
};

/// The end of a member array of plain data, where padding or a pointer follows. A pointer to it leads to no object.
struct ArrayEnd {
  std::uint64_t offset = 0;
  const Plan* element = nullptr;
};

/// A subobject whose class has a `rhizome::Arrays`, with the function that lists its arrays.
struct ArrayLister {
  std::uint64_t offset = 0;
  format::ListArrays* list = nullptr;
};

/// A base, a member, or the elements of an array: a "part". Comparisons and paths go through these.
struct Subobject {
  enum class Kind : std::uint8_t { Member, Elements, TupleElement };

  Kind kind = Kind::Member;
  std::string_view name = {};  ///< Empty for what a path does not mention.
  std::uint64_t offset = 0;
  const Plan* plan = nullptr;
  std::uint64_t count = 1;  ///< For a tuple element, its index.
  std::uint8_t bitOffset = 0;
  std::uint8_t bitWidth = 0;
  bool isTransient = false;
  bool isBookkeeping = false;  ///< It is no part of the value, as an allocator is not.

  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] std::uint64_t objectCount() const { return kind == Kind::Elements ? count : 1; }
};

/// An allocator other than `std::allocator`, of a container or a control block.
struct Allocator {
  /// Of a `std::pmr::polymorphic_allocator`: the offset of its pointer to the resource.
  std::optional<std::uint64_t> resourceAt;
};

struct Plan {
  std::uint32_t id = 0;                  ///< Unique among the plans that one traversal can meet.
  format::TypeId typeId = format::none;  ///< `none` for what the tables do not describe, such as a list's node.
  const format::Type* type = nullptr;
  std::uint64_t size = 0;
  std::uint32_t alignment = 1;

  std::vector<Word> words;                ///< Including those of its parts.
  std::vector<Slot> slots;                ///< Likewise.
  std::vector<Selector> selectors;        ///< Including those of the parts that are not flat.
  std::vector<ArrayEnd> arrayEnds;        ///< Including those of its parts.
  std::vector<ArrayLister> arrayListers;  ///< Likewise.
  std::vector<Subobject> parts;
  /// The bytes that hold the user's numbers, as rising offsets. What a rule reports as inline has a plan of its own.
  std::vector<AddressRange> values;
  const Rule* rule = nullptr;  ///< Set for a pointer or a container.
  std::optional<Allocator> allocator;
  /// If set, a region of this plan holds nothing, and only shows that the graph has this target.
  std::uint32_t markedTarget = format::none;

  bool isDense = false;    ///< Every bit belongs to a number: there is no padding and no pointer.
  bool isRefused = false;  ///< It cannot be copied, whatever its value.
  /// Some of its bytes are not understood. They cross the device unchanged, and may be in use on the host meanwhile.
  bool isOpaque = false;

  /// It holds no address, so its bytes mean the same anywhere.
  [[nodiscard]] bool isFlat() const { return words.empty() && slots.empty(); }
  /// Plain data: flat, and with every byte understood.
  [[nodiscard]] bool isPlain() const { return isFlat() && !isOpaque; }
};

inline std::uint64_t Subobject::size() const {
  return bitWidth != 0 ? (bitOffset + bitWidth + 7) / 8 : objectCount() * plan->size;
}

}  // namespace rhizome::runtime
