#include "runtime/image/read/construction.hpp"

#include "runtime/image/places.hpp"

namespace rhizome::runtime::image {

BuiltPart::~BuiltPart() {
  for (const PackedBlock& block : blocks_) {
    if (block.isFromResource)
      ::operator delete(hostBytes(block.address), std::align_val_t{std::size_t{1} << block.alignmentBits});
    else
      freeBlock(block.address, {block.alignmentBits, block.form});
  }
}

Address BuiltPart::allocate(std::uint64_t size, BlockForm form) {
  if (blocks_.size() == blocks_.capacity()) blocks_.reserve(2 * blocks_.size() + 4);
  form.size = size;
  const Address block = allocateBlock(size, form);
  // Any other resource is the graph's own, which frees all its blocks at once.
  if (form.resource == 0 || isNewDeleteResource(form.resource))
    blocks_.push_back(PackedBlock{block, form.alignmentBits, form.source, form.resource != 0});
  return block;
}

GraphUnderConstruction::GraphUnderConstruction(const HostTypes& types, const Codec& root,
                                               std::span<const std::byte> image, CopyResource& resource)
    : types(types),
      resource(resource),
      input(image),
      bindings(types, input, root),
      parts(input.parts().size()),
      sharedObjects_(pooledBytes(input.sharedCount() * sizeof(SharedObjectEntry))) {}

GraphUnderConstruction::Embedded GraphUnderConstruction::embed(const BlockSource& source, std::uint32_t alignment) {
  const auto [region, offset, kind] = source.place;
  const Elements& host = input.region(region);
  const std::optional<Address> at = locate(host, offset, PlaceKind::Bytes, Wanted::storage(source.size));
  if (!at || *at % alignment != 0 || source.size == 0)
    throw FormatError("an object lies in the bytes of a '" + host.type->stored->name +
                      "', which has no place for it now");

  const std::scoped_lock lock(mutex_);
  const auto next = embeddedEnds_.lower_bound({region, *at});
  const bool meetsNext = next != embeddedEnds_.end() && next->first < std::pair(region, *at + source.size);
  const bool meetsLast =
      next != embeddedEnds_.begin() && std::prev(next)->first.first == region && std::prev(next)->second > *at;
  require(!meetsNext && !meetsLast, "two objects have one place");
  embeddedEnds_.emplace_hint(next, std::pair(region, *at), *at + source.size);
  return {*at, host};
}

}  // namespace rhizome::runtime::image
