#include "runtime/marshal/device_view.hpp"

#include "rhizome/errors.hpp"
#include "runtime/marshal/byte_storage.hpp"
#include "runtime/types/allocation.hpp"
#include "runtime/types/symbols.hpp"

namespace rhizome::runtime {

void DeviceView::addArena(Address arena) {
  const std::vector<AddressRange> parts = usedPartsOfArena(cache_.source(), arena);
  cache_.prefetch(parts);
  for (const KernelBlock& block : liveBlocksIn(cache_, parts)) addKernelBlock(block);
}

KernelBlock* DeviceView::kernelBlockAt(Address address) const {
  const auto found = blocksByAddress_.floor(address);
  return found != blocksByAddress_.end() && address - found->key <= found->value->size ? found->value : nullptr;
}

KernelBlock& DeviceView::addKernelBlock(const KernelBlock& block) const {
  if (KernelBlock* const known = DeviceView::kernelBlockAt(block.address)) return *known;
  return *blocksByAddress_.insert(block.address, &blocks_.emplace_back(block))->value;
}

Address DeviceView::toHost(Word::Kind kind, Address value, Address anchor) const {
  if (kind == Word::Kind::Object) {
    if (const std::optional<Mapping> mapping = map_.mappingAt(anchor)) return value - mapping->shift();
    if (const KernelBlock* block = DeviceView::kernelBlockAt(anchor))
      return block->host == 0 ? 0 : block->host + value - block->address;
  }
  return plans_.module().symbols().toHost(kind, value).value_or(0);
}

std::vector<Region> DeviceView::filledElements(const SpareElements& spare, std::uint64_t shift,
                                               const std::byte* sent) const {
  const Plan& plan = plans_.of(spare.type);
  const std::byte* const now = at(spare.address + shift, spare.count * plan.size);
  HostMappings mappings;
  const auto isPointer = [&](Word::Kind kind, Address value, Address anchor) {
    if (value == 0) return false;
    const Address host = toHost(kind, value, anchor);
    return Symbols::isForeign(value) ? mappings.contains(host) : host != 0 || kernelBlockAt(anchor);
  };
  std::vector<Region> filled;
  for (std::uint64_t offset = 0; offset < spare.count * plan.size; offset += plan.size) {
    if (std::memcmp(now + offset, sent + offset, plan.size) == 0) continue;
    const Region element{.address = spare.address + shift + offset, .plan = &plan, .ownership = Ownership::View};
    bool hasPointer = plan.words.empty();  // Its pointers are in an optional, a variant or an array.
    forEachWord(element, now + offset, [&](std::uint64_t word, Word::Kind kind, Address value, Address anchor) {
      hasPointer = hasPointer || (value != load(sent + offset + word) && isPointer(kind, value, anchor));
    });
    if (!hasPointer) continue;
    if (plans_.program()->storageUse.overlaysNumbers)
      throw GraphError("cannot copy the memory after a '" + plan.type->name +
                       "': the kernel wrote there through a cast, and left what may be a pointer or a number; keep "
                       "the numbers in an allocation of their own");
    appendObject(filled, element);
  }
  return filled;
}

bool DeviceView::admit(Region& region) const {
  KernelBlock* const block = kernelBlockAt(region.address);
  return block && block->admit(region, *plans_.program());
}

std::optional<std::uint64_t> DeviceView::arrayLength(Address address, const Plan& element) const {
  if (const std::optional<Mapping> mapping = map_.mappingAt(address))
    return lengthOfNewArray(mapping->device, mapping->size, address, element);
  const KernelBlock* const block = kernelBlockAt(address);
  return block ? lengthOfNewArray(block->address, block->size, address, element) : std::nullopt;
}

std::optional<HeapAllocation> DeviceView::heapBlockAround(Address address) const {
  if (const std::optional<Mapping> mapping = map_.mappingAt(address)) {
    std::optional<HeapAllocation> block = Memory().heapBlockAround(address - mapping->shift());
    if (block) block->bytes = block->bytes.movedBy(mapping->shift());
    return block && mapping->onDevice().contains(block->bytes) ? block : std::nullopt;
  }
  const KernelBlock* const block = kernelBlockAt(address);
  if (!block) return std::nullopt;
  return HeapAllocation{AddressRange::of(block->address, block->size), block->form, /*isNew=*/true};
}

Address DeviceView::onHost(Address address) const {
  if (const std::optional<Mapping> mapping = map_.mappingAt(address)) return address - mapping->shift();
  return plans_.module().symbols().toHost(Word::Kind::Object, address).value_or(0);
}

/// A kernel's block decides in `admit` whether it is an array.
void DeviceView::reachArray(const Region& pointer, Tracer& tracer) const {
  if (pointer.isPolymorphic() || !kernelBlockAt(pointer.address)) return;
  tracer.reach(
      {.address = pointer.address, .plan = pointer.plan, .ownership = Ownership::Interior, .isConst = pointer.isConst});
}

}  // namespace rhizome::runtime
