// Gives containers their blocks, each from where the container will later free it.
#include <climits>
#include <cmath>

#include "runtime/image/read/decoder.hpp"
#include "runtime/image/read/node_links.hpp"
#include "runtime/types/allocation.hpp"

namespace rhizome::runtime::image {

void Decoder::contents(const Codec& type, Address at) {
  BlockSupply supply;
  if (type.stored->hasAllocator) {
    supply = supplyFor(type, at, part_.readSources());
    if (supply.sources.isPostponed) return part_.postponed.push_back({.type = &type, .at = at, .owner = owner_});
    if (!supply.sources.listed.empty() && type.element->size != type.element->stored->size)
      throw FormatError("the size of '" + type.element->stored->name + "' has changed, and some lie in an arena");
  }
  if (type.kind == Kind::Bits) return bits(type, at, supply);
  const std::uint64_t header = in_.number();
  if (type.kind == Kind::String) {
    const Address text = makeString(type, at, in_.take(header, type.element->size), header, supply);
    return part_.addRegion(
        {.type = type.element, .at = text, .count = header + 1, .container = &type, .owner = owner_});
  }
  if (type.stored->isNullable && header >> 1 == 0) return;
  const bool isDeferred = header % 2 != 0;
  Elements contents{.type = type.element,
                    .at = at,
                    .count = (header >> 1) - (type.stored->isNullable ? 1 : 0),
                    .container = &type,
                    .owner = owner_};
  require(contents.count == 0 || type.element->size != 0, "it has a value of a type that no image can hold");
  part_.claim(contents.count, type.element->leastBytes, isDeferred);
  if (type.hasNodes()) return nodes(contents, isDeferred, supply);
  contents.at = makeArray(type, at, contents.count, supply);
  part_.addRegion(contents);
  elements(contents, isDeferred);
}

/// The allocator has been read, so it names its resource if that is a standard one.
Decoder::BlockSupply Decoder::supplyFor(const Codec& type, Address at, StoredSources sources) const {
  BlockSupply supply{std::move(sources)};
  if (const std::optional<Allocator>& allocator = type.plan->allocator; allocator && allocator->resourceAt)
    supply.resource = load(hostBytes(at + type.planAt + *allocator->resourceAt));
  if (supply.resource != 0) require(supply.sources.listed.empty(), "a block is not from its allocator");
  if (supply.resource != 0 && !isNewDeleteResource(supply.resource)) supply.resource = addressOf(&graph_.resource);
  return supply;
}

Address Decoder::allocate(std::uint64_t size, std::uint32_t alignment, BlockSupply& supply) {
  const std::vector<BlockSource>& listed = supply.sources.listed;
  const BlockSource& source = supply.next < listed.size() ? listed[supply.next++] : supply.sources.usual;
  if (source.isEmbedded()) {
    require(size <= source.size, "an object is larger than its place");
    return graph_.embed(source, alignment).at;
  }
  BlockForm form{.alignmentBits = static_cast<std::uint8_t>(std::countr_zero(alignment)), .resource = supply.resource};
  if (supply.resource == 0) {
    require(source.origin <= BlockSource::Origin::Malloc, "a block is not from its allocator");
    form.source = static_cast<format::BlockHeader::Form>(source.origin);
    if (source.alignmentBits > form.alignmentBits)
      part_.image.reserve(1, std::uint64_t{1} << (form.alignmentBits = source.alignmentBits));
  }
  return built_.allocate(size, form);
}

Address Decoder::makeString(const Codec& type, Address at, const std::byte* text, std::uint64_t length,
                            BlockSupply& supply) {
  auto& state = stateAt<StringState>(at + type.stateAt);
  const std::uint64_t width = type.element->size;
  const std::uint64_t bytes = std::max((length + 1) * width, supply.offeredBytes());
  state.data = addressOf(&state.capacity);
  state.length = length;
  if (bytes > StringState::bufferBytes || supply.offeredBytes() != 0) {
    state.data = allocate(bytes, type.element->alignment, supply);
    state.capacity = width == 1 ? bytes - 1 : bytes / width - 1;
    clearBytes(hostBytes(state.data + length * width), width);
  }
  copyBytes(hostBytes(state.data), text, length * width);
  return state.data;
}

void Decoder::bits(const Codec& type, Address at, BlockSupply& supply) {
  constexpr std::uint64_t wordBytes = sizeof(std::uint64_t);
  constexpr std::uint64_t wordBits = wordBytes * CHAR_BIT;
  const std::uint64_t count = in_.numberBelow(in_.remaining() * CHAR_BIT + 1, "it ends within a value");
  const std::uint64_t words = alignUp(count, wordBits) / wordBits;
  const std::uint64_t bytes = std::max(words * wordBytes, supply.offeredBytes() / wordBytes * wordBytes);
  const std::uint64_t storedBytes = alignUp(count, CHAR_BIT) / CHAR_BIT;
  const Address start = bytes == 0 ? 0 : allocate(bytes, wordBytes, supply);
  clearBytes(hostBytes(start), words * wordBytes);
  copyBytes(hostBytes(start), in_.take(storedBytes), storedBytes);
  stateAt<BitsState>(at + type.stateAt) = {start, 0, start + count / wordBits * wordBytes,
                                           static_cast<unsigned>(count % wordBits), start + bytes};
  part_.addRegion({.type = type.element, .at = start, .count = words, .container = &type, .owner = owner_});
}

Address Decoder::makeArray(const Codec& type, Address at, std::uint64_t count, BlockSupply& supply) {
  const Codec& element = *type.element;
  const Address state = at + type.stateAt;
  if (type.variety == Variety::Deque) return makeDeque(type, at, count, supply);
  if (type.variety == Variety::OwnedArray) {
    store(hostBytes(state), makeNewArray(element, count));
    return load(hostBytes(state));
  }
  const std::uint64_t offered = supply.offeredBytes();
  const std::uint64_t bytes =
      std::max(count * element.size, offered == 0 || element.size == 0 ? 0 : offered - offered % element.size);
  const Address start = bytes == 0 ? 0 : allocate(bytes, element.alignment, supply);
  if (type.variety == Variety::Valarray)
    stateAt<ValarrayState>(state) = {count, start};
  else
    stateAt<VectorState>(state) = {start, start + count * element.size, start + bytes};
  return start;
}

Address Decoder::makeDeque(const Codec& type, Address at, std::uint64_t count, BlockSupply& supply) {
  constexpr std::uint64_t leastMapSize = 8;
  const Codec& element = *type.element;
  const std::uint64_t chunkLength = DequeIterator::chunkLength(element.size);
  const std::uint64_t chunks = count / chunkLength + 1;
  auto& deque = stateAt<DequeState>(at + type.stateAt);
  const std::uint64_t offered = supply.offeredBytes() / sizeof(Address);
  deque.mapSize = offered != 0 ? std::max(offered, chunks) : std::max(leastMapSize, chunks + 2);
  deque.map = allocate(deque.mapSize * sizeof(Address), alignof(Address), supply);
  clearBytes(hostBytes(deque.map), deque.mapSize * sizeof(Address));
  const Address firstEntry = deque.map + (deque.mapSize - chunks) / 2 * sizeof(Address);
  for (std::uint64_t chunk = 0; chunk < chunks; ++chunk)
    store(hostBytes(firstEntry + chunk * sizeof(Address)),
          allocate(chunkLength * element.size, element.alignment, supply));
  deque.start =
      DequeIterator{.element = 0, .chunk = 0, .chunkEnd = 0, .mapEntry = firstEntry}.advancedBy(0, element.size);
  deque.finish = deque.start.advancedBy(count, element.size);
  return at;
}

Address Decoder::makeNewArray(const Codec& element, std::uint64_t count) {
  const std::uint64_t cookie = cookieBytes(graph_.types.plans().of(element.typeId));
  const Address block = allocate(cookie + count * element.size, element.alignment, format::BlockHeader::Form::Array);
  clearBytes(hostBytes(block), cookie);
  if (cookie != 0) store(hostBytes(block + cookie - sizeof count), count);
  return block + cookie;
}

void Decoder::makeBuckets(const Codec& type, Address at, BlockSupply& supply) {
  auto& table = stateAt<HashState>(at + type.stateAt);
  constexpr float leastLoadFactor = 1.0F / 1024;
  require(table.bucketCount != 0 && table.maxLoadFactor >= leastLoadFactor, "a hash table has no buckets");
  table.buckets = addressOf(&table.singleBucket);
  if (table.bucketCount == 1) return;
  part_.image.reserve(table.bucketCount, sizeof(Address));
  table.buckets = allocate(table.bucketCount * sizeof(Address), alignof(Address), supply);
  const double limit = std::floor(static_cast<double>(table.bucketCount) * table.maxLoadFactor);
  table.nextResize = static_cast<std::uint64_t>(std::min(limit, 0x1p62));
}

void Decoder::nodes(Elements contents, bool isDeferred, BlockSupply& supply) {
  const Codec& type = *contents.container;
  const NodeLayout& layout = type.nodes;
  if (type.variety == Variety::HashTable) makeBuckets(type, contents.at, supply);
  const bool mustWait = contents.count != 0 && needsWholeGraphForOrder(type);
  Nodes passing;
  contents.nodes = isDeferred || mustWait || part_.keepsRegions() ? &built_.nodes.emplace_front() : &passing;
  contents.nodes->addresses.resize(contents.count);
  if (type.stored->hashes != StoredHashes::None) contents.nodes->hashes.resize(contents.count);
  // Any others are allocated as they are read, perhaps by several threads.
  if (type.stored->hasAllocator || layout.isLone)
    for (Address& node : contents.nodes->addresses) {
      node = allocate(layout.size, layout.alignment, supply);
      if (!layout.isLone) continue;
      built_.looseBlocks.push_back({node, {static_cast<std::uint8_t>(std::countr_zero(layout.alignment))}});
      addLooseObjects({type.element, node + layout.valueAt}, node);
    }
  part_.addRegion(contents);
  elements(contents, isDeferred);
  isDeferred ? built_.unlinked.push_back(contents) : linkNodes(contents);
  if (mustWait) built_.unordered.push_back(contents);
}

void Decoder::makeEmpty(const Codec& type, Address at) {
  BlockSupply supply = supplyFor(type, at, {});
  if (type.kind == Kind::String) return static_cast<void>(makeString(type, at, nullptr, 0, supply));
  if (!type.hasNodes()) return static_cast<void>(makeArray(type, at, 0, supply));
  if (type.variety == Variety::HashTable) {
    stateAt<HashState>(at + type.stateAt).bucketCount = 1;
    stateAt<HashState>(at + type.stateAt).maxLoadFactor = 1;
    makeBuckets(type, at, supply);
  }
  Nodes none;
  linkNodes({type.element, at, 0, &type, &none});
}

}  // namespace rhizome::runtime::image
