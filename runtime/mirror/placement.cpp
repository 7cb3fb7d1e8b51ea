// Gives each segment of a graph its resident. Where a segment overlaps others, they move together into a larger one.
#include "runtime/mirror/upload.hpp"

#include "runtime/marshal/placement.hpp"
#include "runtime/mirror/eviction.hpp"
#include "runtime/mirror/headers.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime::mirror {
namespace {

/// Segments and residents that overlap, and the one resident that they must become.
struct Cluster {
  std::size_t firstSegment = 0;
  std::size_t endSegment = 0;
  std::vector<Resident*> residents;
  Resident whole;
  bool hadBaseline = false;
};

/// Of overlapping residents, the one of the highest rank says what they become: a fixed address first, then an owner.
int rankOf(Ownership ownership) {
  return ownership == Ownership::Constant ? 3 : ownership == Ownership::Variable ? 2 : isBlock(ownership) ? 1 : 0;
}

void absorb(Resident& whole, const Resident& part) {
  const AddressRange host{std::min(whole.host, part.host), std::max(whole.onHost().end, part.onHost().end)};
  const std::uint8_t alignmentBits = std::max(whole.alignmentBits, part.alignmentBits);
  const bool isPlain = whole.isPlain && part.isPlain;
  const bool isWhole = whole.isWhole || part.isWhole;
  std::vector<SpareElements> spareElements = std::move(whole.spareElements);
  std::ranges::copy(part.spareElements, std::back_inserter(spareElements));
  std::ranges::sort(spareElements);
  if (std::pair(rankOf(part.ownership), part.size) > std::pair(rankOf(whole.ownership), whole.size)) whole = part;
  whole.device += host.start - whole.host;
  whole.host = host.start;
  whole.size = host.size();
  whole.alignmentBits = alignmentBits;
  whole.isPlain = isPlain;
  whole.isWhole = isWhole;
  whole.spareElements = std::move(spareElements);
}

Resident residentFor(const MirrorState& state, const Layout& layout, const Segment& segment) {
  const Region& owner = layout.regions()[segment.owner];
  Resident resident{{segment.address, 0, segment.size},
                    {},
                    owner.blockForm(),
                    segment.ownership,
                    segment.alignmentBits,
                    segment.isPlain,
                    isWholeAllocation(segment)};
  if (segment.isStatic())
    resident.device = state.view.module().catalog().statics[owner.from].address - (owner.address - segment.address);
  return resident;
}

Cluster clusterAt(MirrorState& state, const Layout& layout, std::size_t first) {
  const std::span<const Segment> segments = layout.segments();
  Cluster cluster{first, first, {}, residentFor(state, layout, segments[first])};
  for (std::size_t& next = cluster.endSegment; next < segments.size(); ++next) {
    const Segment& segment = segments[next];
    if (next != first && segment.address >= cluster.whole.onHost().end) break;
    if (next != first) absorb(cluster.whole, residentFor(state, layout, segment));
    for (Resident* resident : state.residents.overlapping(AddressRange::of(segment.address, segment.size))) {
      if (!cluster.residents.empty() && cluster.residents.back() == resident) continue;
      cluster.residents.push_back(resident);
      cluster.hadBaseline = cluster.hadBaseline || resident->baseline;
      absorb(cluster.whole, *resident);
    }
  }
  return cluster;
}

bool canStay(const Cluster& cluster) {
  if (cluster.residents.size() != 1) return false;
  const Resident& held = *cluster.residents[0];
  const bool isAligned = held.shift() % (std::uint64_t{1} << cluster.whole.alignmentBits) == 0;
  return held.size == cluster.whole.size && (held.isStatic() || (isAligned && !cluster.whole.isStatic()));
}

/// The host may go on using an allocation that a kernel only borrows: it may write other parts of it, and free it.
void noteSharedAllocation(ResidencyMap& residents, const Cluster& cluster, const Layout& layout, Resident& home) {
  if (home.isBlock() || home.isStatic()) return residents.reindex(home);
  for (const Segment& segment :
       layout.segments().subspan(cluster.firstSegment, cluster.endSegment - cluster.firstSegment)) {
    if ((segment.isDiffed || cluster.hadBaseline) && !home.baseline) {
      home.baseline = std::make_unique_for_overwrite<std::byte[]>(home.size);
      std::memcpy(home.baseline.get(), hostBytes(home.host), home.size);
    }
    const Region& owner = layout.regions()[segment.owner];
    const bool isSlice = owner.ownership == Ownership::View && !owner.isIncludedByPointer && owner.plan->isPlain();
    watchForFree(residents, home, isSlice && owner.address == home.host ? &owner : nullptr);
  }
  residents.reindex(home);
}

void moveIn(MirrorState& state, const Cluster& cluster, std::span<const AddressRange> carried, PlacedGraph& graph) {
  Resident& home = state.residents.add(cluster.whole);
  home.baseline = home.sample = nullptr;
  noteSharedAllocation(state.residents, cluster, graph.layout, home);
  if (!home.isStatic()) {
    // Small neighbours then travel as one piece, and later count as one.
    if (carried.empty() && home.size < largeBytes) std::ignore = state.buffer.edit(home.allocation);
    state.buffer.write(home.device - sizeof(format::BlockHeader), headerOfHostBlock(home.size));
  }
  AddressRanges held;
  for (const AddressRange& part : carried) held.add(part);
  for (const AddressRange& gap : held.gaps(home.onDevice())) state.residents.leaveToHost(gap);
  for (std::size_t index = cluster.firstSegment; index < cluster.endSegment; ++index) {
    graph.homes[index] = &home;
    graph.isNew[index] = carried.empty();
  }
}

/// A resident has one owner, so a container's block cannot lie inside another.
void refuseEmbeddedBlocks(const MirrorState& state, const Layout& layout) {
  for (std::size_t index = 0; index < layout.regions().size(); ++index)
    if (const Region& block = layout.regions()[index];
        block.resource != 0 && !isBlock(layout.segments()[layout.segmentOf(index)].ownership))
      Paths(state.plans(), Memory(), layout.regions()).refuseHolder(block, CopyError(bufferIsHeld));
}

/// Memory that was sent as plain data turns out to have pointers in it.
void retype(MirrorState& state, const PlacedGraph& graph) {
  ResidencyMap& residents = state.residents;
  for (std::size_t index = 0; !residents.untyped.empty() && index < graph.layout.regions().size(); ++index) {
    const Region& region = graph.layout.regions()[index];
    const Resident* const home = graph.homes[graph.layout.segmentOf(index)];
    forEachWordOffset(region, [&](std::uint64_t offset) {
      const Address word = region.address + offset + home->shift();
      if (residents.untyped.contains(word)) residents.unsent.add(AddressRange::of(word, sizeof(Address)));
    });
  }
}

}  // namespace

void place(MirrorState& state, PlacedGraph& graph) {
  const std::span<const Segment> segments = graph.layout.segments();
  refuseEmbeddedBlocks(state, graph.layout);
  // All that the graph leads into is unpacked first, so that it has its last place before any pointer to it is sent.
  if (!state.residents.packed().empty()) {
    for (const Segment& segment : segments)
      if (!isBlock(segment.ownership)) std::ignore = state.residents.targetOf(segment.address);
    graph.layout.forEachPointer([&](const Pointer& pointer) {
      if (pointer.kind == Word::Kind::Object && pointer.target == format::none)
        std::ignore = state.residents.targetOf(pointer.value);
    });
  }
  addHeadersToResidents(state);
  graph.homes.resize(segments.size());
  graph.isNew.resize(segments.size());
  std::vector<std::pair<Cluster, std::vector<AddressRange>>> newcomers;
  std::vector<Move> moves;
  for (std::size_t next = 0; next < segments.size();) {
    Cluster cluster = clusterAt(state, graph.layout, next);
    next = cluster.endSegment;
    if (cluster.whole.size == 0) continue;
    for (const Resident* resident : cluster.residents)
      if (resident->isPlain && !cluster.whole.isPlain) state.residents.untyped.add(resident->onDevice());
    if (canStay(cluster)) {
      cluster.residents[0]->isPlain = cluster.whole.isPlain;
      cluster.residents[0]->isWhole = cluster.whole.isWhole;
      noteSharedAllocation(state.residents, cluster, graph.layout, *cluster.residents[0]);
      std::fill(&graph.homes[cluster.firstSegment], &graph.homes[next - 1] + 1, cluster.residents[0]);
      continue;
    }
    allocateWithHeader(state.buffer, cluster.whole);
    std::vector<AddressRange> carried;
    for (Resident* resident : cluster.residents) {
      // The linker may have made one constant the tail of another. On the device each keeps its own place.
      if (resident->ownership == Ownership::Constant) {
        state.residents.setStatus(*resident, Resident::Status::Parameters);
        continue;
      }
      moves.push_back({resident, cluster.whole.shift() - resident->shift()});
      carried.push_back(resident->onDevice().movedBy(moves.back().distance));
    }
    newcomers.emplace_back(std::move(cluster), std::move(carried));
  }
  state.buffer.reserve();
  relocate(state, moves);
  for (const auto& [cluster, carried] : newcomers) moveIn(state, cluster, carried, graph);
  retype(state, graph);
}

}  // namespace rhizome::runtime::mirror
