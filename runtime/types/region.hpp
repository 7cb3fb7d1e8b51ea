// A region is the unit of every traversal: an array of live objects of one type, and how the graph owns or borrows it.
//
// A pointer or view is "indexed" if the kernel may use it to reach the rest of its allocation, as in `p[i]` or `++p`.
#pragma once

#include <bit>

#include "runtime/support/host_blocks.hpp"
#include "runtime/support/pooled_memory.hpp"
#include "runtime/types/plan.hpp"

namespace rhizome::runtime {

/// How a region came to be part of the graph.
enum class Ownership : std::uint8_t {
  Root,        ///< The object that the caller gave.
  Variable,    ///< A variable of the program, which has a fixed place on the host and on the device.
  Constant,    ///< Likewise, but its value does not travel.
  Storage,     ///< A container's block from `operator new`.
  Owned,       ///< The one object of a smart pointer, in such a block.
  Shared,      ///< The control block of a `shared_ptr` or `weak_ptr`.
  Inline,      ///< Part of some other region's memory.
  Pointee,     ///< What a raw pointer or a reference leads to.
  View,        ///< What a span covers.
  Interior,    ///< A position in an object or array that is yet to be found: an iterator, a `void*`.
  UnusedView,  ///< What a span in an unused member covers. It is read only if an interior pointer leads into it.
};

/// Whether it is a heap block that a container or smart pointer owns.
constexpr bool isBlock(Ownership ownership) {
  return ownership >= Ownership::Storage && ownership <= Ownership::Shared;
}

/// Live objects of one type, side by side.
struct Region {
  Address address = 0;
  const Plan* plan = nullptr;
  std::uint64_t count = 1;
  std::uint64_t spare = 0;  ///< Bytes of the same block after the last object.
  /// The address of the slot that reached it; for a variable or a constant, its index in `Catalog::statics`.
  Address from = 0;
  /// The host's address of the standard memory resource that this block came from, if it did.
  Address resource : 56 = 0;
  std::uint8_t allocatorAlignmentBits : 7 = 0;  ///< Its allocator may align it more than its type asks.
  bool isGuessed : 1 = false;           ///< It lies among other data, and only looks like more elements of an array.
  std::uint32_t parent = format::none;  ///< The region that holds that slot.
  Ownership ownership = Ownership::Root;
  format::BlockHeader::Form form = format::BlockHeader::Form::Object;  ///< Of the block that it is, or lies in.
  bool isConst : 1 = false;
  bool isMemberArray : 1 = false;        ///< It is an array member of its parent, so paths name it as a member.
  bool isBookkeeping : 1 = false;        ///< It is a container's own structure, such as buckets, and not its value.
  bool isWeak : 1 = false;               ///< A control block, as a `weak_ptr` holds it.
  bool isCoOwned : 1 = false;            ///< The pointee of a `shared_ptr`, in a traversal that skips control blocks.
  bool isRedundant : 1 = false;          ///< A block that a fresh container with the same value would not have.
  bool isIncludedByPointer : 1 = false;  ///< An array that travels only because an indexed pointer leads into it.
  bool isPacked : 1 = false;             ///< What its objects reach was left to a `PackedRows`.
  bool isSharedArray : 1 = false;        ///< The elements from `make_shared<T[]>`, which their control block follows.
  bool isIndexed : 1 = false;            ///< It was reached through an indexed pointer.
  bool isWhole : 1 = false;              ///< It is borrowed, but covers all of its block.
  bool mayBeUninitialized : 1 = false;   ///< It may never have been initialized, so its raw pointers may be garbage.
  bool isDiffed : 1 = false;             ///< Only the bytes that a kernel changed may be written back.
  bool isNode : 1 = false;  ///< A container's node or, as an `Interior`, the position of an iterator among such nodes.
  bool hasAllocator : 1 = false;  ///< It came from an allocator other than `std::allocator`.
  /// The bytes of a container's block that is only a part of its allocation, as in an arena. Its objects are `Inline`.
  bool isPooled : 1 = false;

  [[nodiscard]] std::uint64_t size() const { return count * plan->size; }
  [[nodiscard]] Address end() const { return address + size(); }
  [[nodiscard]] AddressRange bytes() const { return {address, end()}; }
  [[nodiscard]] Address limit() const { return end() + spare; }
  [[nodiscard]] std::uint8_t alignmentBits() const {
    return std::max<std::uint8_t>(std::countr_zero(plan->alignment), allocatorAlignmentBits);
  }
  [[nodiscard]] BlockForm blockForm() const { return {alignmentBits(), form, hasAllocator, resource, size() + spare}; }
  [[nodiscard]] bool isBlock() const { return runtime::isBlock(ownership); }
  /// It was reached through a raw pointer, a reference or a view.
  [[nodiscard]] bool isBorrowed() const { return ownership >= Ownership::Pointee; }
  /// It may be only a base of the object that is there.
  [[nodiscard]] bool isPolymorphic() const {
    using enum Ownership;
    return plan->type->hasVtablePointer && count == 1 &&
           (ownership == Root || ownership == Owned || ownership == Shared || ownership == Pointee);
  }
};

using Regions = PooledVector<Region>;

/// Calls `visit(offset from the region's start, kind, value, value of the anchor)` for each word of `region`, whose
/// bytes are at `bytes`.
template <class Visit>
void forEachWord(const Region& region, const std::byte* bytes, Visit&& visit) {
  const Plan& plan = *region.plan;
  if (plan.words.empty()) return;
  for (std::uint64_t object = 0; object < region.size(); object += plan.size)
    for (const Word& word : plan.words)
      visit(object + word.offset, word.kind, load(bytes + object + word.offset),
            load(bytes + object + word.anchor) + word.anchorBias);
}

template <class Visit>
void forEachWordOffset(const Region& region, Visit&& visit) {
  if (region.plan->words.empty()) return;
  for (std::uint64_t object = 0; object < region.size(); object += region.plan->size)
    for (const Word& word : region.plan->words) visit(object + word.offset);
}

/// Calls `visit(rule, address)` for each slot of `region`.
template <class Visit>
void forEachSlot(const Region& region, Visit&& visit) {
  const Plan& plan = *region.plan;
  if (plan.slots.empty()) return;
  for (std::uint64_t index = 0; index < region.count; ++index)
    for (const Slot& slot : plan.slots) visit(*slot.rule, region.address + index * plan.size + slot.offset);
}

/// Appends one object to regions that rise by address. It extends the last one if it follows that directly.
inline void appendObject(std::vector<Region>& runs, const Region& object) {
  if (runs.empty() || runs.back().end() != object.address || runs.back().plan != object.plan)
    return runs.push_back(object);
  ++runs.back().count;
}

}  // namespace rhizome::runtime
