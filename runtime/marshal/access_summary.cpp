#include "runtime/marshal/access_summary.hpp"

#include <algorithm>

namespace rhizome::runtime {
namespace {

using format::Access;
using format::Origin;

/// Bytes of one segment, or else whole segments.
struct Footprint {
  SegmentGraph::Span exact;
  const std::vector<std::uint32_t>* segments = nullptr;  ///< Sorted.
};

bool haveCommonSegment(const std::vector<std::uint32_t>& first, const std::vector<std::uint32_t>& second) {
  if (first.size() > second.size()) return haveCommonSegment(second, first);
  return std::ranges::any_of(first, [&](std::uint32_t segment) { return std::ranges::binary_search(second, segment); });
}

bool meet(const Footprint& first, const Footprint& second) {
  if (first.segments && second.segments) return haveCommonSegment(*first.segments, *second.segments);
  if (first.segments) return std::ranges::binary_search(*first.segments, second.exact.segment);
  if (second.segments) return meet(second, first);
  return first.exact.address < second.exact.address + second.exact.size &&
         second.exact.address < first.exact.address + first.exact.size;
}

class AccessAnalysis {
 public:
  AccessAnalysis(const format::Catalog& catalog, const format::Program& program, const format::Effects& effects,
                 const SegmentGraph& graph, Address self)
      : catalog_(catalog), program_(program), effects_(effects), graph_(graph), self_(self) {}

  AccessSummary run() {
    targets_.reserve(effects_.origins.size());
    for (const Origin& origin : effects_.origins)
      if (!follow(origin, targets_.emplace_back())) return {};
    if (std::ranges::any_of(effects_.accesses, [&](const Access& access) { return leavesItsSegment(access.place); }))
      return {};

    AccessSummary result{
        .writes = {.isAnywhere = false, .parts = {}, .wholes = {}, .storage = {}}, .hasNoOverlap = true, .inputs = {}};
    result.writes.wholes.resize(graph_.segmentCount());
    for (const Access& write : effects_.accesses) {
      if (write.kind != Access::Kind::Write) continue;
      const Footprint written = footprintOf(write.place);
      for (const Access& other : effects_.accesses) {
        if (other.kind == Access::Kind::Follow) {
          if (!(write.isTyped && other.isTyped) && meet(written, footprintOf(other.place))) return {};
        } else if ((other.kind == Access::Kind::ReadOnly || other.scope != write.scope) &&
                   meet(written, footprintOf(other.place))) {
          result.hasNoOverlap = false;
        }
      }
      note(written, write.isTyped, result.writes);
    }
    result.hasNoOverlap = result.hasNoOverlap && readInputs(result.inputs);
    return result;
  }

 private:
  /// Where an origin points.
  struct Target {
    Address address = 0;  ///< If it is one pointer.
    SegmentGraph::Span home;
    std::vector<std::uint32_t> segments;  ///< Sorted.
  };

  /// Returns false if that cannot be known.
  bool follow(const Origin& origin, Target& target) const {
    switch (origin.kind) {
      case Origin::Kind::Self: return pointTo(self_, target);
      case Origin::Kind::Pointee: {
        const std::optional<Address> pointer = valueAt(origin.holder);
        return pointer && (*pointer == 0 || pointTo(*pointer, target));
      }
      case Origin::Kind::Beneath: return gather(footprintOf(origin.holder), target.segments);
      case Origin::Kind::Variables: break;
    }
    for (const std::uint32_t index : program_.statics) {
      if (catalog_.statics[index].type == format::none) continue;
      const std::optional<SegmentGraph::Span> home = graph_.segmentAt(catalog_.statics[index].address);
      if (!home) return false;
      target.segments.push_back(home->segment);
    }
    std::ranges::sort(target.segments);
    return true;
  }

  bool pointTo(Address address, Target& target) const {
    const std::optional<SegmentGraph::Span> home = graph_.segmentAt(address);
    if (home) target = {address, *home, {home->segment}};
    return home.has_value();
  }

  /// Lists all that the pointers in `holder` reach.
  bool gather(const Footprint& holder, std::vector<std::uint32_t>& found) const {
    std::vector<bool> isFound(graph_.segmentCount());
    const std::function<void(std::uint32_t)> add = [&](std::uint32_t segment) {
      if (!isFound[segment]) found.push_back(segment);
      isFound[segment] = true;
    };
    const auto search = [&](std::uint32_t segment) { return graph_.forEachTarget({segment}, add); };
    bool isKnown = holder.segments ? std::ranges::all_of(*holder.segments, search)
                                   : holder.exact.size == 0 || graph_.forEachTarget(holder.exact, add);
    for (std::size_t next = 0; isKnown && next < found.size(); ++next) isKnown = search(found[next]);
    for (const std::uint32_t segment : found)
      if (const std::optional<std::uint32_t> end = graph_.deadEndOf(segment)) isFound[*end] = true;
    found.clear();
    for (std::uint32_t segment = 0; segment < isFound.size(); ++segment)
      if (isFound[segment]) found.push_back(segment);
    return isKnown;
  }

  /// Nothing says that the kernel avoids such a place, nor what lies there.
  bool leavesItsSegment(const format::Place& place) const {
    return place.isBounded() && targets_[place.origin].address != 0 && footprintOf(place).exact.size != place.size;
  }

  /// It is empty for a null pointer, through which an access is a fault.
  Footprint footprintOf(const format::Place& place) const {
    const Target& target = targets_[place.origin];
    if (!place.isBounded()) return {{}, &target.segments};
    const Address start = std::max(target.address + place.offset, target.home.address);
    const Address end = std::min(target.address + place.offset + place.size, target.home.address + target.home.size);
    return {start < end ? SegmentGraph::Span{target.home.segment, start, end - start} : SegmentGraph::Span{}};
  }

  std::optional<std::uint64_t> valueAt(const format::Place& place) const {
    const SegmentGraph::Span bytes = footprintOf(place).exact;
    return bytes.size == place.size ? graph_.read(bytes.segment, bytes.address, bytes.size) : 0;
  }

  bool readInputs(std::vector<std::uint64_t>& inputs) const {
    inputs.reserve(effects_.inputs.size());
    return std::ranges::all_of(effects_.inputs, [&](const format::Place& place) {
      const std::optional<std::uint64_t> value = valueAt(place);
      inputs.push_back(value.value_or(0));
      return value.has_value();
    });
  }

  static void note(const Footprint& written, bool isNumbers, Writes& writes) {
    const auto change = isNumbers ? Writes::Change::Numbers : Writes::Change::Anything;
    if (written.exact.size != 0) writes.parts.push_back({written.exact, change});
    if (written.segments)
      for (const std::uint32_t segment : *written.segments)
        writes.wholes[segment] = std::max(writes.wholes[segment], change);
  }

  const format::Catalog& catalog_;
  const format::Program& program_;
  const format::Effects& effects_;
  const SegmentGraph& graph_;
  Address self_;
  std::vector<Target> targets_;  ///< By origin.
};

AddressRange elementsOf(const format::DerivedArray& array, const std::vector<std::uint64_t>& inputs,
                        const SegmentGraph& graph) {
  const Address pointer = inputs[array.pointer];
  const std::optional<SegmentGraph::Span> home = pointer == 0 ? std::nullopt : graph.segmentAt(pointer);
  if (!home) return {};
  AddressRange bytes = AddressRange::of(home->address, home->size);
  if (array.end != format::none) bytes = bytes.within({pointer, std::max(pointer, inputs[array.end])});
  // The kernel may access an element that is cut short, and a column would have no place for that.
  const bool isWhole = (pointer - bytes.start) % array.stride == 0 && bytes.size() % array.stride == 0;
  return isWhole ? bytes : AddressRange{};
}

}  // namespace

bool Writes::mayChange(std::uint32_t segment, Change least) const {
  return isAnywhere || wholes[segment] >= least || std::ranges::any_of(parts, [&](const Range& part) {
           return part.span.segment == segment && part.change >= least;
         });
}

AccessSummary summarizeAccesses(const format::Catalog& catalog, const format::Program& program,
                                const SegmentGraph& graph, Address self) {
  const auto follow = [&](const format::Effects& effects) {
    return effects.isKnown ? AccessAnalysis(catalog, program, effects, graph, self).run() : AccessSummary();
  };
  AccessSummary result = follow(program.effects);
  if (result.hasNoOverlap && program.derived)
    for (const format::DerivedArray& array : program.derived->arrays)
      result.arrays.push_back(elementsOf(array, result.inputs, graph));
  // Paths through pointers hold only if the kernel leaves those alone.
  const format::Effects& places = program.storageUse.places;
  const auto isRoot = [](const Origin& origin) { return origin.kind < Origin::Kind::Pointee; };
  if (result.writes.isAnywhere && !std::ranges::all_of(places.origins, isRoot)) return result;
  for (const Writes::Change change : follow(places).writes.wholes)
    result.writes.storage.push_back(change != Writes::Change::None);
  return result;
}

}  // namespace rhizome::runtime
