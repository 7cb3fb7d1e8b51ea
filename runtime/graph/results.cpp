#include "runtime/graph/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "runtime/graph/symbols.hpp"

namespace rhizome::graph {

Results::Results(const Staging& staging, const Outcome& outcome)
    : staging_(staging), staged_(std::make_unique_for_overwrite<std::byte[]>(staging.placement().stagedEnd())) {
  const Placement& placement = staging.placement();
  const std::uint64_t headerBytes = placement.headerBytes();
  directHeaders_.resize(headerBytes == 0 ? 0 : placement.direct().size());
  std::vector<Download> downloads;
  for (const std::uint32_t index : placement.order()) {
    const Segment& segment = staging.layout().segments()[index];
    const std::uint64_t before = segment.isStatic() ? 0 : headerBytes;
    if (comesBackStaged(segment))
      addStaged(downloads, staged_.get(), placement.addressOf(index) - before, before + segment.size);
  }
  for (std::size_t index = 0; index < directHeaders_.size(); ++index)
    downloads.push_back({placement.addressOf(placement.direct()[index]) - headerBytes,
                         std::as_writable_bytes(std::span(&directHeaders_[index], 1))});
  outcome.read(downloads);
}

bool Results::comesBackStaged(const Segment& segment) {
  return segment.hold != Hold::Constant && !Placement::isDirect(segment);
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

bool Results::admit(Region& region) const {
  MadeBlock* block = arena_.find(region.address);
  // The arrays that the host's interior pointers lead into are roots already.
  if (!block) return region.hold != Hold::Interior && liveSegmentOf(region.address, region.size()) != format::none;
  if (region.hold == Hold::Interior || region.limit() <= block->address + block->size) {
    if (region.isBorrowed()) return admitBorrowed(region, *block);
    if (region.isBlock()) block->use = region.plan->size == 1 ? MadeBlock::Use::Pool : MadeBlock::Use::Owned;
    return true;
  }
  return false;
}

std::optional<std::uint64_t> Results::arrayLength(Address address, const Plan& element) const {
  const MadeBlock* block = arena_.find(address);
  if (!block || address != block->firstOf(element) || element.size == 0) return std::nullopt;
  return (block->address + block->size - address) / element.size;
}

/// A pointer may dangle into a block that has been used again, so an owner's word on a block is final.
bool Results::admitBorrowed(Region& region, MadeBlock& block) const {
  if (block.use >= MadeBlock::Use::Whole) return false;
  if (block.use == MadeBlock::Use::Pool) return region.hold != Hold::Interior;
  const bool wasReached = std::exchange(block.use, MadeBlock::Use::Borrowed) == MadeBlock::Use::Borrowed;

  const Plan& element = *region.plan;
  const Address first = block.firstOf(element);
  const std::uint64_t bytes = block.address + block.size - first;
  const bool isDowncast = std::ranges::binary_search(staging_.plans().program()->downcastTypes, element.typeId);
  const bool mayBeArray = block.form.source != format::BlockHeader::Form::Object ||
                          (region.hold == Hold::Interior && (!isDowncast || bytes == element.size));
  if (mayBeArray && element.size != 0 && region.address >= first && bytes % element.size == 0 &&
      (region.address - first) % element.size == 0 && (!element.isFlat() || region.hold == Hold::Interior)) {
    region.address = first;
    region.count = bytes / element.size;
    region.hold = Hold::View;
    if (!element.isFlat()) block.use = MadeBlock::Use::Whole;
    return true;
  }
  if (region.hold != Hold::Interior) return true;
  if (!wasReached && (element.size == 0 || isDowncast))
    throw Obstacle(
        fmt::format("it leads to {} bytes that the kernel allocated, and nothing says what they hold; "
                    "point to their own type, or to a base with a virtual destructor",
                    block.size));
  return false;
}

}  // namespace rhizome::graph
