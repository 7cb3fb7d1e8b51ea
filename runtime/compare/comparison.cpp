#include "runtime/compare/comparison.hpp"

#include <algorithm>
#include <climits>
#include <deque>
#include <system_error>

#include "rhizome/compare.hpp"
#include "runtime/compare/allocator_buffers.hpp"
#include "runtime/compare/array_pairs.hpp"
#include "runtime/compare/correspondence.hpp"
#include "runtime/compare/matching.hpp"
#include "runtime/compare/sharing.hpp"
#include "runtime/image/equality.hpp"
#include "runtime/traverse/coverage.hpp"
#include "runtime/traverse/pointee_check.hpp"
#include "runtime/traverse/traversal.hpp"
#include "runtime/traverse/visited_set.hpp"
#include "runtime/traverse/worklist.hpp"
#include "runtime/types/allocators.hpp"
#include "runtime/types/numbers.hpp"
#include "runtime/types/symbols.hpp"

namespace rhizome::runtime {
namespace {

using Shape = Rule::Shape;
using Target = PointeeCheck::Target;

/// The state of the traversal in one of the two graphs.
struct GraphState {
  explicit GraphState(const Memory& source) : memory(source) {}

  const Memory& memory;
  Regions visited;
  VisitedSet visits{visited};
  PointeeCheck check;
  AllocatorBuffers buffers{memory};
  Contents contents;  ///< Of the slot that is being compared.
};

/// Two containers that are keyed by address, and the expected region that holds the first.
struct KeyedPair {
  const Rule* rule;
  Address expected;
  Address actual;
  std::uint32_t region;
};

/// Two arrays of bytes that may be buffers of allocators.
struct BufferPair {
  const Plan* plan;
  Address expected;
  Address actual;
  std::uint32_t region;
};

class Comparer {
 public:
  Comparer(const Plans& plans, const Side& expected, const Side& actual, const ComparisonSetup& setup)
      : plans_(plans),
        setup_(setup),
        expected_(expected.memory),
        actual_(actual.memory),
        arrays_(plans, expected, actual) {
    for (std::size_t index = 0; index < expected.roots.size(); ++index)
      if (expected.roots[index].ownership != Ownership::Constant) push(expected.roots[index], actual.roots[index]);
  }

  Report run() {
    do {
      while (const auto next = worklist_.pop()) visit(next->first, next->second);
    } while (pushArrays() || pushKeyedContainer());
    compareBuffers();
    // What an interior pointer leads to was compared only if the graph holds it. A traversal throws if it does not.
    if (metInterior_ && plans_.isWhole()) arrays_.findArrays();
    if (mayShare_) reportSharing();
    return {std::move(first_), count_, largestUlps_};
  }

 private:
  void push(const Region& expected, const Region& actual) { worklist_.push(expected, {expected, actual}); }

  void visit(Region expected, Region actual) {
    if (!actual_.memory.admit(actual)) return;  // A pointer to what the kernel deleted.
    expected_.buffers.note(expected);
    actual_.buffers.note(actual);
    mayShare_ = mayShare_ || expected.isBorrowed();
    const bool isInterior = expected.ownership == Ownership::Interior;
    metInterior_ = metInterior_ || isInterior;
    const auto pair = [&](std::uint64_t back, std::uint64_t size) {
      pairings_.push_back({expected.address - back, actual.address - back, size, expected.from, expected.parent});
    };
    actual.mayBeUninitialized = expected.mayBeUninitialized;
    const Target target = std::min(targetOf(expected_, expected), targetOf(actual_, actual));
    if (target == Target::Nothing) return;
    const bool mayBeInArray = isInterior || (expected.isIndexed && target != Target::Allocation);
    if (plans_.isWhole() && mayBeInArray) pointers_.emplace_back(expected, actual);
    if (target == Target::Position) return pair(1, 1);
    if (expected.isIndexed && target == Target::Object) expected.mayBeUninitialized = true;
    if (expected.isPolymorphic() && !completeBoth(expected, actual)) return;
    if (expected.isBorrowed() && setup_.onBorrowed) setup_.onBorrowed(expected, actual);
    if (isInterior) return pair(0, 1);
    pair(0, expected.size());
    const bool isActualNew = actual_.visits.isNew(actual);
    if (!expected_.visits.isNew(expected) || !isActualNew) return;
    current_ = expected_.visited.size();
    expected_.visited.push_back(expected);
    actual_.visited.push_back(actual);
    const std::uint64_t shift = actual.address - expected.address;
    if (!Coverage::isWorthAdding(expected)) return compareRegion(expected, shift);
    for (const Region& part : coverage_.add(expected, shift)) compareRegion(part, shift);
  }

  static Target targetOf(GraphState& side, const Region& region) {
    if (side.visits.isEndOfArray(region)) return Target::Position;
    const bool isInDoubt = region.ownership == Ownership::Pointee && (region.isIndexed || region.mayBeUninitialized);
    return isInDoubt && !side.visits.contains(region) ? side.check.targetOf(region) : Target::Object;
  }

  void compareRegion(Region expected, std::uint64_t shift) {
    const Address start = expected.address;
    expected_.check.noteDeclaredArrays(expected);
    expected.address += shift;
    actual_.check.noteDeclaredArrays(expected);
    compareElements(*expected.plan, start, start + shift, expected.count);
  }

  /// Goes on to the rest of the arrays behind the raw pointers met so far. Returns whether there were any such.
  bool pushArrays() {
    if (pointers_.empty()) return false;
    for (const auto& [expected, actual] : std::exchange(pointers_, {})) {
      const ArrayPair arrays = arrays_.around(expected, actual);
      for (const auto& [left, right] : arrays.common) push(left, right);
      if (arrays.expectedCount == arrays.actualCount) continue;
      const auto text = [](std::uint64_t count) { return "an array of " + std::to_string(count); };
      report([&, &pointer = expected] {
        return Difference{holderOf(pointer.parent, pointer.from), text(arrays.expectedCount), text(arrays.actualCount)};
      });
    }
    return true;
  }

  /// Returns whether their dynamic types agree.
  bool completeBoth(Region& expected, Region& actual) {
    try {
      expected = completeObject(plans_, expected_.memory, expected);
      actual = completeObject(plans_, actual_.memory, actual);
    } catch (const CopyError& error) {
      paths().refuseHolder(expected, error);
    }
    if (expected.plan == actual.plan) return true;
    report([&] {
      const std::string holder = holderOf(expected.parent, expected.from);
      return Difference{holder.empty() ? "" : "typeid(*" + holder + ")", expected.plan->type->name,
                        actual.plan->type->name};
    });
    return false;
  }

  [[nodiscard]] bool areSameBytes(Address expected, Address actual, std::uint64_t size) const {
    return size == 0 || std::memcmp(expected_.memory.at(expected, size), actual_.memory.at(actual, size), size) == 0;
  }

  void compareElements(const Plan& plan, Address expected, Address actual, std::uint64_t count) {
    if (plan.isFlat() && areSameBytes(expected, actual, count * plan.size)) return;
    for (std::uint64_t index = 0; index < count; ++index)
      compareObject(plan, expected + index * plan.size, actual + index * plan.size);
  }

  void compareObject(const Plan& plan, Address expected, Address actual) {
    if (plan.rule) compareSlot(*plan.rule, expected, actual);
    if (isNumber(plan))
      return compareNumbers({plan, expected_.memory.at(expected, plan.size)},
                            {plan, actual_.memory.at(actual, plan.size)}, expected, 0);
    const bool isStream = plan.parts.empty() && plan.words.size() == 1 && plan.words[0].kind == Word::Kind::Stream;
    if (plan.type->kind == format::Kind::FunctionPointer || plan.type->kind == format::Kind::MemberFunctionPointer ||
        isStream)
      return compareFunctions(plan, expected, actual);
    for (const Subobject& part : plan.parts) {
      if (part.isTransient || (part.isBookkeeping && !isByteArray(*part.plan))) continue;
      const Address left = expected + part.offset;
      const Address right = actual + part.offset;
      if (part.isBookkeeping)
        buffers_.push_back({part.plan, left, right, current_});
      else if (part.bitWidth == 0)
        compareElements(*part.plan, left, right, part.objectCount());
      else
        compareNumbers({part, expected_.memory.at(left, part.size())}, {part, actual_.memory.at(right, part.size())},
                       left, part.bitOffset);
    }
  }

  void compareBuffers() {
    for (const auto& [plan, expected, actual, region] : std::exchange(buffers_, {})) {
      if (areSameBytes(expected, actual, plan->size) ||
          expected_.buffers.isBuffer(AddressRange::of(expected, plan->size)) ||
          actual_.buffers.isBuffer(AddressRange::of(actual, plan->size)))
        continue;
      current_ = region;
      compareObject(*plan, expected, actual);
    }
  }

  void compareNumbers(const Number& expected, const Number& actual, Address at, unsigned bit) {
    largestUlps_ = std::max(largestUlps_, expected.ulpsFrom(actual));
    // Several paths may lead to one value.
    if (!expected.agreesWith(actual, setup_.tolerance) && reported_.insert(at, bit))
      report([&] { return Difference{pathTo(at, bit).text(), expected.text(), actual.text()}; });
  }

  void compareFunctions(const Plan& plan, Address expected, Address actual) {
    if (areSameBytes(expected, actual, plan.size) || !reported_.insert(expected, 0)) return;
    const auto name = [&](const GraphState& side, Address at) {
      return plans_.module().symbols().functionName(plan.words.front().kind, side.memory.read(at));
    };
    report([&] { return Difference{pathTo(expected).text(), name(expected_, expected), name(actual_, actual)}; });
  }

  void compareSlot(const Rule& rule, Address expected, Address actual) {
    if (!expected_.visits.isNewSlot(expected, rule)) return;
    if (rule.traits().isKeyedByAddress) return keyed_.push_back({&rule, expected, actual, current_});
    try {
      expected_.contents.read(rule, expected_.memory, expected);
      actual_.contents.read(rule, actual_.memory, actual);
      if (rule.shape() == Shape::UnorderedMap || rule.shape() == Shape::UnorderedSet)
        matchElements(rule.shape(), {expected_.memory, expected_.contents.regions()},
                      {actual_.memory, actual_.contents.regions()});
    } catch (const CopyError& error) {
      paths().refuse(current_, expected, error);
    }
    const std::uint64_t left = rule.selection(expected_.memory, expected);
    const std::uint64_t right = rule.selection(actual_.memory, actual);
    switch (rule.shape()) {
      case Shape::Text: return compareTexts(expected);
      case Shape::Bits: return compareBits(expected, left, right);
      case Shape::Category:
        if (left != right) return reportCategories(expected, left, right);
        break;
      case Shape::Variant:
        if (left != right) return reportMeasure(expected, "index()", left, right);
        break;
      case Shape::Holder:
        if (left != right) return reportTargets(*rule.plan(), expected, left, right);
        break;
      default: compareCounts(rule.shape(), expected);
    }
    pushPairs(expected);
  }

  /// Compares the next container that is keyed by address. Those come last, when most of what their keys point to has
  /// been paired. Returns whether there was one.
  bool pushKeyedContainer() {
    if (keyed_.empty()) return false;
    const auto [rule, expected, actual, region] = keyed_.front();
    keyed_.pop_front();
    current_ = region;
    places_.update(pairings_);
    try {
      expected_.contents.read(*rule, expected_.memory, expected);
      actual_.contents.read(*rule, actual_.memory, actual);
      matchElements(
          rule->shape(),
          {expected_.memory, expected_.contents.regions(),
           std::bind_front(&Correspondence::identifyExpected, &places_)},
          {actual_.memory, actual_.contents.regions(), std::bind_front(&Correspondence::identifyActual, &places_)});
    } catch (const CopyError& error) {
      paths().refuse(current_, expected, error);
    }
    compareCounts(rule->shape(), expected);
    pushPairs(expected);
    return true;
  }

  void reportCategories(Address at, Address expected, Address actual) {
    const auto name = [](Address category) {
      return category == 0 ? "another" : reinterpret_cast<const std::error_category*>(category)->name();
    };
    report([&] {
      Expression path = pathTo(at);
      path.member("category()");
      return Difference{path.text(), name(expected), name(actual)};
    });
  }

  void compareTexts(Address at) {
    const std::span<Region> left = expected_.contents.regions();
    const std::span<Region> right = actual_.contents.regions();
    if (left.empty() && right.empty()) return;
    if (expected_.contents.count() == actual_.contents.count() &&
        areSameBytes(left[0].address, right[0].address, left[0].size())) {
      if (left[0].ownership == right[0].ownership) return pushPairs(at);
      return displaced_.push_back({left[0].address, right[0].address, left[0].size(), 0, format::none});
    }
    report([&] {
      return Difference{pathTo(at).text(), quoted(expected_.memory, expected_.contents),
                        quoted(actual_.memory, actual_.contents)};
    });
  }

  void compareBits(Address at, std::uint64_t expectedCount, std::uint64_t actualCount) {
    if (expectedCount != actualCount) reportMeasure(at, "size()", expectedCount, actualCount);
    const auto bitOf = [](const GraphState& side, std::uint64_t index) {
      const Address byte = side.contents.regions()[0].address + index / CHAR_BIT;
      return (side.memory.read<std::uint8_t>(byte) >> index % CHAR_BIT & 1) != 0;
    };
    for (std::uint64_t index = 0; index < std::min(expectedCount, actualCount); ++index) {
      const bool expected = bitOf(expected_, index);
      if (expected == bitOf(actual_, index)) continue;
      report([&] {
        Expression path = pathTo(at);
        path.index(std::to_string(index));
        return Difference{path.text(), expected ? "true" : "false", expected ? "false" : "true"};
      });
    }
  }

  void compareCounts(Shape shape, Address at) {
    const std::uint64_t expected = expected_.contents.count();
    const std::uint64_t actual = actual_.contents.count();
    if (expected == actual) return;
    if (shape < Shape::Pointer) return reportMeasure(at, "size()", expected, actual);
    const auto text = [&](std::uint64_t count) {
      if (shape == Shape::Optional) return count == 0 ? "no value" : "a value";
      return count == 0 ? "null" : "not null";
    };
    report([&] { return Difference{pathTo(at).text(), text(expected), text(actual)}; });
  }

  void reportMeasure(Address at, std::string_view call, std::uint64_t expected, std::uint64_t actual) {
    report([&] {
      Expression path = pathTo(at);
      path.member(call);
      return Difference{path.text(), std::to_string(expected), std::to_string(actual)};
    });
  }

  void reportTargets(const Plan& holder, Address at, format::TargetId expected, format::TargetId actual) {
    const format::Catalog& catalog = plans_.module().catalog();
    const auto name = [&](format::TargetId id) {
      return id == format::none ? "void" : catalog.types[catalog.targets[id].type].name;
    };
    report([&] {
      Expression path = pathTo(at);
      path.member(holder.type->libraryName == "std::any" ? "type()" : "target_type()");
      return Difference{path.text(), name(expected), name(actual)};
    });
  }

  /// Pairs the contents off, though the two containers may have cut them into runs differently.
  void pushPairs(Address slot) {
    std::span<Region> left = expected_.contents.regions();
    std::span<Region> right = actual_.contents.regions();
    while (!left.empty() && !right.empty()) {
      const std::uint64_t count = std::min(left[0].count, right[0].count);
      Region expected = takeFirst(left, count);
      expected.parent = current_;
      expected.from = slot;
      if (!expected.isBlock() && expected_.visited[current_].mayBeUninitialized) expected.mayBeUninitialized = true;
      if (expected.isCoOwned)
        worklist_.pushOwned({expected, takeFirst(right, count)});
      else
        push(expected, takeFirst(right, count));
    }
  }

  static Region takeFirst(std::span<Region>& runs, std::uint64_t count) {
    Region taken = runs[0];
    taken.count = count;
    runs[0].address = taken.end();
    runs[0].count -= count;
    if (runs[0].count == 0) runs = runs.subspan(1);
    return taken;
  }

  void reportSharing() {
    for (const SharingDifference& found : findSharingDifferences(pairings_, std::move(displaced_)))
      report([&] {
        const Pairing& earlier = pairings_[found.earlier];
        const Pairing& later = pairings_[found.later];
        const std::string other = holderOf(earlier.parent, earlier.from);
        const std::string shared = "a place shared with " + (other.empty() ? "the object" : other);
        return Difference{holderOf(later.parent, later.from), found.overlapInExpected ? shared : "another place",
                          found.overlapInExpected ? "another place" : shared};
      });
  }

  [[nodiscard]] std::string holderOf(std::uint32_t parent, Address slot) const {
    return parent == format::none ? "" : paths().to(parent, slot).text();
  }

  /// Counts a difference. `describe` builds its text, and is called only for those that the report keeps.
  template <class Describe>
  void report(const Describe& describe) {
    if (count_++ < Report::keptDifferences) first_.push_back(describe());
  }

  [[nodiscard]] Paths paths() const { return {plans_, expected_.memory, expected_.visited, setup_.arrayNames}; }
  [[nodiscard]] Expression pathTo(Address at, unsigned bit = 0) const { return paths().to(current_, at, bit); }

  const Plans& plans_;
  const ComparisonSetup& setup_;
  GraphState expected_;
  GraphState actual_;
  Worklist<std::pair<Region, Region>> worklist_;
  Coverage coverage_;
  ArrayPairs arrays_;
  std::vector<std::pair<Region, Region>> pointers_;  ///< Those whose arrays are yet to be compared.
  std::vector<Pairing> pairings_;
  std::vector<Pairing> displaced_;  ///< Equal strings, whose characters are inline on one side only.
  std::deque<KeyedPair> keyed_;
  std::vector<BufferPair> buffers_;
  Correspondence places_;
  std::uint32_t current_ = 0;  ///< The region of `expected_.visited` that is being compared.
  bool mayShare_ = false;
  bool metInterior_ = false;
  AddressSet reported_;
  std::vector<Difference> first_;
  std::size_t count_ = 0;
  std::uint64_t largestUlps_ = 0;
};

}  // namespace

Report compareGraphs(const Plans& plans, const Side& expected, const Side& actual, const ComparisonSetup& setup) {
  return Comparer(plans, expected, actual, setup).run();
}

}  // namespace rhizome::runtime

rhizome::Report rhizome::detail::compare(const Root& root, const void* expected, const void* actual,
                                         const Tolerance& tolerance) {
  const runtime::TypeHandle handle = runtime::findType(&root);
  // Most comparisons find no difference, and need no paths.
  if (runtime::image::haveEqualImages(handle, runtime::addressOf(expected), runtime::addressOf(actual))) return {};
  const runtime::Plans& plans = handle.module->valuePlans();
  const runtime::Memory host;
  return runtime::compareGraphs(plans, {host, runtime::rootsOf(plans, handle.type, expected)},
                                {host, runtime::rootsOf(plans, handle.type, actual)}, {tolerance});
}
