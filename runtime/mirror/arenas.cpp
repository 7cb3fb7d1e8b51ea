#include "runtime/mirror/arenas.hpp"

namespace rhizome::mirror {

using format::ArenaHeader;
using format::BlockHeader;

bool Arenas::contains(Address address) const {
  return std::ranges::any_of(arenas_, [&](const Arena& arena) { return arena.room.contains({address, address}); });
}

void Arenas::open(std::uint64_t bytes, std::uint64_t most, std::uint64_t items, const Ledger& ledger) {
  std::uint64_t liveBytes = 0;
  std::erase_if(arenas_, [&](const Arena& arena) {
    std::vector<graph::MadeBlock> blocks;
    listBlocks(arena, blocks);
    for (const graph::MadeBlock& block : blocks) liveBytes += block.size;
    const bool isEmpty = blocks.empty() && !ledger.hasAnyIn(arena.room);
    if (isEmpty) replica_.giveBack(arena.room);
    return isEmpty;
  });
  constexpr std::uint64_t alignment = 256;
  const ArenaHeader plan = format::planArena(std::min(std::max(bytes, 2 * liveBytes), most), items, 0);
  const Interval room = replica_.claim(graph::alignUp(plan.totalBytes(), alignment) + alignment);
  replica_.reserve(replica_.top());
  arenas_.push_back({room, graph::alignUp(room.start, alignment), plan});
  replica_.distrust(room);
  replica_.zero(Interval::of(address(), plan.regionOffset(0)));
  std::memcpy(replica_.edit(Interval::of(address(), offsetof(ArenaHeader, liveCap))), &plan,
              offsetof(ArenaHeader, liveCap));
  cap_ = 0;
}

void Arenas::setCap(std::uint64_t cap) {
  // Arenas that are no larger than the cap keep it without counting.
  std::uint64_t room = 0;
  for (const Arena& arena : arenas_) room += arena.room.size();
  const std::uint64_t counted = room > cap ? std::max<std::uint64_t>(cap, 1) : 0;
  if (counted == 0 && cap_ == 0) return;
  cap_ = counted;
  replica_.write(address() + offsetof(ArenaHeader, liveCap), counted);
  replica_.write(address() + offsetof(ArenaHeader, liveBytes), std::uint64_t{0});
}

Intervals Arenas::used() const {
  Intervals parts;
  for (const Arena& arena : arenas_) {
    const auto claimed = replica_.read<std::uint64_t>(arena.counterOf(format::commonRegion));
    parts.add(Interval::of(arena.address,
                           arena.plan.regionOffset(format::commonRegion) + std::min(claimed, arena.plan.commonBytes)));
  }
  return parts;
}

void Arenas::addGauges(Intervals& parts) const {
  for (const Arena& arena : arenas_)
    parts.add(Interval::of(arena.counterOf(format::commonRegion), sizeof(std::uint64_t)));
}

void Arenas::distrust() const {
  for (const Arena& arena : arenas_) replica_.distrust(arena.room);
}

std::vector<graph::MadeBlock> Arenas::census() const {
  std::vector<graph::MadeBlock> blocks;
  for (const Arena& arena : arenas_) listBlocks(arena, blocks);
  return blocks;
}

/// Only the headers are read, since most of the bytes may be in arrays that nobody asks for.
void Arenas::listBlocks(const Arena& arena, std::vector<graph::MadeBlock>& blocks) const {
  ArenaHeader header = arena.plan;
  for (std::uint32_t region = 0; region <= format::commonRegion; ++region) {
    if (header.regionBytes(region) == 0) continue;
    header.regions[region] = replica_.read<ArenaHeader::Region>(arena.counterOf(region));
    const Interval row = Interval::of(arena.address + header.regionOffset(region), header.usedBytes(region));
    if (row.size() > header.regionBytes(region)) graph::rejectArena();
    for (Address next = row.start; next < row.end;) {
      const auto block = replica_.read<BlockHeader>(next);
      const Address address = next + sizeof block;
      next = address + block.granules * format::granule;
      if (next > row.end || block.size > next - address) graph::rejectArena();
      if (block.state == BlockHeader::State::Live)
        blocks.push_back({.address = address, .size = block.size, .form = graph::formOf(block)});
      else if (block.state != BlockHeader::State::Freed && block.state != BlockHeader::State::FromHost)
        graph::rejectArena();
    }
  }
}

}  // namespace rhizome::mirror
