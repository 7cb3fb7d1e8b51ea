// The objects that a part holds in their own right: blocks that nothing owns, and what shared pointers own.
#include <fmt/format.h>

#include "runtime/image/read/decoder.hpp"
#include "runtime/support/heap_blocks.hpp"

namespace rhizome::runtime::image {
namespace {

using Origin = BlockSource::Origin;

[[noreturn]] void rejectWithoutControlBlock(const Codec& object) {
  throw FormatError(
      fmt::format("it has a shared_ptr to a '{}', and this program has no control block for one", object.stored->name));
}

Address hostBlockOf(Address embedded) { return heapBlockAt(embedded).value_or(HeapBlock()).start; }

}  // namespace

void Decoder::block() {
  const StoredBlock header = part_.readBlockHeader();
  for (const StoredRun& run : header.runs)
    if (const Codec& type = typeAt(run.type); type.isSkipped) return skipper_.block(header, nullptr, &type);

  std::uint64_t size = 0;
  std::uint32_t alignment = 1;
  const Codec* resized = nullptr;
  for (const auto& [index, count, kind] : header.runs) {
    const Codec& type = typeAt(index);
    const std::uint64_t storedSize = std::max<std::uint64_t>(type.stored->size, 1);
    require(type.variety != Variety::ControlBlock, "a control block has no owner");
    if (kind == RunKind::Reserved)
      part_.image.reserve(count, storedSize);
    else
      part_.claim(count, kind == RunKind::Stale ? storedSize : type.leastBytes, kind == RunKind::Deferred);
    if (type.size != type.stored->size && !resized) resized = &type;
    if (resized && (resized != &type || header.source.isEmbedded()))
      throw FormatError(
          fmt::format("the size of '{}' has changed, and one lies among other data", resized->stored->name));
    // A later traversal tells the header of a lone list from its nodes by the size of its block.
    size += count * type.size + (type.nodes.isLone && type.variety == Variety::List ? 1 : 0);
    alignment = std::max(alignment, type.alignment);
  }

  Elements next = allocateLooseBlock(header, size, alignment);
  const std::size_t firstRegion = part_.regions.size();
  const Address start = header.source.isEmbedded() ? hostBlockOf(next.at) : next.at - header.skew;
  for (const auto& [index, count, kind] : header.runs) {
    next.type = &typeAt(index);
    next.count = count;
    next.isStale = kind >= RunKind::Stale;
    require(next.at % next.type->alignment == 0, "an object is misaligned");
    next.at = part_.regions.emplace_back(next)[count];
  }
  for (std::size_t index = 0; index < header.runs.size(); ++index) {
    const Elements run = part_.regions[firstRegion + index];
    const RunKind kind = header.runs[index].kind;
    if (!run.isStale) {
      if (run.isLoose) addLooseObjects(run, start);
      elements(run, kind == RunKind::Deferred);
      continue;
    }
    const std::byte* const bytes = kind == RunKind::Stale ? in_.take(run.count, run.type->stored->size) : nullptr;
    if (bytes && run.type->isUnchanged)
      copyBytes(hostBytes(run.at), bytes, run.count * run.type->size);
    else
      clearBytes(hostBytes(run.at), run.count * run.type->size);
  }
}

Elements Decoder::allocateLooseBlock(const StoredBlock& header, std::uint64_t size, std::uint32_t alignment) {
  const BlockSource& source = header.source;
  if (source.isEmbedded()) {
    require(size <= source.size, "an object is larger than its place");
    const auto [at, host] = graph_.embed(source, 1);
    return {.at = at, .owner = owner_, .isLoose = host.isLoose};
  }
  require(source.origin <= Origin::Malloc, "a block has an unknown source");
  if (const std::uint64_t asked = std::uint64_t{1} << source.alignmentBits; asked > alignment)
    part_.image.reserve(1, asked);
  const BlockForm form{std::max<std::uint8_t>(source.alignmentBits, std::countr_zero(alignment)),
                       static_cast<format::BlockHeader::Form>(source.origin), false, 0, header.skew + size};
  const Address block = built_.allocate(form.size, form);
  clearBytes(hostBytes(block), header.skew);
  built_.looseBlocks.push_back({block, form});
  return {.at = block + header.skew, .owner = owner_, .isLoose = true};
}

void Decoder::addLooseObjects(const Elements& objects, Address block) {
  const Codec& type = *objects.type;
  if (type.typeId == format::none || type.isDense || objects.count == 0) return;
  const Plan& plan = graph_.types.plans().ownedOnly().of(type.typeId);
  built_.looseObjects.push_back(
      {.address = objects.at, .plan = &plan, .count = objects.count, .from = block, .ownership = Ownership::View});
}

void Decoder::sharedObject(SharedObjectEntry& entry) {
  const std::uint64_t header = in_.number();
  entry = {};
  entry.kind = static_cast<SharedKind>(header % 4);
  if (entry.kind == SharedKind::Expired) {
    // Without any, the program has no weak pointer that could tell.
    if (const ControlBlockClass* any = graph_.types.anyControlBlock(/*mustPoint=*/false))
      entry.controlBlock = makeControlBlock(*any);
    return;
  }
  const Codec& type = typeAt(header >> 2);
  entry.type = &type;
  if (type.isSkipped) return skipper_.sharedObject(header, nullptr, &type);
  require((type.variety == Variety::ControlBlock) == (entry.kind == SharedKind::ControlBlock),
          "a control block has no owner");
  if (entry.kind == SharedKind::Array) return sharedArray(type, entry);

  part_.claim(1, type.leastBytes);
  if (entry.kind == SharedKind::ControlBlock) return customControlBlock(type, entry);
  const ControlBlockClass* const kind = graph_.types.controlBlockFor(type, /*isArray=*/false);
  if (!kind) rejectWithoutControlBlock(type);
  entry.controlBlock = makeControlBlock(*kind);
  entry.object = entry.controlBlock + kind->objectAt;
  if (kind->layout == ControlBlockClass::Layout::Pointing) {
    const Address pointer = std::exchange(entry.object, allocate(type.size, type.alignment));
    store(hostBytes(pointer), entry.object + type.offsetOfBase(kind->object->typeId).value_or(0));
    clearBytes(hostBytes(entry.object), type.size);
  }
  part_.addRegion({.type = &type, .at = entry.object, .owner = owner_});
  value(type, entry.object);
}

void Decoder::customControlBlock(const Codec& type, SharedObjectEntry& entry) {
  const ControlBlockClass* const kind =
      type.lacksVtable ? nullptr : graph_.types.controlBlockWithVtable(type.vtablePointers[0].second);
  if (!kind || kind->layout != ControlBlockClass::Layout::Custom) rejectWithoutControlBlock(type);
  BlockSupply supply;
  BlockSource& source = supply.sources.usual = BlockSource::read(in_);
  if (source.origin == Origin::NewDeleteResource) supply.resource = addressOf(std::pmr::new_delete_resource());
  if (source.origin == Origin::OtherResource) supply.resource = addressOf(&graph_.resource);
  const bool isUsual = source.origin == Origin::New && source.alignmentBits == 0;
  require(!source.isEmbedded() && (isUsual || type.stored->hasAllocator), "a block has an unknown source");
  entry.object = entry.controlBlock = allocate(type.size, type.alignment, supply);
  const Elements block{.type = &type, .at = entry.object, .owner = owner_};
  part_.addRegion(block);
  slice({block, 0, 1});
  require(supplyFor(type, entry.object, {}).resource == supply.resource, "a block is not from its allocator");
}

void Decoder::sharedArray(const Codec& type, SharedObjectEntry& entry) {
  const std::uint64_t header = in_.number();
  const std::uint64_t count = header >> 1;
  part_.claim(count, type.leastBytes, header % 2 != 0);
  entry.isEmpty = count == 0;
  const bool ownsNull = count == 0 && type.typeId == format::none;
  const ControlBlockClass* const kind = ownsNull ? graph_.types.anyControlBlock(/*mustPoint=*/true)
                                                 : graph_.types.controlBlockFor(type, /*isArray=*/true);
  if (!kind) rejectWithoutControlBlock(type);
  if (kind->layout == ControlBlockClass::Layout::AfterArray) {
    // As `make_shared` does, since the control block frees that many elements' worth.
    const Codec& block = *kind->block;
    const std::uint64_t tail = block.size + (std::max(block.alignment, type.alignment) - type.alignment);
    entry.object = allocate((count + (tail + type.size - 1) / type.size) * type.size, type.alignment);
    entry.controlBlock = makeControlBlock(*kind, alignUp(entry.object + count * type.size, block.alignment));
    store(hostBytes(entry.controlBlock + kind->countAt), count);
  } else {
    entry.controlBlock = makeControlBlock(*kind);
    if (!ownsNull) entry.object = makeNewArray(type, count);
  }
  store(hostBytes(entry.controlBlock + kind->objectAt), entry.object);
  const Elements array{.type = &type, .at = entry.object, .count = count, .owner = owner_};
  part_.addRegion(array);
  elements(array, header % 2 != 0);
}

/// It is allocated unless it has a place.
Address Decoder::makeControlBlock(const ControlBlockClass& kind, Address at) {
  const Codec& block = *kind.block;
  if (at == 0) at = allocate(block.size, block.alignment);
  clearBytes(hostBytes(at), block.size);
  store(hostBytes(at), block.vtablePointers[0].second);
  return at;
}

}  // namespace rhizome::runtime::image
