#include "runtime/mirror/arenas.hpp"

namespace rhizome::runtime::mirror {

using format::ArenaHeader;

bool Arenas::contains(Address address) const {
  return std::ranges::any_of(arenas_,
                             [&](const Arena& arena) { return arena.allocation.contains({address, address}); });
}

AddressRange Arenas::span() const {
  const auto [lowest, highest] = std::ranges::minmax(arenas_, {}, &Arena::address);
  return {lowest.address, highest.allocation.end};
}

void Arenas::open(std::uint64_t bytes, std::uint64_t most, std::uint64_t items, const ResidencyMap& residents) {
  std::uint64_t liveBytes = 0;
  std::erase_if(arenas_, [&](const Arena& arena) {
    const std::vector<KernelBlock> blocks = liveBlocksOf(arena);
    for (const KernelBlock& block : blocks) liveBytes += block.size;
    const bool isEmpty = blocks.empty() && residents.listOnDevice(arena.allocation).empty();
    if (isEmpty) buffer_.free(arena.allocation);
    return isEmpty;
  });
  constexpr std::uint64_t alignment = 256;
  const ArenaHeader plan = format::planArena(std::min(std::max(bytes, 2 * liveBytes), most), items, 0);
  const AddressRange allocation = buffer_.allocate(alignUp(plan.totalBytes(), alignment) + alignment);
  buffer_.reserve();
  arenas_.push_back({allocation, alignUp(allocation.start, alignment), plan});
  buffer_.invalidate(allocation);
  buffer_.device().clearArena(address(), plan);
  cap_ = 0;
}

void Arenas::setCap(std::uint64_t cap) {
  // Arenas that are no larger than the cap keep it without counting.
  std::uint64_t total = 0;
  for (const Arena& arena : arenas_) total += arena.allocation.size();
  const std::uint64_t counted = total > cap ? std::max<std::uint64_t>(cap, 1) : 0;
  if (counted == 0 && cap_ == 0) return;
  cap_ = counted;
  buffer_.write(address() + offsetof(ArenaHeader, liveCap), counted);
  buffer_.write(address() + offsetof(ArenaHeader, liveBytes), std::uint64_t{0});
}

AddressRanges Arenas::used() const {
  AddressRanges parts;
  for (const Arena& arena : arenas_) {
    const auto claimed = buffer_.read<std::uint64_t>(arena.counterOf(format::commonRegion));
    parts.add(AddressRange::of(
        arena.address, arena.plan.regionOffset(format::commonRegion) + std::min(claimed, arena.plan.commonBytes)));
  }
  return parts;
}

void Arenas::addUsageCounters(AddressRanges& parts) const {
  for (const Arena& arena : arenas_)
    parts.add(AddressRange::of(arena.counterOf(format::commonRegion), sizeof(std::uint64_t)));
}

void Arenas::invalidate() const {
  for (const Arena& arena : arenas_) buffer_.invalidate(arena.allocation);
}

std::vector<KernelBlock> Arenas::liveBlocks() const {
  std::vector<KernelBlock> blocks;
  for (const Arena& arena : arenas_) std::ranges::copy(liveBlocksOf(arena), std::back_inserter(blocks));
  return blocks;
}

std::vector<KernelBlock> Arenas::liveBlocksOf(const Arena& arena) const {
  return liveBlocksIn(buffer_, usedPartsOfArena(buffer_, arena.address));
}

}  // namespace rhizome::runtime::mirror
