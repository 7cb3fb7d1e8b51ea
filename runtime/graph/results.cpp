#include "runtime/graph/results.hpp"

#include <algorithm>

#include "runtime/graph/symbols.hpp"

namespace rhizome::graph {
namespace {

bool isStagedAndMutable(const Segment& segment) {
  return segment.hold != Hold::Constant && !Placement::isDirect(segment);
}

}  // namespace

Results::Results(const Staging& staging, const Writes& writes, const Outcome& outcome)
    : staging_(staging), writes_(writes), staged_(scratchBytes(staging.placement().stagedEnd())) {
  const Placement& placement = staging.placement();
  const std::uint64_t headerBytes = placement.headerBytes();
  directHeaders_.resize(headerBytes == 0 ? 0 : placement.direct().size());
  std::vector<Download> downloads;
  addStaged(downloads, staged_.get(), format::headerAddress, sizeof(format::HeapHeader));
  for (const std::uint32_t index : placement.order()) {
    const Segment& segment = staging.layout().segments()[index];
    if (!isStagedAndMutable(segment)) continue;
    const std::uint64_t before = segment.isStatic() ? 0 : headerBytes;
    addStaged(downloads, staged_.get(), placement.addressOf(index) - before,
              before + (mayHaveChanged(index) ? segment.size : 0));
  }
  for (std::size_t index = 0; index < directHeaders_.size(); ++index)
    downloads.push_back({placement.addressOf(placement.direct()[index]) - headerBytes,
                         std::as_writable_bytes(std::span(&directHeaders_[index], 1))});
  outcome.read(downloads);
}

void Results::addUnchanged() {
  const std::span<const Segment> segments = staging_.layout().segments();
  for (std::uint32_t index = 0; index < segments.size(); ++index) {
    if (!isStagedAndMutable(segments[index]) || mayHaveChanged(index)) continue;
    const Address address = staging_.placement().addressOf(index);
    std::memcpy(staged(address), staging_.bytes() + address, segments[index].used);
  }
}

bool Results::cameBackStaged(std::uint32_t segment) const {
  return isStagedAndMutable(staging_.layout().segments()[segment]) && mayHaveChanged(segment);
}

format::BlockHeader Results::headerOf(std::uint32_t segment) const {
  const Placement& placement = staging_.placement();
  if (!Placement::isDirect(staging_.layout().segments()[segment]))
    return load<format::BlockHeader>(staged(placement.addressOf(segment) - placement.headerBytes()));
  return directHeaders_[std::ranges::lower_bound(placement.direct(), segment) - placement.direct().begin()];
}

bool Results::isFreed(std::uint32_t segment) const {
  return staging_.placement().headerBytes() != 0 && !staging_.layout().segments()[segment].isStatic() &&
         headerOf(segment).state == format::BlockHeader::State::Freed;
}

std::uint32_t Results::liveSegmentOf(Address address, std::uint64_t size) const {
  const std::uint32_t index = staging_.placement().find(address);
  if (index == format::none || isFreed(index)) return format::none;
  const Segment& segment = staging_.layout().segments()[index];
  const bool fits = size <= staging_.placement().addressOf(index) + segment.size - address;
  return fits && segment.hold != Hold::Constant ? index : format::none;
}

std::byte* Results::bytesAt(Address address, std::uint64_t size) const {
  // Anything in the staging buffer can be read safely, and only what `admit` has accepted is written.
  const Address stagedEnd = staging_.placement().stagedEnd();
  if (address <= stagedEnd && size <= stagedEnd - address && address != 0) return staged(address);
  const MadeBlock* block = arena_.find(address);
  if (block && size <= block->address + block->size - address) return arena_.at(address);
  throw Obstacle("the kernel left it pointing outside the objects that are alive");
}

Address Results::toHost(Word::Kind kind, Address value, Address anchor) const {
  if (kind == Word::Kind::Object) {
    if (const MadeBlock* block = arena_.find(anchor))
      return block->host == 0 ? 0 : block->host + value - block->address;
    const std::uint32_t segment = staging_.placement().find(anchor);
    if (segment != format::none) return staging_.placement().toHost(segment, value);
  }
  return staging_.plans().module().symbols().toHost(kind, value).value_or(0);
}

std::optional<std::uint64_t> Results::arrayLength(Address address, const Plan& element) const {
  const std::uint32_t segment = staging_.placement().find(address);
  if (segment == format::none) return Aftermath::arrayLength(address, element);
  return Memory().arrayLength(staging_.placement().toHost(segment, address), element);
}

bool Results::admit(Region& region) const {
  MadeBlock* block = arena_.find(region.address);
  if (block) return block->admit(region, *staging_.plans().program());
  // The arrays that the host's interior pointers lead into are roots already.
  if (region.hold == Hold::Interior) return false;
  const std::uint32_t segment = liveSegmentOf(region.address, region.size());
  return segment != format::none &&
         !isVacant(region, staging_.placement().toHost(segment, region.address), staging_.vacancies());
}

}  // namespace rhizome::graph
