// Makes residents of packed rows, as if each had been sent by itself.
#include "runtime/mirror/fingerprints.hpp"

namespace rhizome::runtime::mirror {
namespace {

/// What a block that is not a simple row has besides its place.
void follow(ResidencyMap& residents, const PackedArray& array, const Row& row, Resident& resident) {
  const Region objects{
      .address = row.host, .plan = &array.rows.planOf(row), .count = row.used / array.rows.planOf(row).size};
  const bool hasElements = array.hasElements(row);
  const bool isOfHolder = array.rows.holder().bytes().contains(AddressRange::of(row.owner, 1));
  resident.rank = ++residents.lastRank;
  resident.spareBytes = row.isArrayOfOwner ? row.size - row.used : 0;
  if (const auto seen = row.ownership == Ownership::Storage ? array.seenAt(resident.device) : nullptr) {
    if (hasElements && resident.isPlain)
      resident.fingerprint = fingerprintOf(seen.get(), std::min<std::uint64_t>(row.used, largestVariable));
    else if (isOfHolder)
      resident.sample = seen;
  }
  resident.isFreedOnHost = array.watch.value().endedWatchOf(row.host);
  if (!resident.isFreedOnHost) {
    const std::optional<HeapBlock> block = resident.isBlock() ? std::nullopt : heapBlockAt(row.host);
    resident.isWhole = !block || resident.onHost().contains(AddressRange::of(block->start, block->size));
    watchForFree(residents, resident, hasElements ? &objects : nullptr);
  }
  residents.reindex(resident);
}

}  // namespace

/// The rows' allocations take in the padding between them, so that all of the array's is freed with them.
void ResidencyMap::unpack(PackedArray& array) {
  const std::shared_ptr<PackedArray> kept = array.shared_from_this();
  std::erase(packed_, kept);
  array.isUnpacked = true;
  const bool hasHeaders = array.rows.hasHeaders();
  if (!hasHeaders && !array.allocation.empty()) denseRows.push_back(array.allocation);
  Resident* last = nullptr;
  array.rows.forEachRow(allAddresses, [&](const Row& row, Address device) {
    const Plan& plan = array.rows.planOf(row);
    const Region objects{.address = device, .plan = &plan, .count = row.used / plan.size};
    const OmittedOffsets& omitted = array.omittedFrom(row);
    for (Address object = device; !omitted.all.empty() && object < objects.end(); object += plan.size) {
      for (const AddressRange& member : omitted.all) unsent.add(member.movedBy(object));
      for (const AddressRange& member : omitted.opaque) hostOnly.add(member.movedBy(object));
    }
    if (row.isInner()) {
      last->isPlain = last->isPlain && plan.isPlain();
      return;
    }
    Resident resident{{row.host, device, row.size}};
    resident.allocation = {last ? last->allocation.end : array.allocation.start,
                           alignUp(device + row.extent().size(), hasHeaders ? format::granule : 1)};
    resident.form = {objects.alignmentBits(), row.isNewArray ? format::BlockHeader::Form::Array : objects.form};
    resident.ownership = row.ownership;
    resident.alignmentBits = objects.alignmentBits();
    resident.isPlain = plan.isPlain();
    resident.hasHeader = hasHeaders;
    resident.isArrayOfOwner = row.isArrayOfOwner;
    resident.ownerSlot = row.owner;
    last = &add(resident);
    if (row.ownership != Ownership::Storage) addRoot(objects);
    if (array.isWatched()) follow(*this, array, row, *last);
  });
  if (last) last->allocation.end = array.allocation.end;
}

}  // namespace rhizome::runtime::mirror
