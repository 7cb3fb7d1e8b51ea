#include "runtime/graph/read_back.hpp"

#include <atomic>

#include "runtime/graph/byte_storage.hpp"
#include "runtime/graph/claim.hpp"
#include "runtime/graph/control_block.hpp"
#include "runtime/graph/parallel.hpp"
#include "runtime/graph/path.hpp"
#include "runtime/graph/survey.hpp"

namespace rhizome::graph {
namespace {

/// Calls `visit` with each vacancy that the kernel has written to, and its address on the device.
template <class Visit>
void forEachWrittenVacancy(const Staging& staging, const Results& results, Visit visit) {
  for (const Vacancy& vacancy : staging.vacancies()) {
    const std::uint32_t segment = staging.layout().find(vacancy.address);
    if (!results.cameBackStaged(segment) || results.isFreed(segment)) continue;
    const Address address = staging.placement().toDevice(segment, vacancy.address);
    const std::uint64_t size = vacancy.count * staging.plans().of(vacancy.type).size;
    if (std::memcmp(staging.bytes() + address, results.staged(address), size) != 0) visit(vacancy, address);
  }
}

}  // namespace

ReadBack::ReadBack(Staging& staging, Results& results, const Outcome& outcome)
    : staging_(staging), layout_(staging.layout()), placement_(staging.placement()), results_(results) {
  for (std::uint32_t index = 0; index < layout_.segments().size(); ++index)
    if (results_.isFreed(index))
      turnover_.freed.push_back(
          {{layout_.segments()[index].address, formOf(results_.headerOf(index))}, layout_.segments()[index].size});

  if (staging.tables().empty() && !hasKeptItsShape(staging, results)) {
    results_.addUnchanged();
    results_.fetchArena(outcome);
    const Regions regions = survey(staging_.plans(), results_, survivors(), Follow::Results).regions;
    refuseDeviceObjectsInBytes(staging, results, outcome, regions);
    noteGrowth(regions);
    noteCountChanges();
    allocateMadeBlocks();
    translatePointers(regions);
  } else {
    refuseDeviceObjectsInBytes(staging, results, outcome, {});
  }
  for (const std::uint32_t index : placement_.direct()) {
    const Segment& segment = layout_.segments()[index];
    if (!segment.isConst && results_.mayHaveChanged(index) && usedBytes(index) > 0 && !results_.isFreed(index))
      direct_.push_back({placement_.addressOf(index), {hostBytes(segment.address), usedBytes(index)}});
  }
}

void ReadBack::fillMadeBlocks() noexcept {
  for (const MadeBlock& block : results_.arena().blocks())
    if (block.host != 0) std::memcpy(hostBytes(block.host), results_.arena().at(block.address), block.size);
}

Turnover ReadBack::commit() noexcept {
  const ShapeLock lock(hasReshaped() || !turnover_.freed.empty());
  if (hasReshaped()) staging_.restorePointers();
  fillMadeBlocks();
  made_.release();
  for (const std::uint32_t index : placement_.order()) {
    const Segment& segment = layout_.segments()[index];
    if (!results_.cameBackStaged(index) || results_.isFreed(index)) continue;
    const Address address = placement_.addressOf(index);
    std::byte* const host = hostBytes(segment.address);
    writeChanges(host, staging_.bytes() + address, results_.staged(address), segment.used);
    if (usedBytes(index) > segment.used)
      std::memcpy(host + segment.used, results_.staged(address + segment.used), usedBytes(index) - segment.used);
  }
  for (const auto& [count, change, isLast] : countChanges_)
    std::atomic_ref(*reinterpret_cast<std::int32_t*>(hostBytes(count))) += change;
  for (const auto& [block, size] : turnover_.freed) freeBlock(block.address, block.form);
  return std::move(turnover_);
}

void ReadBack::handOver(Changes& changes, const Outcome& outcome,
                        const std::function<void(const Stretch&, Address)>& addDirect) {
  const std::byte* const before = hasReshaped() ? staging_.restoredCopy() : staging_.bytes();
  for (const std::uint32_t index : placement_.order()) {
    const Segment& segment = layout_.segments()[index];
    const Address address = placement_.addressOf(index);
    const bool isDirect = Placement::isDirect(segment) && !segment.isConst && results_.mayHaveChanged(index);
    if (!(isDirect || results_.cameBackStaged(index)) || results_.isFreed(index)) continue;
    if (isDirect)
      addDirect({address, segment.used}, segment.address);
    else
      changes.addFlips(segment.address, before + address, results_.staged(address), segment.used);
    if (usedBytes(index) == segment.used) continue;
    const std::span<std::byte> fresh = changes.allocate(usedBytes(index) - segment.used);
    if (isDirect)
      outcome.read(std::array{Download{address + segment.used, fresh}});
    else
      std::memcpy(fresh.data(), results_.staged(address + segment.used), fresh.size());
    changes.fresh.push_back({segment.address + segment.used, fresh});
  }
  fillMadeBlocks();
  changes.hasReshaped = hasReshaped() || !turnover_.freed.empty();
  changes.made.swap(made_);
  changes.counts = std::move(countChanges_);
  changes.freed = std::move(turnover_.freed);
}

/// Most kernels change only numbers. Then the bytes that changed mean the same on the host, and nothing is walked.
bool ReadBack::hasKeptItsShape(const Staging& staging, const Results& results) {
  const Layout& layout = staging.layout();
  std::atomic<bool> isSame = true;
  forEachWrittenVacancy(staging, results, [&](const Vacancy&, Address) { isSame = false; });
  for (std::size_t index = 0; isSame && index < layout.regions().size(); ++index) {
    const Region& region = layout.regions()[index];
    if (region.plan->isFlat() || !results.cameBackStaged(layout.segmentOf(index))) continue;
    constexpr std::uint64_t objectsPerTask = 8192;
    inParallelRuns(region.count, objectsPerTask, [&](std::uint64_t first, std::uint64_t end) {
      const Address address = staging.deviceAddressOf(index) + first * region.plan->size;
      if (!haveSameShape({.plan = region.plan, .count = end - first}, staging.bytes() + address,
                         results.staged(address)))
        isSame = false;
    });
  }
  return isSame;
}

/// The roots of the final state. Whatever was not freed may have a pointer to it outside the graph, so it lives on even
/// if the kernel dropped its own. Only a container's blocks depend on their container.
std::vector<Region> ReadBack::survivors() const {
  const std::span<const Region> regions = layout_.regions();
  AddressSet ownedWords;
  std::vector<Region> roots;
  const auto addRoot = [&](std::size_t index) {
    roots.push_back(regions[index]);
    roots.back().address = staging_.deviceAddressOf(index);
    roots.back().parent = format::none;
    roots.back().isIndexed = false;
    // So that what the graph still reaches is met first, by a path that names it.
    if (regions[index].parent != format::none && !regions[index].isBorrowed()) roots.back().hold = Hold::Pointee;
  };
  bool hasBorrowed = false;
  for (std::size_t index = 0; index < regions.size(); ++index) {
    const Region& region = regions[index];
    const bool isOwned = region.hold == Hold::Owned || region.hold == Hold::Shared ||
                         (region.hold == Hold::Inline && region.form == format::BlockHeader::Form::Array);
    if (region.parent == format::none || isOwned) addRoot(index);
    hasBorrowed = hasBorrowed || (region.isBorrowed() && !region.plan->isFlat());
  }
  forEachWrittenVacancy(staging_, results_, [&](const Vacancy& vacancy, Address address) {
    std::ranges::copy(filledElements(staging_.plans(), vacancy, results_, address, staging_.bytes() + address),
                      std::back_inserter(roots));
  });
  if (!hasBorrowed) return roots;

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

void ReadBack::noteGrowth(std::span<const Region> regions) {
  for (const Segment& segment : layout_.segments()) used_.push_back(segment.used);
  for (const Region& region : regions) {
    const std::uint32_t segment = placement_.find(region.address);
    if (segment != format::none)
      used_[segment] = std::max(used_[segment], region.end() - placement_.addressOf(segment));
  }
}

/// Other threads may be copying their own pointers to a shared object, so a count is adjusted, not overwritten.
void ReadBack::noteCountChanges() {
  for (std::size_t index = 0; index < layout_.regions().size(); ++index) {
    const Region& region = layout_.regions()[index];
    if (region.hold != Hold::Shared || results_.isFreed(layout_.segmentOf(index))) continue;
    for (const std::uint64_t offset :
         {countsOffset + offsetof(Counts, strong), countsOffset + offsetof(Counts, weak)}) {
      const Address count = staging_.deviceAddressOf(index) + offset;
      const auto before = load<std::int32_t>(staging_.bytes() + count);
      const auto after = load<std::int32_t>(results_.staged(count));
      if (after != before) countChanges_.push_back({region.address + offset, after - before, after == 0});
      store(results_.staged(count), before);
    }
  }
}

void ReadBack::allocateMadeBlocks() {
  for (MadeBlock& block : results_.arena().blocks()) {
    if (block.use == MadeBlock::Use::Unreached) continue;
    block.host = made_.allocate(block.size, block.form);
    if (block.use == MadeBlock::Use::Borrowed || block.use == MadeBlock::Use::Whole)
      turnover_.unowned.push_back({{block.host, block.form}, block.size});
  }
}

/// Regions overlap, and words depend on their anchors, so all are read before any is written.
void ReadBack::translatePointers(std::span<const Region> regions) {
  std::vector<std::pair<std::byte*, Address>> words;
  for (std::uint32_t index = 0; index < regions.size(); ++index) {
    const Region& region = regions[index];
    if (region.plan->words.empty() || region.count == 0) continue;
    try {
      std::byte* const bytes = results_.bytesAt(region.address, region.size());
      forEachWord(region, bytes, [&](std::uint64_t offset, Word::Kind kind, Address value, Address anchor) {
        if (value == 0) return;
        const Address host = results_.toHost(kind, value, anchor);
        if (host == 0 && kind != Word::Kind::Object)
          throw Obstacle("the kernel pointed it to a class or a function that the host's program lacks");
        words.emplace_back(bytes + offset, host);
      });
    } catch (const Obstacle& obstacle) {
      Paths(staging_.plans(), results_, regions).refuse(index, region.address, obstacle);
    }
  }
  for (const auto& [word, value] : words) store(word, value);
}

std::uint64_t ReadBack::usedBytes(std::uint32_t segment) const {
  return hasReshaped() ? used_[segment] : layout_.segments()[segment].used;
}

}  // namespace rhizome::graph
