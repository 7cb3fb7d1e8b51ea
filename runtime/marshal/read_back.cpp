// Works out what a launch has done to the objects of its snapshot.
#include "runtime/marshal/result_view.hpp"

#include <atomic>

#include "format/memory_resources.hpp"
#include "runtime/support/parallel.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime {
namespace {

/// Whether two copies of some objects agree in their pointers and selectors.
bool haveSameShape(const Plan& plan, AddressRange objects, const std::byte* first, const std::byte* second) {
  if (std::memcmp(first + objects.start, second + objects.start, objects.size()) == 0) return true;
  bool isSame = true;
  for (Address object = objects.start; isSame && object < objects.end; object += plan.size)
    forEachShapePart(plan, object, [&](AddressRange part) {
      isSame = isSame && std::memcmp(first + part.start, second + part.start, part.size()) == 0;
    });
  return isSame;
}

class ReadBack {
 public:
  ReadBack(Snapshot& snapshot, ResultView& results, Reader& reader)
      : snapshot_(snapshot),
        layout_(snapshot.layout()),
        placement_(snapshot.placement()),
        results_(results),
        reader_(reader) {}

  void run(bool isShared) {
    const bool isReshaped = !hasKeptItsShape();
    if (isReshaped && !snapshot_.packedRows().empty()) throw PackingRefused{.isOfAnyRows = true};
    const bool searchesBytes = snapshot_.plans().program()->storageUse.writes();
    if (isReshaped || searchesBytes) results_.complete();
    Regions reached;
    if (isReshaped) reached = traverse(snapshot_.plans(), results_, survivors(), Follow::KnownArrays).regions;
    if (searchesBytes) refuseDeviceObjectsInBytes(snapshot_, results_, reached);
    if (isReshaped) {
      noteGrowth(reached);
      reader_.relocate(reached, std::bind_front(&ReadBack::rankOf, this));
      noteCountChanges();
    }
    listCopies(isReshaped ? snapshot_.stagedWithHostPointers(isShared) : snapshot_.staged());
    reader_.changesShape = isReshaped || !reader_.allocations.freed.empty();
  }

 private:
  /// The traversal met the nodes of a container in order.
  [[nodiscard]] std::uint64_t rankOf(Address node) const {
    const std::uint32_t segment = placement_.find(node);
    return segment == format::none ? 0 : layout_.segments()[segment].owner + 1;
  }

  /// Most kernels change only numbers. Then the bytes that changed mean the same on the host, and nothing is traversed.
  [[nodiscard]] bool hasKeptItsShape() const {
    std::atomic<bool> isSame = true;
    forEachWrittenSpare([&](const SpareElements&, std::uint64_t) { isSame = false; });
    for (std::size_t index = 0; isSame && index < layout_.regions().size(); ++index) {
      const Plan& plan = *layout_.regions()[index].plan;
      if (plan.isFlat() || layout_.regions()[index].isPacked || !results_.cameBackStaged(layout_.segmentOf(index)))
        continue;
      constexpr std::uint64_t objectsPerTask = 8192;
      inParallelRuns(layout_.regions()[index].count, objectsPerTask, [&](std::uint64_t first, std::uint64_t end) {
        const AddressRange objects{first * plan.size, end * plan.size};
        if (!haveSameShape(plan, objects.movedBy(snapshot_.deviceAddressOf(index)), snapshot_.staged(),
                           results_.cache().at(0)))
          isSame = false;
      });
    }
    return isSame && std::ranges::all_of(snapshot_.packedRows(), std::bind_front(&ReadBack::haveKeptTheirShape, this));
  }

  [[nodiscard]] bool haveKeptTheirShape(const PackedRows& rows) const {
    std::atomic<bool> isSame = true;
    const AddressRange holder = rows.holderOnDevice();
    if (results_.cameBackStaged(layout_.find(rows.holder().address))) {
      inParallelRuns(holder.size(), bytesPerTask, [&](std::uint64_t first, std::uint64_t end) {
        const AddressRange part = AddressRange{first, end}.movedBy(holder.start);
        if (!rows.haveSameShape(part, snapshot_.staged() + part.start, results_.cache().at(part.start))) isSame = false;
      });
    }
    const bool mayBeReshaped =
        (rows.facts().hasSelectors && snapshot_.mayChange(rows)) ||
        (rows.facts().hasWords && snapshot_.accesses().writes.mayChangePointers(snapshot_.segmentOf(rows)));
    return isSame && (!mayBeReshaped ||
                      rows.hasShapeOnDevice(rows.onDevice(), snapshot_.stagedRowsOf(rows), results_.cache().source()));
  }

  /// Calls `visit` with each run of spare elements that the kernel has written to, and its shift.
  template <class Visit>
  void forEachWrittenSpare(Visit visit) const {
    for (const SpareElements& spare : snapshot_.spareElements()) {
      const std::uint32_t segment = layout_.find(spare.address);
      if (!results_.cameBackStaged(segment) || results_.isFreed(segment)) continue;
      const Address address = spare.address + placement_.shiftOf(segment);
      const std::uint64_t size = spare.count * snapshot_.plans().of(spare.type).size;
      if (std::memcmp(snapshot_.staged() + address, results_.cache().at(address), size) != 0)
        visit(spare, placement_.shiftOf(segment));
    }
  }

  /// The roots of the final state. Whatever was not freed may have a pointer to it outside the graph, so it lives on
  /// even if the kernel dropped its own. Only a container's blocks depend on their container.
  [[nodiscard]] std::vector<Region> survivors() const {
    const std::span<const Region> regions = layout_.regions();
    std::vector<Region> roots;
    const auto addRoot = [&](std::size_t index) {
      Region& root = roots.emplace_back(regions[index]);
      // A borrowed root is visited last, so what the graph still reaches is met first, by a path that names it.
      if (root.parent != format::none && !root.isBorrowed()) root.ownership = Ownership::Pointee;
      root.address = snapshot_.deviceAddressOf(index);
      root.parent = format::none;
      root.isIndexed = false;
    };
    bool hasBorrowed = false;
    for (std::size_t index = 0; index < regions.size(); ++index) {
      const Region& region = regions[index];
      const bool isOwned = region.ownership == Ownership::Owned || region.ownership == Ownership::Shared ||
                           (region.ownership == Ownership::Inline && region.form == format::BlockHeader::Form::Array);
      if (region.parent == format::none || isOwned) addRoot(index);
      hasBorrowed = hasBorrowed || (region.isBorrowed() && !region.plan->isFlat());
    }
    forEachWrittenSpare([&](const SpareElements& spare, std::uint64_t shift) {
      std::ranges::copy(results_.filledElements(spare, shift, snapshot_.staged() + spare.address + shift),
                        std::back_inserter(roots));
    });
    if (!hasBorrowed) return roots;

    AddressSet ownedWords;
    for (const Region& region : regions)
      if (!region.isBorrowed())
        forEachWordOffset(region, [&](std::uint64_t offset) { ownedWords.insert(region.address + offset, 0); });
    for (std::size_t index = 0; index < regions.size(); ++index) {
      const Region& region = regions[index];
      if (!region.isBorrowed() || region.plan->isFlat()) continue;
      // Whether a part of another object is still there is for its owner to say.
      bool isOwned = !region.plan->words.empty();
      forEachWordOffset(
          region, [&](std::uint64_t offset) { isOwned = isOwned && ownedWords.contains(region.address + offset, 0); });
      if (!isOwned) addRoot(index);
    }
    return roots;
  }

  /// A container may have grown into its spare capacity.
  void noteGrowth(std::span<const Region> regions) {
    for (const Segment& segment : layout_.segments()) used_.push_back(segment.used);
    for (const Region& region : regions)
      if (const std::uint32_t segment = placement_.find(region.address); segment != format::none)
        used_[segment] = std::max(used_[segment], region.end() - placement_.addressOf(segment));
  }

  /// The counts in the results are set back, so that they are not copied as bytes too.
  void noteCountChanges() {
    for (std::size_t index = 0; index < layout_.regions().size(); ++index) {
      const Region& region = layout_.regions()[index];
      if (region.ownership != Ownership::Shared || results_.isFreed(layout_.segmentOf(index))) continue;
      const Address counts = snapshot_.deviceAddressOf(index) + countsOffset;
      const auto before = load<Counts>(snapshot_.staged() + counts);
      const auto after = load<Counts>(results_.cache().at(counts));
      if (after == before) continue;
      reader_.counts.push_back({region.address, after - before, after});
      store(results_.cache().at(counts), before);
    }
  }

  [[nodiscard]] BlockForm formOfFreedSegment(std::uint32_t segment) const {
    const Region& owner = layout_.regions()[layout_.segments()[segment].owner];
    const BlockForm form = formOfFreed(results_.headerOf(segment), owner.blockForm());
    if (form.source == format::resourceForm)
      Paths(snapshot_.plans(), Memory(), layout_.regions()).refuseHolder(owner, CopyError(freedThroughResource));
    return form;
  }

  /// New blocks come first, so that no pointer on the host ever leads to one that is not filled in.
  void listCopies(const std::byte* before) {
    for (const KernelBlock& block : results_.kernelBlocks())
      if (block.host != 0) reader_.copies.push_back({AddressRange::of(block.address, block.size), block.host});
    for (std::uint32_t index = 0; index < layout_.segments().size(); ++index) {
      const Segment& segment = layout_.segments()[index];
      const Address address = placement_.addressOf(index);
      const std::uint64_t used = used_.empty() ? segment.used : used_[index];
      if (results_.isFreed(index)) {
        reader_.allocations.freed.push_back({{segment.address, formOfFreedSegment(index)}, segment.size});
      } else if (results_.cameBackStaged(index)) {
        reader_.copies.push_back({AddressRange::of(address, segment.used), segment.address, before + address});
        if (used > segment.used)
          reader_.copies.push_back({{address + segment.used, address + used}, segment.address + segment.used});
      } else if (Placement::isDirect(segment) && !segment.isConst && snapshot_.accesses().writes.mayChange(index) &&
                 used > 0) {
        reader_.direct.push_back({address, {hostBytes(segment.address), used}});
      }
    }
    for (const PackedRows& rows : snapshot_.packedRows())
      if (snapshot_.mayChange(rows))
        reader_.streams.push_back(rows.download(rows.onDevice(), snapshot_.stagedRowsOf(rows)));
  }

  Snapshot& snapshot_;
  const Layout& layout_;
  const Placement& placement_;
  ResultView& results_;
  Reader& reader_;
  std::vector<std::uint64_t> used_;  ///< For each segment, if the graph's shape changed.
};

}  // namespace

void readBack(Snapshot& snapshot, ResultView& results, Reader& reader, bool isShared) {
  ReadBack(snapshot, results, reader).run(isShared);
}

}  // namespace rhizome::runtime
