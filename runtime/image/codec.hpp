// A codec ties a stored type to a type of this program, and has all that is needed to encode or decode its values.
// `HostTypes` has one for each of the program's types. `Bindings` adapts copies of those to an image's own schema.
#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>

#include "runtime/image/library_layouts.hpp"
#include "runtime/image/schema.hpp"
#include "runtime/types/rule.hpp"

namespace rhizome::runtime::image {

/// Tells apart the types of one `Kind` that are laid out differently in memory.
enum class Variety : std::uint8_t {
  Plain,
  // Records
  Lock,
  RecursiveLock,
  Resource,
  Path,
  Heap,
  ControlBlock,
  // Choices
  Optional,
  Variant,
  // Sequences. The last four are made of nodes.
  Vector,
  Valarray,
  OwnedArray,
  Deque,
  List,
  ForwardList,
  Tree,
  HashTable,
  // Boxes, besides `unique_ptr`
  Function,
  Any,
  // Pointers
  Weak,
  NodeIterator,
  DequeIterator,
  // Names
  FunctionPointer,
  DataMemberPointer,
  MethodPointer,
  Stream,
  Category,
  ResourcePointer,
};

/// Keys that the runtime can compare and hash by itself, as the standard's own functions do.
enum class NativeKey : std::uint8_t { None, Integer, String };

struct Codec;

struct CodecMember {
  const StoredMember* stored = nullptr;
  const Codec* type = nullptr;
  std::uint64_t offset = 0;
  std::uint8_t bitOffset = 0;
  std::uint8_t bitWidth = 0;
  const format::Field* field = nullptr;  ///< Null unless the user or the library declared it so.
};

/// Members that are adjacent and dense become one step, which copies `bytes`.
struct CodecStep {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  const CodecMember* member = nullptr;
};

/// What a container of nodes, or an iterator of one, must know.
struct NodeLayout {
  Variety container = Variety::Plain;
  std::uint64_t size = 0;
  std::uint64_t valueAt = 0;
  std::uint64_t hashAt = 0;  ///< 0 unless nodes cache their hashes.
  std::uint32_t alignment = 0;
  bool isLone = false;  ///< It stands for a container outside the graph, whose nodes only iterators reach.
};

struct KeyLayout {
  NativeKey native = NativeKey::None;
  bool isDescending = false;
  bool isUnique = false;
  bool isSet = false;  ///< The key is the whole element, and not its first member.
  format::KeyFunction* function = nullptr;
};

/// A type that a `std::function` or a `std::any` may hold.
struct HeldType {
  const Codec* type = nullptr;
  Address manager = 0;
  Address invoker = 0;
  bool isInline = false;
};

struct Codec {
  // The two types.
  const StoredType* stored = nullptr;
  const format::Type* type = nullptr;  ///< Null if the catalog does not describe it.
  const Plan* plan = nullptr;          ///< Of the object at `planAt`: a map's is that of its tree.
  format::TypeId typeId = format::none;
  TypeIndex index = format::none;  ///< Among the host's codecs.
  Kind kind = Kind::Opaque;
  Variety variety = Variety::Plain;
  bool isSkipped = false;  ///< The program has no use for it, so it has only `stored`, `element` and `members`.
  bool isMatchedByName = false;

  // The layout in this program.
  std::uint64_t size = 0;
  std::uint32_t alignment = 1;
  std::uint64_t planAt = 0;
  std::uint64_t stateAt = 0;  ///< Of the library's own members, of a pointer, or of what a choice or a holder holds.
  Selector tag;               ///< A choice's index, a view's length, or a holder's manager.
  const Codec* element = nullptr;
  std::vector<CodecMember> members;  ///< In the stored order.
  std::vector<std::pair<std::uint64_t, Address>> vtablePointers;
  std::vector<std::pair<format::TypeId, std::uint64_t>> bases;  ///< All of them, with their offsets.
  std::vector<std::pair<std::uint64_t, format::TypeId>> transients;
  std::vector<HeldType> heldTypes;
  NodeLayout nodes;
  KeyLayout keys;
  bool lacksVtable = false;  ///< It is abstract, or the program has no vtable for it.
  bool needsObject = false;  ///< A pointer that is never null, as a reference is.
  bool pointsToConst = false;
  bool mayBeValueless = false;

  // What differs in the image.
  std::vector<CodecMember> added;
  std::optional<std::vector<std::pair<std::uint64_t, std::optional<std::uint64_t>>>> renumbering;  ///< Sorted.
  bool mayChangeOrder = false;  ///< Its values may compare differently now.
  bool mayChangeHash = false;
  std::string error;  ///< Why it cannot be converted.

  // These follow from the rest: see `summarize`.
  std::vector<CodecStep> steps;
  bool isSummarized = false;
  bool isUnchanged = true;  ///< Its bytes mean what they did. What it owns or points to may have changed.
  bool isDense = false;     ///< Its encoding is its bytes.
  bool isAnyBytes = false;  ///< All bytes make a valid value.
  bool isFlat = false;      ///< It holds no address.
  bool hasExtras = false;   ///< A record that takes more than its `steps` to make.
  std::uint32_t nesting = 1;
  std::uint64_t leastBytes = 1;  ///< That a value takes in an image.

  [[nodiscard]] bool hasNodes() const { return variety >= Variety::List && variety <= Variety::HashTable; }
  [[nodiscard]] const Codec& key() const;
  /// The offset of a base, or 0 for the class itself. `ordinal` chooses among repeated bases.
  [[nodiscard]] std::optional<std::uint64_t> offsetOfBase(format::TypeId base, std::uint64_t ordinal = 0) const;
};

/// Fills in the last members of `codec`, and of all that lies inside it. They must be the caller's to change.
void summarize(const Codec& codec);

/// The nodes of one container, in order.
struct Nodes {
  boost::container::small_vector<Address, 6> addresses;
  std::vector<std::uint64_t> hashes;  ///< Empty unless they are stored.
};

/// The contents of a container, a box, a choice or a block.
struct Elements {
  const Codec* type = nullptr;
  Address at = 0;  ///< Of the first, or of the container if they are not contiguous.
  std::uint64_t count = 1;
  const Codec* container = nullptr;
  Nodes* nodes = nullptr;
  std::uint32_t owner = 0;  ///< For a reader: the block or the shared object that they belong to.
  bool isStale = false;     ///< They are storage for objects that are not alive.
  bool isLoose = false;     ///< For a reader: they are in a block that nothing but the `Graph` owns.

  [[nodiscard]] bool isContiguous() const { return !container || container->variety < Variety::Deque; }
  [[nodiscard]] Address operator[](std::uint64_t index) const {
    if (isContiguous()) return at + index * type->size;
    if (nodes) return nodes->addresses[index] + container->nodes.valueAt;
    return stateAt<DequeState>(at + container->stateAt).start.advancedBy(index, type->size).element;
  }
};

/// Some of those.
struct Slice {
  Elements elements;
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

}  // namespace rhizome::runtime::image
