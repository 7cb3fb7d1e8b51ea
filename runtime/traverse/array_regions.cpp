#include "runtime/traverse/array_regions.hpp"

#include <algorithm>
#include <set>

namespace rhizome::runtime {
namespace {

using Form = format::BlockHeader::Form;

bool isByte(const Plan& plan) { return plan.size == 1 && plan.isDense; }

/// Calls `visit` with `objects` and with each array or part, ever deeper, that holds `address`, until it returns true.
template <class Visit>
bool anyPartAt(const Region& objects, Address address, const Visit& visit) {
  if (address - objects.address >= objects.size()) return false;
  if (visit(objects)) return true;
  const Address object = address - (address - objects.address) % objects.plan->size;
  return std::ranges::any_of(objects.plan->parts, [&](const Subobject& part) {
    return anyPartAt(
        {.address = object + part.offset, .plan = part.plan, .count = part.objectCount(), .isMemberArray = true},
        address, visit);
  });
}

/// What an optional, a variant, a short string or the control block of `make_shared` holds inside it.
std::optional<Region> inlineContents(const Plan& plan, Address object) try {
  using enum Rule::Shape;
  if (!plan.rule || !std::set{Optional, Variant, Text, Reference}.contains(plan.rule->shape())) return std::nullopt;
  const Contents contents(*plan.rule, Memory(), object);
  if (contents.regions().empty() || contents.regions()[0].ownership != Ownership::Inline) return std::nullopt;
  return contents.regions()[0];
} catch (const CopyError&) {
  return std::nullopt;
}

/// As in C's `struct Text { int length; char characters[1]; }`, whose array runs on through the padding and beyond.
bool endsWithOpenArray(const Plan& plan) {
  const format::Type* const last = plan.parts.empty() ? nullptr : plan.parts.back().plan->type;
  return last && last->kind == format::Kind::Array && last->count == 1;
}

/// The whole elements from `start` to `end` that `pointer` can reach by indexing.
Region elementsBetween(const Region& pointer, const Plan& element, Address start, Address end) {
  const Address first = start + (pointer.address - start) % element.size;
  return reachedByIndexing(pointer, first, element, (end - first) / element.size);
}

}  // namespace

Region reachedByIndexing(const Region& pointer, Address start, const Plan& plan, std::uint64_t count) {
  return {.address = start,
          .plan = &plan,
          .count = count,
          .from = pointer.from,
          .parent = pointer.parent,
          .ownership = Ownership::View,
          .isConst = pointer.isConst,
          .isIncludedByPointer = true,
          .isDiffed = pointer.isDiffed};
}

std::vector<Region> ArrayRegions::cover(const Region& pointer, const Allocation& memory, Elements elements) {
  const Plan& element = pointer.plan->size == 0 ? plans_.byte() : *pointer.plan;
  const Address afterCookie = memory.start + (memory.heapForm == Form::Array ? cookieBytes(element) : 0);
  const Address start = afterCookie <= pointer.address ? afterCookie : memory.start;
  Region array = elementsBetween(pointer, element, start, memory.end);
  const bool hasOthers = elements != Elements::Alive && isMixed(array);
  if (elements == Elements::Unknown && (hasOthers || array.address != start || array.end() != memory.end))
    elements = Elements::Mixed;
  array.mayBeUninitialized = true;
  array.isGuessed = elements == Elements::Mixed;
  array.isBookkeeping = hasOthers && element.isFlat();

  std::vector<Region> regions;
  Address covered = memory.start;
  const auto addBytesUpTo = [&](Address next) {
    const Address first = std::max(covered - 1, memory.start);
    // These bytes overlap the runs on each side by one, so that all stay in one segment.
    regions.push_back(reachedByIndexing(pointer, first, plans_.byte(), std::min(next + 1, memory.end) - first));
    regions.back().isBookkeeping = true;
  };
  for (const Region& run : runsOf(array, pointer.address, elements, memory.mayHaveSpareCapacity())) {
    if (run.address > covered) addBytesUpTo(run.address);
    regions.push_back(run);
    covered = run.end();
  }
  if (covered < memory.end || regions.empty()) addBytesUpTo(memory.end);
  if (element.isFlat() && endsWithOpenArray(element)) {
    covered = memory.start;
    addBytesUpTo(memory.end);
  }
  for (Region& region : regions) {
    region.form = memory.heapForm.value_or(Form::Malloc);
    region.isDiffed = !region.isConst;  // Other threads may be writing the parts that this kernel does not.
  }
  return regions;
}

std::optional<Region> bytesAround(const Region& pointer, const Region& outer) {
  std::optional<Region> found;
  anyPartAt(outer, pointer.address, [&](const Region& part) {
    if (isByte(*part.plan) && part.size() >= pointer.plan->size) found = part;
    return found.has_value();
  });
  return found;
}

std::optional<Region> plainDataAround(const Plans& plans, const Region& outer, Address address) {
  const Plans& whole = plans.module().plans(nullptr);
  std::optional<Region> found;
  anyPartAt(outer, address, [&](const Region& part) {
    const Plan& plan = *part.plan;
    if (plan.isPlain()) {
      found = part;
    } else if (plan.typeId != format::none && &plan != &whole.of(plan.typeId)) {
      found = plainDataAround(plans, whole.adopt(part), address);
      return true;
    } else if (const auto inner = inlineContents(plan, address - (address - part.address) % plan.size)) {
      found = plainDataAround(plans, *inner, address);
    }
    return found.has_value();
  });
  return found;
}

std::vector<Region> ArrayRegions::objectsInBytes(const Region& pointer, const Region& bytes) {
  Region array = elementsBetween(pointer, *pointer.plan, bytes.address, bytes.end());
  array.mayBeUninitialized = true;
  // A member that is just large enough for some elements is their storage, as in a small vector.
  const bool isTheirs = bytes.isMemberArray && array.size() == bytes.size() && !isMixed(array);
  return runsOf(array, pointer.address, isTheirs ? Elements::Unknown : Elements::Mixed, /*mayBeDestroyed=*/true);
}

std::vector<Region> ArrayRegions::runsOf(const Region& array, Address pointer, Elements elements, bool mayBeDestroyed) {
  if (array.count == 0) return {};
  if (elements == Elements::Alive || array.plan->isFlat()) return {array};
  std::vector<Region> runs;
  std::vector<Region> spare;  // The pointer cannot step over an object of another type.
  bool isBeyondReach = false;
  Region one = array;
  for (one.count = 1; one.address < array.end(); one.address = one.end()) {
    if (elements == Elements::Mixed && isMixed(one)) {
      if (one.address < pointer) spare.clear();
      isBeyondReach = one.address >= pointer;
    } else if (isTakenForObject(probe_.inspect(*one.plan, one.address, mayBeDestroyed), elements)) {
      appendObject(runs, one);
    } else if (!isBeyondReach) {
      appendObject(spare, one);
    }
  }
  for (const Region& run : spare) spareElements_.push_back({run.address, run.count, run.plan->typeId});
  return runs;
}

bool ArrayRegions::isTakenForObject(Probe::Finding finding, Elements elements) const {
  using enum Probe::Finding;
  if (elements == Elements::Mixed) return finding == Pointers;
  const bool mayBecomeNumbers = plans_.program() && plans_.program()->storageUse.overlaysNumbers;
  return finding == Pointers || finding == SomeWild || (finding == NoPointers && !mayBecomeNumbers);
}

bool ArrayRegions::isMixed(const Region& array) const {
  const auto isForeign = [&](const Region& other) {
    const auto isOthersType = [&](const Region& part) {
      return part.plan->typeId == other.plan->typeId && (other.address - part.address) % part.plan->size == 0;
    };
    const bool arePlainData = array.plan->isFlat() && other.plan->isFlat();
    const bool isTheirStorage = bytesAround(array, other).has_value();
    return !arePlainData && !isByte(*other.plan) && !isTheirStorage &&
           !anyPartAt(array, std::max(other.address, array.address), isOthersType);
  };
  return std::ranges::any_of(borrowed_.overlapping(array.address, array.end()), isForeign);
}

}  // namespace rhizome::runtime
