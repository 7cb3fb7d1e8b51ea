#include "runtime/image/read/linker.hpp"

#include <fmt/format.h>

#include "runtime/image/places.hpp"
#include "runtime/support/parallel.hpp"

namespace rhizome::runtime::image {
namespace {

constexpr const char* badShare = "a shared pointer leads to nothing";

class Linker {
 public:
  explicit Linker(GraphUnderConstruction& graph)
      : graph_(graph), input_(graph.input), objects_(graph.sharedObjects()) {}

  LinkedRoot link() {
    const Place root = input_.file().root;
    const Elements& region = input_.region(root.region);
    if (graph_.bindings.dropsMembers()) findReachable(region.owner);
    std::uint64_t shareCount = 0;
    std::uint64_t pointerCount = 0;
    for (std::size_t part = 0; part < graph_.parts.size(); ++part) {
      shareCount += graph_.parts[part].shares.size();
      pointerCount += input_.parts()[part].pointers.size();
    }
    if (shareCount >= mostSharedObjects) throw FormatError("it has more shared pointers than a count can hold");
    const std::uint64_t partsPerTask = graph_.parts.size() * 4096 / (shareCount + pointerCount + 1) + 1;
    inParallelRuns(graph_.parts.size(), partsPerTask, [&](std::uint64_t first, std::uint64_t end) {
      for (; first < end; ++first) {
        linkShares(graph_.parts[first].shares);
        linkPlaces(input_.parts()[first]);
      }
    });
    std::uint64_t irregularCount = 0;
    for (const PartInput& part : input_.parts()) irregularCount += part.irregularCount;
    require(irregularCount <= input_.file().irregularCount, "a pointer leads to no object, or a variant has no value");
    require(root.kind == PlaceKind::Object || root.kind == PlaceKind::Bytes, "its root is no object");
    return {find(root, {&graph_.bindings.root()}, graph_.bindings.root()), region.owner};
  }

 private:
  [[nodiscard]] bool isReachable(std::uint32_t owner) const { return isReachable_.empty() || isReachable_[owner]; }

  /// What only a removed member led to must not count as an owner of anything else, or make the image fail.
  void findReachable(std::uint32_t root) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> edges;
    for (const BuiltPart& part : graph_.parts)
      for (const Address at : part.shares)
        if (const auto share = load<UnlinkedShare>(hostBytes(at)); (share.word >> 2) - 1 < objects_.size())
          edges.emplace_back(share.owner, (share.word >> 2) - 1);
    for (const PartInput& part : input_.parts()) {
      ByteReader places(part.stored.places);
      for (const PointerLink& link : part.pointers)
        if (const Elements& target = input_.region(Place::read(places).region);
            !link.type->isSkipped && !target.type->isSkipped)
          edges.emplace_back(link.owner, target.owner);
    }
    std::ranges::sort(edges);
    isReachable_.resize(input_.objectCount());
    for (std::vector pending{root}; !pending.empty();) {
      const std::uint32_t owner = pending.back();
      pending.pop_back();
      if (isReachable_[owner]) continue;
      isReachable_[owner] = true;
      for (auto edge = std::ranges::lower_bound(edges, std::pair(owner, 0U));
           edge != edges.end() && edge->first == owner; ++edge)
        pending.push_back(edge->second);
    }
  }

  void linkShares(std::span<const Address> shares) {
    constexpr std::size_t ahead = 12;
    // An atomic waits for the loads before it, so the counts of a batch are raised together.
    boost::container::small_vector<std::int32_t*, 256> counters;
    for (std::size_t index = 0; index < shares.size(); ++index) {
      if (index + 2 * ahead < shares.size()) __builtin_prefetch(hostBytes(shares[index + 2 * ahead]));
      if (index + ahead < shares.size())
        if (const std::uint32_t number = (load<UnlinkedShare>(hostBytes(shares[index + ahead])).word >> 2) - 1;
            number < objects_.size())
          __builtin_prefetch(&objects_[number], 1);
      if (std::int32_t* const counter = linkShare(shares[index])) counters.push_back(counter);
      if (counters.size() < 256 && index + 1 < shares.size()) continue;
      for (std::int32_t* counter : counters) std::atomic_ref(*counter).fetch_add(1, std::memory_order_relaxed);
      counters.clear();
    }
  }

  /// Returns the count to raise, if any.
  std::int32_t* linkShare(Address at) {
    const auto [type, word, owner] = load<UnlinkedShare>(hostBytes(at));
    store(hostBytes(at), SharedState());
    const auto mode = static_cast<Share>(word % 4);
    const bool isWeak = type->variety == Variety::Weak;
    require(
        word >> 2 <= objects_.size() && mode <= Share::Alias && (word >> 2 != 0 || (mode == Share::Alias && !isWeak)),
        badShare);
    if (word >> 2 == 0 || !isReachable(owner)) return nullptr;
    SharedObjectEntry& entry = objects_[(word >> 2) - 1];
    require(entry.type || (isWeak && mode == Share::Null), badShare);
    if (entry.type && entry.type->isSkipped) throw FormatError(entry.type->error);
    SharedState state{0, entry.controlBlock};
    if (mode == Share::Own) {
      const std::optional<std::uint64_t> offset =
          offsetOfOwnObject(*type, entry.kind, *entry.type, entry.isEmpty ? 0 : 1);
      if (!offset) throw FormatError(fmt::format("a '{}' leads to a '{}'", type->type->name, entry.type->stored->name));
      state.object = entry.object + *offset;
    }
    store(hostBytes(at), state);
    return isWeak ? &entry.counts.weak : &entry.counts.strong;
  }

  void linkPlaces(PartInput& part) {
    ByteReader places(part.stored.places);
    for (const auto& [type, at, count, owner] : part.pointers) {
      const Place place = Place::read(places);
      if (type->isSkipped || !isReachable(owner)) continue;
      if (place.kind == PlaceKind::End || place.kind == PlaceKind::Position) {
        require(!type->needsObject && (type->kind == Kind::Pointer || type->kind == Kind::Shared),
                "a reference leads to no object");
        ++part.irregularCount;
      }
      if (type->variety == Variety::NodeIterator || type->variety == Variety::DequeIterator)
        linkIterator(*type, at, place);
      else
        store(hostBytes(at), find(place, Wanted::by(*type, count), *type));
    }
    require(places.remaining() == 0, "it has more places than pointers");
  }

  [[nodiscard]] Address find(const Place& place, const Wanted& wanted, const Codec& pointer) const {
    const Elements& region = input_.region(place.region);
    const std::optional<Address> address = locate(region, place.offset, place.kind, wanted);
    // Only the end of an empty container is null.
    if (!address || (*address == 0 && place.kind != PlaceKind::End && place.kind != PlaceKind::Position))
      reject(pointer, region, place.offset);
    return *address;
  }

  void linkIterator(const Codec& type, Address at, const Place& place) const {
    const Elements& region = input_.region(place.region);
    const bool isEnd = place.kind == PlaceKind::End && type.nodes.container != Variety::HashTable;
    if (!iteratesOver(type, region)) reject(type, region);
    require(isEnd ? place.offset == region.count : place.kind == PlaceKind::Object && place.offset < region.count,
            "an iterator is outside its container");
    if (type.variety == Variety::NodeIterator)
      return store(hostBytes(at), isEnd ? headerOf(region) : region.nodes->addresses[place.offset]);
    store(hostBytes(at), stateAt<DequeState>(headerOf(region)).start.advancedBy(place.offset, region.type->size));
  }

  [[noreturn]] static void reject(const Codec& pointer, const Elements& region, std::uint64_t offset = 0) {
    if (!region.type->error.empty()) throw FormatError(region.type->error);
    std::string target = fmt::format("a '{}'", region.type->stored->name);
    for (const Codec* outer = region.type; outer && !outer->isSkipped && outer->kind != Kind::Opaque;) {
      offset %= std::max<std::uint64_t>(outer->stored->size, 1);
      const auto member = std::ranges::find_if(
          outer->members, [&](const CodecMember& one) { return offset - one.stored->offset < one.type->stored->size; });
      if (outer->kind != Kind::Record || member == outer->members.end()) {
        outer = outer->kind == Kind::Array ? outer->element : nullptr;
        continue;
      }
      if (outer->stored->family.empty())
        target = fmt::format("member '{}' of '{}'", member->stored->name, outer->stored->name);
      offset -= member->stored->offset;
      outer = member->type;
    }
    throw FormatError(fmt::format(
        "a '{}' leads to {}, which {}", pointer.stored->name, target,
        region.type->isSkipped
            ? "belonged to a member that has been removed"
            : "has been removed or changed, or has moved away from something else that the pointer may mean"));
  }

  GraphUnderConstruction& graph_;
  ImageInput& input_;
  std::span<SharedObjectEntry> objects_;
  std::vector<bool> isReachable_;  ///< By owner. Empty if all are taken to be.
};

}  // namespace

LinkedRoot linkPointers(GraphUnderConstruction& graph) { return Linker(graph).link(); }

}  // namespace rhizome::runtime::image
