#include "runtime/graph/read_back.hpp"

#include <algorithm>

#include "runtime/graph/path.hpp"
#include "runtime/graph/survey.hpp"
#include "runtime/graph/symbols.hpp"

namespace rhizome::graph {
namespace {

bool comesBackStaged(const Segment& segment) { return segment.hold != Hold::Constant && !Placement::isDirect(segment); }

}  // namespace

ReadBack::ReadBack(Staging& staging)
    : staging_(staging),
      layout_(staging.layout()),
      placement_(staging.placement()),
      results_(std::make_unique_for_overwrite<std::byte[]>(placement_.stagedEnd())) {
  for (const std::uint32_t index : placement_.order())
    if (const Segment& segment = layout_.segments()[index]; comesBackStaged(segment))
      addStaged(staged_, results_.get(), placement_.addressOf(index), segment.size);
}

void ReadBack::prepare() {
  if (!hasKeptItsShape()) {
    const std::vector<Region> regions = survey(staging_.plans(), *this, survivors(), Follow::Results).regions;
    noteGrowth(regions);
    translatePointers(regions);
    staging_.restorePointers();
  }
  for (const std::uint32_t index : placement_.order()) {
    const Segment& segment = layout_.segments()[index];
    if (Placement::isDirect(segment) && !segment.isConst && usedBytes(index) > 0)
      direct_.push_back({placement_.addressOf(index), {hostBytes(segment.address), usedBytes(index)}});
  }
}

void ReadBack::commit() noexcept {
  for (const std::uint32_t index : placement_.order()) {
    const Segment& segment = layout_.segments()[index];
    if (!comesBackStaged(segment)) continue;
    const Address address = placement_.addressOf(index);
    std::byte* const host = hostBytes(segment.address);
    writeChanges(host, staging_.bytes() + address, &results_[address], segment.used);
    if (usedBytes(index) > segment.used)
      std::memcpy(host + segment.used, &results_[address + segment.used], usedBytes(index) - segment.used);
  }
}

const std::byte* ReadBack::at(Address address, std::uint64_t size) const {
  const std::uint32_t segment = placement_.find(address);
  if (!isAlive(address, size) || !comesBackStaged(layout_.segments()[segment]))
    throw Obstacle("the kernel left it pointing outside the objects that it was given");
  return &results_[address];
}

bool ReadBack::admit(Region& region) const { return isAlive(region.address, region.size()); }

bool ReadBack::isAlive(Address address, std::uint64_t size) const {
  const std::uint32_t index = placement_.find(address);
  if (index == format::none) return false;
  const Segment& segment = layout_.segments()[index];
  return segment.hold != Hold::Constant && size <= placement_.addressOf(index) + segment.size - address;
}

Address ReadBack::hostVtable(Address value) const { return toHost(Word::Kind::Vtable, value, value); }

/// Most kernels change only numbers. Then the bytes that changed mean the same on the host, and nothing is walked.
bool ReadBack::hasKeptItsShape() const {
  for (std::size_t index = 0; index < layout_.regions().size(); ++index) {
    const Region& region = layout_.regions()[index];
    if (region.plan->isFlat() || !comesBackStaged(layout_.segments()[layout_.segmentOf(index)])) continue;
    const Address address = staging_.deviceAddressOf(index);
    if (!haveSameShape(region, staging_.bytes() + address, &results_[address])) return false;
  }
  return true;
}

/// The roots of the final state. What the graph only borrowed lives on even if the kernel dropped every pointer to it.
std::vector<Region> ReadBack::survivors() const {
  const std::span<const Region> regions = layout_.regions();
  AddressSet ownedWords;
  std::vector<Region> roots;
  const auto addRoot = [&](std::size_t index) {
    roots.push_back(regions[index]);
    roots.back().address = staging_.deviceAddressOf(index);
    roots.back().parent = format::none;
  };
  for (std::size_t index = 0; index < regions.size(); ++index) {
    const Region& region = regions[index];
    if (region.parent == format::none) addRoot(index);
    if (region.isBorrowed()) continue;
    forEachWordOffset(region, [&](std::uint64_t offset) { ownedWords.insert(region.address + offset, 0); });
  }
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
    used_[segment] = std::max(used_[segment], region.end() - placement_.addressOf(segment));
  }
}

/// Regions overlap, and words depend on their anchors, so all are read before any is written.
void ReadBack::translatePointers(std::span<const Region> regions) {
  std::vector<std::pair<Address, Address>> words;
  for (std::uint32_t index = 0; index < regions.size(); ++index) {
    const Region& region = regions[index];
    if (region.plan->words.empty() || region.count == 0) continue;
    try {
      forEachWord(region, at(region.address, region.size()),
                  [&](std::uint64_t offset, Word::Kind kind, Address value, Address anchor) {
                    if (value != 0) words.emplace_back(region.address + offset, toHost(kind, value, anchor));
                  });
    } catch (const Obstacle& obstacle) {
      Paths(staging_.plans(), *this, regions).refuse(index, region.address, obstacle);
    }
  }
  for (const auto& [address, value] : words) store(&results_[address], value);
}

/// A pointer to what has died with the launch, such as a local variable, comes back null.
Address ReadBack::toHost(Word::Kind kind, Address value, Address anchor) const {
  const std::uint32_t segment = kind == Word::Kind::Object ? placement_.find(anchor) : format::none;
  if (segment != format::none) return placement_.toHost(segment, value);
  return staging_.plans().module().symbols().toHost(kind, value).value_or(0);
}

std::uint64_t ReadBack::usedBytes(std::uint32_t segment) const {
  return used_.empty() ? layout_.segments()[segment].used : used_[segment];
}

}  // namespace rhizome::graph
