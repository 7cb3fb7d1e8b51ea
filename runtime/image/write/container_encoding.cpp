// Containers: where their blocks are, how many elements they have, and those.
#include <climits>

#include "runtime/image/write/encoder.hpp"
#include "runtime/image/write/node_listing.hpp"

namespace rhizome::runtime::image {
namespace {

/// The blocks that a container took from its allocator, in the order in which a reader asks for them.
struct AllocatedBlocks final : Tracer {
  void reach(const Region& region) override {
    if (region.hasAllocator && !region.isPooled) blocks.push_back(region);
  }

  std::vector<Region> blocks;
};

bool isEmbedded(const Region& block) { return block.ownership == Ownership::Inline; }

BlockSource heapSourceOf(const Region& block) {
  return {static_cast<BlockSource::Origin>(block.form), static_cast<std::uint8_t>(block.allocatorAlignmentBits)};
}

}  // namespace

void Encoder::writeContents(const Codec& container, Address at) {
  if (container.stored->hasAllocator && !sources(container, at)) return part_.postponed.push_back({&container, at});
  if (container.kind == Kind::String) return string(container, at);
  if (container.kind == Kind::Bits) return bits(container, at);
  container.hasNodes() ? nodes(container, at) : array(container, at);
}

bool Encoder::sources(const Codec& container, Address at) {
  AllocatedBlocks found;
  try {
    container.plan->rule->trace(Memory(), at + container.planAt, found);
  } catch (const CopyError& error) {
    throw Unwritable{at, error.what()};
  }
  std::erase_if(found.blocks, [](const Region& block) { return block.isRedundant; });
  std::vector<BlockSource> sources;
  for (const Region& block : found.blocks) {
    if (isEmbedded(block) && !context_.hasPlaces) throw NeedsPlaces();
    const auto source =
        isEmbedded(block) ? context_.embeddings.sourceOf({block.address, block.limit()}) : heapSourceOf(block);
    if (!source) {
      out_.put(Sources::Postponed);
      return false;
    }
    sources.push_back(*source);
    part_.reservedBytes += std::uint64_t{1} << source->alignmentBits;
  }
  const auto isLikeFirst = [&](const BlockSource& one) {
    return !one.isEmbedded() && one.origin == sources[0].origin && one.alignmentBits == sources[0].alignmentBits;
  };
  if (std::ranges::all_of(sources, isLikeFirst)) {
    out_.put(Sources::Uniform);
    (sources.empty() ? BlockSource() : sources[0]).write(out_);
    return true;
  }
  out_.put(Sources::Listed);
  out_.number(sources.size());
  for (const BlockSource& source : sources) source.write(out_);
  for (const Region& block : found.blocks)
    if (isEmbedded(block)) context_.embeddings.markAsWritten({block.address, block.limit()});
  return true;
}

void Encoder::string(const Codec& type, Address at) {
  const StringState& state = stateAt<StringState>(at + type.stateAt);
  const std::uint64_t length = state.data == 0 ? 0 : state.length;
  const bool isShort = state.data == addressOf(&state.capacity);
  if (length > (isShort ? StringState::bufferBytes / type.element->size - 1 : state.capacity))
    throw Unwritable{at, "it is not a valid string"};
  out_.number(length);
  out_.bytes(hostBytes(state.data), length * type.element->size);
  addRegion({type.element, state.data, length + 1, &type});
}

void Encoder::bits(const Codec& type, Address at) {
  const BitsState& state = stateAt<BitsState>(at + type.stateAt);
  if (state.finish < state.start || state.finish > state.limit) throw Unwritable{at, "it is not a valid vector"};
  const std::uint64_t count = (state.finish - state.start) * CHAR_BIT + state.finishBit;
  out_.number(count);
  out_.bytes(hostBytes(state.start), alignUp(count, CHAR_BIT) / CHAR_BIT);
  if (count % CHAR_BIT != 0) out_.written().back() &= static_cast<std::byte>((1 << count % CHAR_BIT) - 1);
  addRegion({type.element, state.start, alignUp(count, 64) / 64, &type});
}

void Encoder::array(const Codec& type, Address at) {
  const Address state = at + type.stateAt;
  const std::uint64_t size = type.element->size;
  Elements elements{type.element, load(hostBytes(state)), 0, &type};
  if (type.variety == Variety::Vector) {
    const auto [start, finish, limit] = stateAt<VectorState>(state);
    if (start > finish || finish > limit || (limit != 0 && (start == 0 || size == 0)))
      throw Unwritable{at, "it is not a valid vector"};
    elements.count = start == finish ? 0 : (finish - start) / size;
  } else if (type.variety == Variety::Valarray) {
    elements.at = stateAt<ValarrayState>(state).data;
    elements.count = stateAt<ValarrayState>(state).size;
    check(type, at);
  } else if (type.variety == Variety::Deque) {
    const DequeState& deque = stateAt<DequeState>(state);
    elements.at = at;
    elements.count = deque.map == 0 ? 0 : deque.finish.distanceFrom(deque.start, size);
  } else {
    if (elements.at == 0) return out_.number(0);
    const std::optional<std::uint64_t> length = Memory().arrayLength(elements.at, *type.element->plan);
    if (!length) throw Unwritable{at, "the size of its array was not noted when it was allocated"};
    elements.count = *length;
  }
  addRegion(elements);
  elementsAfter(elements.count + (type.stored->isNullable ? 1 : 0), elements);
}

void Encoder::nodes(const Codec& type, Address at) {
  Nodes listed;
  listNodes(type, at, listed);
  Elements elements{type.element, at, listed.addresses.size(), &type, &listed};
  if (elements.count != 0 && type.plan && type.plan->rule->traits().isKeyedByAddress) {
    if (type.plan->rule->breaksInImage()) throw Unwritable{at, keyedByAddress};
    if (!context_.hasPlaces) throw NeedsPlaces();
  }
  if (type.variety == Variety::HashTable)
    part_.reservedBytes += stateAt<HashState>(at + type.stateAt).bucketCount * sizeof(Address);
  if (context_.hasPlaces || shouldDefer(elements)) elements.nodes = &part_.nodes.emplace_front(std::move(listed));
  addRegion(elements);
  elementsAfter(elements.count, elements);
}

}  // namespace rhizome::runtime::image
