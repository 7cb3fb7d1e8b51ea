#include "runtime/mirror/placing.hpp"

#include "runtime/graph/guards.hpp"
#include "runtime/graph/heap_blocks.hpp"
#include "runtime/mirror/departures.hpp"

namespace rhizome::mirror {
namespace {

using graph::Segment;

/// Segments and residents that overlap.
struct Cluster {
  std::size_t firstSegment = 0;
  std::size_t endSegment = 0;
  std::vector<Resident*> residents;
  Resident whole;
  bool hadBaseline = false;
};

/// Whose address is fixed, then who owns the memory.
int rankOf(graph::Hold hold) {
  const Resident probe{.room = {}, .counted = {}, .form = {}, .hold = hold};
  return hold == graph::Hold::Constant ? 3 : probe.isStatic() ? 2 : probe.isBlock() ? 1 : 0;
}

void absorb(Resident& whole, const Resident& part) {
  const Interval host{std::min(whole.host, part.host), std::max(whole.onHost().end, part.onHost().end)};
  const std::uint8_t alignmentBits = std::max(whole.alignmentBits, part.alignmentBits);
  const bool isPlain = whole.isPlain && part.isPlain;
  const bool isWhole = whole.isWhole || part.isWhole;
  std::vector<graph::Vacancy> vacancies = std::move(whole.vacancies);
  std::ranges::copy(part.vacancies, std::back_inserter(vacancies));
  std::ranges::sort(vacancies);
  if (std::pair(rankOf(part.hold), part.size) > std::pair(rankOf(whole.hold), whole.size)) whole = part;
  whole.device += host.start - whole.host;
  whole.host = host.start;
  whole.size = host.size();
  whole.alignmentBits = alignmentBits;
  whole.isPlain = isPlain;
  whole.isWhole = isWhole;
  whole.vacancies = std::move(vacancies);
}

Resident residentFor(const Store& store, const graph::Layout& layout, const Segment& segment) {
  const graph::Region& owner = layout.regions()[segment.owner];
  Resident resident{.host = segment.address,
                    .size = segment.size,
                    .room = {},
                    .counted = {},
                    .form = owner.blockForm(),
                    .hold = segment.hold,
                    .alignmentBits = segment.alignmentBits,
                    .isPlain = segment.isPlain,
                    .isWhole = graph::isWholeAllocation(segment)};
  if (segment.isStatic())
    resident.device = store.view.module().catalog().statics[owner.from].address - (owner.address - segment.address);
  return resident;
}

Cluster clusterAt(const Store& store, const graph::Layout& layout, std::size_t first) {
  const std::span<const Segment> segments = layout.segments();
  Cluster cluster{first, first, {}, residentFor(store, layout, segments[first])};
  for (std::size_t& next = cluster.endSegment; next < segments.size(); ++next) {
    const Segment& segment = segments[next];
    if (next != first && segment.address >= cluster.whole.onHost().end) break;
    absorb(cluster.whole, residentFor(store, layout, segment));
    for (Resident* resident : store.ledger.overlapping(Interval::of(segment.address, segment.size))) {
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

/// Any resident may be a block that a kernel frees, so each has room for a header.
void findRoom(Replica& replica, Resident& resident) {
  resident.isInArena = false;
  resident.room = resident.onDevice();
  if (resident.isStatic()) return;
  const std::uint64_t own = std::uint64_t{1} << resident.alignmentBits;
  // Devices read fastest from the start of a cache line.
  const std::uint64_t alignment = std::max<std::uint64_t>(own, resident.size >= 4096 ? 256 : format::granule);
  const std::uint64_t skew = resident.host % own;
  resident.room = replica.claim(alignment + graph::alignUp(skew + resident.size, format::granule));
  resident.device = graph::alignUp(resident.room.start + sizeof(format::BlockHeader), alignment) + skew;
}

/// The host may go on using an allocation that a kernel only borrows: it may write other parts of it, and free it.
void noteSharedAllocation(Ledger& ledger, const Cluster& cluster, const graph::Layout& layout, Resident& home) {
  if (home.isBlock() || home.isStatic()) return ledger.reindex(home);
  for (const Segment& segment :
       layout.segments().subspan(cluster.firstSegment, cluster.endSegment - cluster.firstSegment)) {
    if ((segment.isDiffed || cluster.hadBaseline) && !home.baseline) {
      home.baseline = std::make_unique_for_overwrite<std::byte[]>(home.size);
      std::memcpy(home.baseline.get(), graph::hostBytes(home.host), home.size);
    }
    const std::optional<graph::HeapBlock> block = graph::heapBlockAt(segment.address);
    if (layout.regions()[segment.owner].isAwakened && block && !home.isFreedOnHost)
      home.isFreedOnHost = graph::watchHeapBlock(block->start);
  }
  ledger.reindex(home);
}

void moveIn(Store& store, const Cluster& cluster, std::span<const Interval> carried, Arrival& arrival) {
  Resident& home = store.ledger.add(cluster.whole);
  home.baseline = nullptr;
  noteSharedAllocation(store.ledger, cluster, arrival.layout, home);
  if (!home.isStatic()) {
    // Small neighbours then travel as one piece, and later count as one.
    if (carried.empty() && home.size < largeBytes) std::ignore = store.replica.edit(home.room);
    store.replica.write(home.device - sizeof(format::BlockHeader),
                        format::BlockHeader{home.size, 0, 0, {}, format::BlockHeader::State::FromHost});
  }
  Intervals held;
  for (const Interval& part : carried) held.add(part);
  for (const Interval& gap : held.gaps(home.onDevice())) {
    store.ledger.unsent.add(gap);
    store.ledger.alone.add(gap);
  }
  for (std::size_t index = cluster.firstSegment; index < cluster.endSegment; ++index) {
    arrival.homes[index] = &home;
    arrival.isNew[index] = carried.empty();
  }
}

/// Memory that was sent as plain data turns out to have pointers in it.
void retype(Store& store, const Arrival& arrival) {
  Ledger& ledger = store.ledger;
  for (std::size_t index = 0; !ledger.untyped.empty() && index < arrival.layout.regions().size(); ++index) {
    const graph::Region& region = arrival.layout.regions()[index];
    const Resident* const home = arrival.homes[arrival.layout.segmentOf(index)];
    graph::forEachWordOffset(region, [&](std::uint64_t offset) {
      const Address word = region.address + offset + home->shift();
      if (ledger.untyped.contains(word)) ledger.unsent.add(Interval::of(word, sizeof(Address)));
    });
  }
}

}  // namespace

void place(Store& store, Arrival& arrival) {
  const std::span<const Segment> segments = arrival.layout.segments();
  arrival.homes.resize(segments.size());
  arrival.isNew.resize(segments.size());
  std::vector<std::pair<Cluster, std::vector<Interval>>> newcomers;
  std::vector<Move> moves;
  for (std::size_t next = 0; next < segments.size();) {
    Cluster cluster = clusterAt(store, arrival.layout, next);
    next = cluster.endSegment;
    if (cluster.whole.size == 0) continue;
    for (const Resident* resident : cluster.residents)
      if (resident->isPlain && !cluster.whole.isPlain) store.ledger.untyped.add(resident->onDevice());
    if (canStay(cluster)) {
      cluster.residents[0]->isPlain = cluster.whole.isPlain;
      cluster.residents[0]->isWhole = cluster.whole.isWhole;
      noteSharedAllocation(store.ledger, cluster, arrival.layout, *cluster.residents[0]);
      std::fill(&arrival.homes[cluster.firstSegment], &arrival.homes[next - 1] + 1, cluster.residents[0]);
      continue;
    }
    findRoom(store.replica, cluster.whole);
    std::vector<Interval> carried;
    for (Resident* resident : cluster.residents) {
      // The linker may have made one constant the tail of another. On the device each keeps its own place.
      if (resident->hold == graph::Hold::Constant) {
        store.ledger.setStanding(*resident, Resident::Standing::Parameters);
        continue;
      }
      moves.push_back({resident, cluster.whole.shift() - resident->shift()});
      carried.push_back(resident->onDevice().movedBy(moves.back().distance));
    }
    newcomers.emplace_back(std::move(cluster), std::move(carried));
  }
  store.replica.reserve(store.replica.top());
  relocate(store, moves);
  for (const auto& [cluster, carried] : newcomers) moveIn(store, cluster, carried, arrival);
  retype(store, arrival);
}

}  // namespace rhizome::mirror
