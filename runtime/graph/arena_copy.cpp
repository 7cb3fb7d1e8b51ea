#include "runtime/graph/arena_copy.hpp"

#include <algorithm>

namespace rhizome::graph {

ArenaCopy::ArenaCopy(const Outcome& outcome) : start_(outcome.arenaAddress) {
  if (start_ == 0) return;
  format::ArenaHeader header{};
  outcome.read(std::array{Download{start_, std::as_writable_bytes(std::span(&header, 1))}});
  if (header.usedBytes(format::commonRegion) > header.commonBytes) rejectArena();
  bytes_ = std::make_unique_for_overwrite<std::byte[]>(header.regionOffset(format::commonRegion) +
                                                       header.usedBytes(format::commonRegion));
  std::vector<Download> rows;
  for (std::uint32_t region = 0; region <= format::commonRegion; ++region) {
    const Address address = start_ + header.regionOffset(region);
    if (header.usedBytes(region) > 0) rows.push_back({address, {at(address), header.usedBytes(region)}});
  }
  outcome.read(rows);
  for (const Download& row : rows) listBlocks(row);
}

MadeBlock* ArenaCopy::find(Address address) {
  if (blocks_.empty() || address < blocks_.front().address) return nullptr;
  const auto holds = [&](const MadeBlock& block) { return address - block.address <= block.size; };
  if (!holds(blocks_[lastFound_]))
    lastFound_ = std::ranges::upper_bound(blocks_, address, {}, &MadeBlock::address) - blocks_.begin() - 1;
  return holds(blocks_[lastFound_]) ? &blocks_[lastFound_] : nullptr;
}

void ArenaCopy::listBlocks(const Download& row) {
  using State = format::BlockHeader::State;
  for (std::uint64_t offset = 0; offset < row.bytes.size();) {
    const auto header = load<format::BlockHeader>(&row.bytes[offset]);
    const Address address = row.address + offset + sizeof header;
    const std::uint64_t room = header.granules * format::granule;
    offset += sizeof header + room;
    if (offset > row.bytes.size() || header.size > room) rejectArena();
    if (header.state == State::Live)
      blocks_.push_back({.address = address, .size = header.size, .form = formOf(header)});
    else if (header.state != State::Freed)
      rejectArena();
  }
}

}  // namespace rhizome::graph
