#include "runtime/traverse/interior_pointers.hpp"

#include <algorithm>

#include "runtime/support/static_storage.hpp"
#include "runtime/traverse/texts.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime {
namespace {

using Form = format::BlockHeader::Form;

/// If an allocation has at most this much beyond the array that its class declares, sending all beats checking.
constexpr std::uint64_t mostUndeclaredBytes = 4096;

/// An allocation this large may not fit on a device, so a small view of it travels alone, and is checked.
constexpr std::uint64_t hugeBytes = std::uint64_t{256} << 20;

/// Whether `pointer` leads to a base or a member of the objects in `outer`, and not to one of those objects.
bool isToPartOf(const Region& pointer, const Region& outer) {
  return outer.plan->typeId != pointer.plan->typeId && (outer.plan->size > pointer.plan->size || !outer.plan->isFlat());
}

/// Whether it is nothing but a pointer to its own type, as the entries of an allocator's free list are.
bool isFreeListEntry(const Plan& plan) {
  return plan.size == sizeof(Address) && plan.parts.size() == 1 && plan.parts[0].plan->type->element == plan.typeId;
}

/// Whether the words of `block` could all be such entries. A pool has numbers between its links, or else zeros.
bool mayBeAllLinks(AddressRange block) {
  Probe probe;
  std::uint64_t links = 0;
  bool areAdjacent = false;
  Address before = 0;
  for (Address word = alignUp(block.start, sizeof(Address)); word + sizeof(Address) <= block.end;
       word += sizeof(Address)) {
    const Address value = load(hostBytes(word));
    if (value != 0 && !probe.isReadable(value, sizeof(Address))) return false;
    links += value != 0 ? 1 : 0;
    areAdjacent = areAdjacent || (value != 0 && before != 0);
    before = value;
  }
  return links == 0 || areAdjacent;
}

bool hasAllocator(const Slot& slot) { return slot.rule->plan() && slot.rule->plan()->allocator; }

/// Whether the objects in `outer` have a pointer among the links that start at `address`.
bool hasLinksAt(const Region* outer, Address address) {
  if (!outer || outer->plan->size == 0) return false;
  const std::uint64_t offset = (address - outer->address) % outer->plan->size;
  return std::ranges::any_of(outer->plan->words,
                             [&](const Word& word) { return word.offset - offset <= sizeof(Address); });
}

}  // namespace

std::vector<Region> InteriorPointers::nextRegions() {
  resolveAll(nested_);
  if (additions_.empty()) resolveIterators();
  for (std::vector<Region>* pointers : {&flat_, &unresolved_})
    if (additions_.empty()) resolveAll(*pointers);
  if (additions_.empty()) return extendTexts(plans_, check_.probe(), std::exchange(texts_, {}));
  return std::exchange(additions_, {});
}

void InteriorPointers::resolveAll(std::vector<Region>& pointers) {
  if (pointers.empty()) return;
  indexFound();
  for (const Region& pointer : std::exchange(pointers, {})) {
    if (resolve(pointer) || (pointer.ownership == Ownership::Interior && isInPooledBlock(pointer.address))) continue;
    if (pointer.plan->size == 0 && !plans_.isWhole() && readOnlySegmentAt(pointer.address)) {
      // A `void*` into a literal.
      texts_.push_back(reachedByIndexing(pointer, pointer.address, plans_.byte(), 0));
      unbounded_.push_back(pointer.address);
      continue;
    }
    if (pointer.ownership == Ownership::Interior) {
      unresolved_.push_back(pointer);
      continue;
    }
    unbounded_.push_back(pointer.address);
    if (pointsToCharacters(pointer)) texts_.push_back(pointer);
  }
}

void InteriorPointers::resolveIterators() {
  if (iterators_.empty()) return;
  for (; chainedCount_ < found_.size(); ++chainedCount_)
    if (found_[chainedCount_].isNode) chains_.noteOwned(found_[chainedCount_].address);
  indexFound();
  for (const Region& iterator : std::exchange(iterators_, {})) {
    const Address address = iterator.address;
    try {
      const std::vector<Region> chain = chains_.around(iterator);
      // An empty container has no node by which to know that it is in the graph.
      const bool isOwnEnd = chain.size() == 1 && (hasLinksAt(owned_.holding(address), address) ||
                                                  hasLinksAt(borrowed_.holding(address), address));
      if (!isOwnEnd) std::ranges::copy(chain, std::back_inserter(additions_));
    } catch (const CopyError& error) {
      Paths(plans_, Memory(), found_).refuseHolder(iterator, error);
    }
  }
}

bool InteriorPointers::resolve(const Region& pointer) {
  const Address address = pointer.address;
  const std::optional<Allocation> allocation = allocationAt(address);
  if (resolveInPool(pointer, allocation) || resolveInDeclared(pointer, allocation)) return true;
  if (!allocation)
    return resolveInOwned(pointer, address) || resolveInBorrowed(pointer, address) || resolveAsEnd(pointer);
  const bool isEnd = address == allocation->end || endsSharedArray(address);
  const Address byte = isEnd ? address - 1 : address;
  return resolveInOwned(pointer, byte) || resolveInAllocation(pointer, *allocation) || resolveInBorrowed(pointer, byte);
}

/// Nothing known holds the pointer's own byte, but it may be the end of an array that holds the byte before.
bool InteriorPointers::resolveAsEnd(const Region& pointer) {
  const Address before = pointer.address - 1;
  const bool isPosition = pointer.ownership == Ownership::Interior;
  const Region* const outer = owned_.holding(before);
  const bool endsHeapBlock = outer ? outer->isBlock() : unusedBlocks_.holding(before) != nullptr;
  if (endsHeapBlock) return resolveInOwned(pointer, before);
  if (!outer) return isPosition && resolveInBorrowed(pointer, before);

  // It follows a variable or a kernel object, and may as well point to an unknown neighbour. So it stays unbounded,
  // and two bytes across the boundary keep both possible targets adjacent.
  addElements(pointer, *outer);
  if (pointer.ownership == Ownership::Pointee && pointer.count != 0 && endsMemberArray(pointer, *outer))
    additions_.push_back(reachedByIndexing(pointer, before, plans_.byte(), 2));
  unbounded_.push_back(before);
  return isPosition && pointer.plan->size != 0;
}

bool InteriorPointers::endsSharedArray(Address address) {
  const auto endsThere = [&](const Region* array) { return array && array->isSharedArray && array->end() == address; };
  if (plans_.isWhole() || owned_.holding(address)) return endsThere(owned_.holding(address - 1));
  indexUnused();
  return endsThere(unusedBlocks_.holding(address - 1));
}

bool InteriorPointers::endsMemberArray(const Region& pointer, const Region& outer) {
  if (plans_.isWhole() || outer.ownership != Ownership::Root) return false;
  if (!pointer.plan->isFlat()) return unusedArrays_[pointer.plan->typeId].holding(pointer.address - 1) != nullptr;
  const std::optional<Region> data = plainDataAround(plans_, outer, pointer.address - 1);
  return data && data->plan->type->kind == format::Kind::Array && data->plan->type->element == pointer.plan->typeId;
}

/// A pool holds blocks of many types, so it is no array of the pointer's. Containers describe their own.
bool InteriorPointers::resolveInPool(const Region& pointer, const std::optional<Allocation>& allocation) {
  if (pointer.plan->isFlat()) return false;
  if (!pooled_.empty() && pooled_.contains(AddressRange::of(pointer.address, pointer.plan->size))) return true;
  if (!isFreeListEntry(*pointer.plan)) return false;
  const Region* outer = owned_.holding(pointer.address);
  if (!outer) outer = borrowed_.holding(pointer.address);
  const AddressRange pool = allocation ? AddressRange{allocation->start, allocation->end}
                            : outer    ? outer->bytes()
                                       : AddressRange();
  if (!pooled_.meets(pool) && !isInIdlePool(pointer, outer, allocation)) return false;
  Region bytes = pointer;
  bytes.plan = &plans_.byte();
  const std::size_t known = additions_.size();
  const bool isResolved = resolve(bytes);
  for (Region& added : std::span(additions_).subspan(known)) added.isBookkeeping = true;
  return isResolved;
}

/// Whether `entry` lies in a pool in which no container has a block just now, and not in a real array of its type.
bool InteriorPointers::isInIdlePool(const Region& entry, const Region* outer,
                                    const std::optional<Allocation>& allocation) const {
  if (!hasAllocators_) return false;
  const Plans& whole = plans_.module().plans(nullptr);
  if (outer && outer->plan->typeId != format::none && bytesAround(entry, whole.adopt(*outer))) return true;
  if (outer && bytesAround(entry, *outer)) return true;
  return allocation && !owned_.holding(entry.address) && !mayBeAllLinks({allocation->start, allocation->end});
}

bool InteriorPointers::resolveInDeclared(const Region& pointer, const std::optional<Allocation>& allocation) {
  if (pointer.ownership == Ownership::View) return false;
  std::optional<Allocation> array = check_.declaredArrayAt(pointer.address);
  if (!array) {
    // A pointer to the end of the capacity must keep its distance from the declared elements.
    array = allocation && plans_.isWhole() ? check_.declaredArrayBefore(pointer.address, *allocation) : std::nullopt;
    if (!array || pointer.address != allocation->end) return false;
    additions_.push_back(reachedByIndexing(pointer, array->start, *pointer.plan, 0));
    additions_.back().spare = pointer.address - array->start;
    return true;
  }
  const bool isNearlyAll =
      allocation && allocation->end - allocation->start <= array->end - array->start + mostUndeclaredBytes;
  if (!plans_.isWhole() && isNearlyAll && pointer.plan->isFlat()) return false;
  addOnce(pointer, *array, Elements::Alive);
  unbounded_.push_back(pointer.address);
  return true;
}

bool InteriorPointers::resolveInOwned(const Region& pointer, Address byte) {
  if (const Region* const outer = owned_.holding(byte)) {
    addElements(pointer, *outer);
    return true;
  }
  if (plans_.isWhole()) return false;
  indexUnused();
  const Region* const block = unusedBlocks_.holding(byte);
  if (!block) return false;
  if (pointer.ownership == Ownership::Interior || pointer.plan->isFlat() || !isToPartOf(pointer, *block))
    include(*block, pointer);
  addElements(pointer, *block);
  return true;
}

bool InteriorPointers::resolveInAllocation(const Region& pointer, const Allocation& allocation) {
  // The allocation gives no type. An image needs one for a `void*`, and a kernel for an object that it casts down.
  if (plans_.isWhole() ? pointer.plan->size == 0 : plans_.program()->pointers.castsDown(pointer.plan->typeId))
    return false;
  if (pointer.ownership == Ownership::View && allocation.end - allocation.start - pointer.size() >= hugeBytes)
    return false;
  const Region* const outer = borrowed_.holding(std::min(pointer.address, allocation.end - 1));
  if (outer && isToPartOf(pointer, *outer) && (plans_.isWhole() || !pointer.plan->isFlat())) return false;
  const bool isThere = outer && allocation.liesWithin(outer->address, outer->end());
  if (isThere && (pointer.isConst || !outer->isConst) && (pointer.plan->isFlat() || outer->plan == pointer.plan))
    return true;
  // The rest of a container is no part of the value of a pointer to one of its elements.
  const bool isElement = allocation.heapForm == Form::Object && pointer.address != allocation.start;
  if (plans_.isWhole() && isElement && pointer.ownership != Ownership::Interior) return false;
  addOnce(pointer, allocation, Elements::Unknown);
  return true;
}

/// Borrowed memory has no known bounds, so the pointer stays unbounded. But it may give the objects there their type.
bool InteriorPointers::resolveInBorrowed(const Region& pointer, Address byte) {
  const Region* outer = borrowed_.holding(byte);
  const Region* const view = unusedViews_.holding(byte);
  if (view && (!outer || view->size() > outer->size())) include(*(outer = view), pointer);
  // A single pointee of the same size is just one element of the array, and says nothing of its length.
  if (!outer || (outer->ownership == Ownership::Pointee && outer->size() <= pointer.plan->size)) return false;
  addElements(pointer, *outer);
  unbounded_.push_back(byte);
  if (pointsToCharacters(pointer) && !isToPartOf(pointer, *outer)) texts_.push_back(pointer);
  return true;
}

/// Adds the objects that the pointer steps through, since they may hold pointers that the plan of `outer` leaves out.
void InteriorPointers::addElements(const Region& pointer, const Region& outer) {
  addPlainMembers(pointer, outer);
  if (pointer.plan->isFlat() || outer.plan == pointer.plan) return;
  const std::optional<Region> bytes = bytesAround(pointer, outer);
  if (bytes && isNew(bytes->address + (pointer.address - bytes->address) % pointer.plan->size, *pointer.plan, false))
    std::ranges::copy(arrays_.objectsInBytes(pointer, *bytes), std::back_inserter(additions_));
  if (plans_.isWhole()) return;
  indexUnused();
  const RegionIndex& arrays = unusedArrays_[pointer.plan->typeId];
  if (const Region* const ending = arrays.holding(pointer.address - 1)) include(*ending, pointer);
  if (const Region* const array = arrays.holding(pointer.address)) return include(*array, pointer);
  if (pointer.ownership != Ownership::Interior || pointer.address + pointer.plan->size > outer.end()) return;
  additions_.push_back(pointer);
  additions_.back().ownership = Ownership::Pointee;
}

/// The pointer may lead into a member that `outer` leaves out, or to the end of one.
void InteriorPointers::addPlainMembers(const Region& pointer, const Region& outer) {
  if (plans_.isWhole() || outer.plan->isPlain() || outer.plan == pointer.plan) return;
  for (const Address byte : {pointer.address - 1, pointer.address})
    if (const auto data = plainDataAround(plans_, outer, byte);
        data && isNew(data->address, *data->plan, pointer.isConst))
      additions_.push_back(
          reachedByIndexing(pointer, data->address, *plans_.adopt(*data).plan, plans_.adopt(*data).count));
}

/// Brings an array from an unused member into the graph, because `pointer` leads into it.
void InteriorPointers::include(const Region& unused, const Region& pointer) {
  const Region adopted = plans_.adopt(unused);
  Region array = reachedByIndexing(pointer, adopted.address, *adopted.plan, adopted.count);
  array.spare = unused.spare;
  array.isConst = unused.isConst && pointer.isConst;
  array.isDiffed = unused.ownership == Ownership::UnusedView && !array.isConst;
  array.isWhole = unused.isBlock();
  if (isNew(array.address + array.size(), *unused.plan, array.isConst)) additions_.push_back(array);
}

void InteriorPointers::addOnce(const Region& pointer, const Allocation& memory, Elements elements) {
  // Pointers that are not a whole number of elements apart see different elements.
  const std::uint64_t phase = (pointer.address - memory.start) % std::max<std::uint64_t>(pointer.plan->size, 1);
  if (isNew(memory.start + phase, *pointer.plan, pointer.isConst))
    std::ranges::copy(arrays_.cover(pointer, memory, elements), std::back_inserter(additions_));
}

bool InteriorPointers::isNew(Address start, const Plan& plan, bool isConst) {
  return added_.emplace(start, &plan, isConst && !plans_.isWhole()).second;
}

void InteriorPointers::indexFound() {
  for (; indexedCount_ < found_.size(); ++indexedCount_) {
    const Region& region = found_[indexedCount_];
    hasAllocators_ = hasAllocators_ || std::ranges::any_of(region.plan->slots, hasAllocator);
    if (region.isPooled)
      pooled_.add(region.bytes());
    else if (region.ownership != Ownership::Inline)
      (region.isBorrowed() && !region.isWhole ? borrowed_ : owned_).add(region);
  }
}

void InteriorPointers::indexUnused() {
  const std::span<const Region> unused = unused_();
  for (; unusedCount_ < unused.size(); ++unusedCount_) {
    const Region& region = unused[unusedCount_];
    if (region.isBlock()) unusedBlocks_.add(region);
    if (region.ownership == Ownership::UnusedView) unusedViews_.add(region);
    const bool isArray = (region.count > 1 || region.isMemberArray) && region.parent != format::none;
    const format::TypeId type = region.plan->typeId;
    if (isArray && type != format::none && !plans_.of(type).isFlat()) unusedArrays_[type].add(region);
  }
}

}  // namespace rhizome::runtime
