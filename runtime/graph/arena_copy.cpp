#include "runtime/graph/arena_copy.hpp"

#include <algorithm>

namespace rhizome::graph {

std::vector<Stretch> usedPartsOfArena(const Outcome& outcome) {
  format::ArenaHeader header{};
  outcome.read(std::array{Download{outcome.arenaAddress, std::as_writable_bytes(std::span(&header, 1))}});
  if (header.usedBytes(format::commonRegion) > header.commonBytes) rejectArena();
  std::vector<Stretch> parts;
  for (std::uint32_t region = 0; region <= format::commonRegion; ++region)
    if (header.usedBytes(region) > 0)
      parts.push_back({outcome.arenaAddress + header.regionOffset(region), header.usedBytes(region)});
  return parts;
}

ArenaCopy::ArenaCopy(const Outcome& outcome) : start_(outcome.arenaAddress) {
  if (start_ == 0) return;
  const std::vector<Stretch> parts = usedPartsOfArena(outcome);
  if (parts.empty()) return;
  bytes_ = std::make_unique_for_overwrite<std::byte[]>(parts.back().end() - start_);
  std::vector<Download> rows;
  rows.reserve(parts.size());
  for (const auto& [address, size] : parts) rows.push_back({address, {at(address), size}});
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
