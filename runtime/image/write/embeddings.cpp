#include "runtime/image/write/embeddings.hpp"

namespace rhizome::runtime::image {
namespace {

std::pair<Address, Address> outerFirst(AddressRange range) { return {range.start, ~range.end}; }

}  // namespace

Embeddings::Embeddings(std::vector<AddressRange> blocks) {
  std::ranges::sort(blocks, {}, outerFirst);
  blocks.erase(std::ranges::unique(blocks).begin(), blocks.end());
  for (const AddressRange bytes : blocks) {
    std::uint32_t outer = blocks_.size() - 1;
    while (outer != format::none && !blocks_[outer].bytes.contains(bytes)) outer = blocks_[outer].enclosing;
    blocks_.push_back({bytes, outer});
  }
}

void Embeddings::startStage(const PlaceIndex* hosts) {
  hosts_ = hosts;
  ++stage_;
}

std::uint32_t Embeddings::indexOf(AddressRange bytes) const {
  const auto found =
      std::ranges::lower_bound(blocks_, outerFirst(bytes), {}, [](const Block& one) { return outerFirst(one.bytes); });
  return found != blocks_.end() && found->bytes == bytes ? found - blocks_.begin() : format::none;
}

std::optional<BlockSource> Embeddings::sourceOf(AddressRange block) const {
  const std::uint32_t index = indexOf(block);
  if (!hosts_ || index == format::none) return std::nullopt;
  const std::uint32_t outer = blocks_[index].enclosing;
  if (outer != format::none && blocks_[outer].stage >= stage_) return std::nullopt;
  const std::optional<Place> place = hosts_->find(block.start, Wanted::storage(block.size()), {PlaceKind::Bytes});
  if (!place) return std::nullopt;
  return BlockSource{.origin = BlockSource::Origin::Embedded, .size = block.size(), .place = *place};
}

void Embeddings::markAsWritten(AddressRange block) { blocks_[indexOf(block)].stage = stage_; }

void Embeddings::clearUnwritten(Address from, std::span<std::byte> copy) const {
  const AddressRange copied = AddressRange::of(from, copy.size());
  auto block = std::ranges::lower_bound(blocks_, from, {}, [](const Block& one) { return one.bytes.start; });
  for (block -= block == blocks_.begin() ? 0 : 1; block != blocks_.end() && block->bytes.start < copied.end; ++block)
    if (const AddressRange common = block->bytes.within(copied); block->stage == format::none && !common.empty())
      std::ranges::fill(copy.subspan(common.start - from, common.size()), std::byte());
}

}  // namespace rhizome::runtime::image
