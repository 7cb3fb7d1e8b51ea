// A plan is a type compiled for walking: flat lists of where its pointers are, and which rules to ask what they reach.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "format/types.hpp"
#include "runtime/graph/memory.hpp"

namespace rhizome::graph {

class Rule;
struct Plan;

/// Eight bytes that hold an address, and so change when the graph moves.
struct Word {
  enum class Kind : std::uint8_t { Object, Vtable, Function, MemberFunction };

  std::uint64_t offset = 0;
  /// The word that says which block this one points into. One past the end of a block may be the start of another.
  std::uint64_t anchor = 0;
  Kind kind = Kind::Object;
};

/// Bytes that are no pointer but decide what is alive: the length of a string, the index of a variant.
struct Selector {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// A place in an object that reaches other objects.
struct Slot {
  std::uint64_t offset = 0;
  const Rule* rule = nullptr;
};

/// A base, a member, or the elements of an array: the view that comparisons and paths take.
struct Part {
  enum class Kind : std::uint8_t { Member, Elements, TupleElement };

  Kind kind = Kind::Member;
  std::string_view name;  ///< Empty for what a path does not mention.
  std::uint64_t offset = 0;
  const Plan* plan = nullptr;
  std::uint64_t count = 1;  ///< For a tuple element, its index.
  std::uint8_t bitOffset = 0;
  std::uint8_t bitWidth = 0;

  [[nodiscard]] std::uint64_t size() const;
};

struct Plan {
  std::uint32_t id = 0;  ///< Its place among the module's plans.
  const format::Type* type = nullptr;
  std::uint64_t size = 0;
  std::uint32_t alignment = 1;

  std::vector<Word> words;          ///< Including those of its parts.
  std::vector<Slot> slots;          ///< Likewise.
  std::vector<Selector> selectors;  ///< Likewise.
  std::vector<Part> parts;
  const Rule* rule = nullptr;  ///< Set for a pointer or a container.
  bool isDense = false;        ///< Every bit belongs to a number: there is no padding and no pointer.

  /// Its bytes mean the same anywhere.
  [[nodiscard]] bool isFlat() const { return words.empty() && slots.empty(); }
};

inline std::uint64_t Part::size() const {
  if (bitWidth != 0) return (bitOffset + bitWidth + 7) / 8;
  return kind == Kind::Elements ? count * plan->size : plan->size;
}

/// How a region came to be part of the graph.
enum class Hold : std::uint8_t {
  Root,      ///< The object that the caller gave.
  Variable,  ///< A variable of the program, which has a fixed place on the host and on the device.
  Constant,  ///< Likewise, but its value does not travel.
  Storage,   ///< A container's block from `operator new`.
  Inline,    ///< Part of some other region's memory.
  Pointee,   ///< What a raw pointer or a reference leads to.
  View,      ///< What a span covers.
};

/// Live objects of one type, side by side.
struct Region {
  Address address = 0;
  const Plan* plan = nullptr;
  std::uint64_t count = 1;
  std::uint64_t spare = 0;  ///< Bytes of the same block after the last object.
  /// The address of the slot that reached it; for a variable or a constant, its index in `Catalog::statics`.
  Address from = 0;
  std::uint32_t parent = format::none;  ///< The region that holds that slot.
  Hold hold = Hold::Root;
  bool isConst : 1 = false;
  bool isMemberArray : 1 = false;  ///< It is among the parts of its parent, which name it.
  bool isBookkeeping : 1 = false;  ///< It is how a container finds its contents, and no part of its value.

  [[nodiscard]] std::uint64_t size() const { return count * plan->size; }
  [[nodiscard]] Address end() const { return address + size(); }
  /// It starts a block from `operator new`, which its holder owns.
  [[nodiscard]] bool isBlock() const { return hold == Hold::Storage; }
  [[nodiscard]] bool isBorrowed() const { return hold == Hold::Pointee || hold == Hold::View; }
};

/// Calls `visit(offset from the region's start, kind, value, value of the anchor)` for each word of `region`, whose
/// bytes are at `bytes`.
template <class Visit>
void forEachWord(const Region& region, const std::byte* bytes, Visit&& visit) {
  const Plan& plan = *region.plan;
  if (plan.words.empty()) return;
  for (std::uint64_t object = 0; object < region.size(); object += plan.size)
    for (const Word& word : plan.words)
      visit(object + word.offset, word.kind, load(bytes + object + word.offset), load(bytes + object + word.anchor));
}

template <class Visit>
void forEachWordOffset(const Region& region, Visit&& visit) {
  if (region.plan->words.empty()) return;
  for (std::uint64_t object = 0; object < region.size(); object += region.plan->size)
    for (const Word& word : region.plan->words) visit(object + word.offset);
}

/// Whether two copies of a region agree in their pointers and selectors.
inline bool haveSameShape(const Region& region, const std::byte* first, const std::byte* second) {
  for (std::uint64_t object = 0; object < region.size(); object += region.plan->size) {
    for (const Word& word : region.plan->words)
      if (load(first + object + word.offset) != load(second + object + word.offset)) return false;
    for (const auto& [offset, size] : region.plan->selectors)
      if (std::memcmp(first + object + offset, second + object + offset, size) != 0) return false;
  }
  return true;
}

}  // namespace rhizome::graph
