#include "runtime/mirror/packing.hpp"

#include "runtime/marshal/row_listing.hpp"

namespace rhizome::runtime::mirror {

Packing::Packing(MirrorState& state, Rows rows)
    : state_(state), rows_(allowsPackedRows(*state.plans().program()) ? rows : Rows::Apart) {}

bool Packing::suits(const Region& onHost) const {
  // What a variable refers to is a variable too.
  const auto isReference = [](const Slot& slot) { return slot.rule->shape() == Rule::Shape::Reference; };
  // A traversal of the device's objects asks about no other pointer or container.
  const Rule* const rule = onHost.ownership == Ownership::Inline ? onHost.plan->rule : nullptr;
  return !onHost.isDiffed && (!rule || rule->chain()) && PackedRows::suits(onHost, rows_) &&
         std::ranges::none_of(onHost.plan->slots, isReference) && omittedOffsetsOf(state_.plans(), *onHost.plan);
}

void Packing::accept(const PackedRows& rows) const {
  const PackedRows::Facts& facts = rows.facts();
  if (facts.isSimple) return;
  const auto hasFixedMembers = [&](const Plan* plan) { return omittedOffsetsOf(state_.plans(), *plan).has_value(); };
  // What a pointer on the stack leads to is a variable, and a kernel can free what no row owns without a trace.
  const bool mayLoseRows = facts.hasUnownedRows && (state_.view.mayFree() || !heapBlockAt(rows.holder().address));
  if (facts.hasControlBlocks || !facts.segments.empty() || !facts.others.empty() || mayLoseRows ||
      !std::ranges::all_of(facts.plans, hasFixedMembers))
    throw PackingRefused();
  std::atomic<bool> areKnown = true;
  rows.forEachRowInParallel([&](const Row& row, Address /*device*/) {
    if (!row.isInner() && !markHeapBlock(row.host)) areKnown = false;
  });
  if (!areKnown) throw PackingRefused();
}

bool Packing::describes(const PackedArray* array, const Region& region) const {
  if (!array || rows_ == Rows::Apart || region.isDiffed || region.isIncludedByPointer) return false;
  const Region& sent = array->rows.holder();
  const ResidencyMap& residents = state_.residents;
  return sent.count == region.count && sent.plan->typeId == region.plan->typeId &&
         sent.plan->slots.size() == region.plan->slots.size() &&
         !array->rows.lacksVtablesFor(*state_.plans().program()) &&
         (!array->rows.isOfArray() ||
          (residents.unsent.matches(array->omitted) && residents.hostOnly.matches(array->opaque)));
}

bool Packing::relyOnHeld(const Region& onHost) {
  PackedArray* const array = state_.residents.packedAtHost(onHost.address);
  return describes(array, onHost) && relyOn(*array);
}

bool Packing::relyOnIntact(const Region& onDevice) {
  PackedArray* const array = state_.residents.packedAtDevice(onDevice.address);
  return describes(array, onDevice) && isIntact(*array) && relyOn(*array);
}

bool Packing::relyOnSynced(const Region& onHost, const std::byte* holder) {
  PackedArray* const array = state_.residents.packedAtHost(onHost.address);
  if (!describes(array, onHost) || !isIntact(*array)) return false;
  if (array->isWatched()) return array->rows.hashOfShape(holder) == array->hashOfShape && relyOn(*array);
  try {
    return listRows(state_.plans(), Layout({}), {&onHost, 1}, /*hasHeaders=*/false)[0].hashOfShape() ==
               array->hashOfShape &&
           relyOn(*array);
  } catch (const PackingRefused&) {
    return false;
  }
}

bool Packing::isIntact(PackedArray& array) {
  if (!state_.isFreed(*state_.residents.atDevice(array.holder().start)) && array.hasKeptItsShape(state_.buffer))
    return true;
  state_.residents.unpack(array);
  return false;
}

bool Packing::relyOn(PackedArray& array) {
  if (std::ranges::count(reliedOn_, &array, &std::shared_ptr<PackedArray>::get) == 0)
    reliedOn_.push_back(array.shared_from_this());
  return true;
}

AddressRanges holdersAmong(std::span<const Region> regions) {
  AddressRanges holders;
  for (const Region& region : regions)
    if (region.isPacked) holders.add(region.bytes());
  return holders;
}

void withPacking(MirrorState& state, const std::function<void(Packing&)>& examine) {
  for (Rows rows = Rows::Packed;;) {
    Packing packing(state, rows);
    const auto wasRight = [&] { return std::ranges::none_of(packing.reliedOn(), &PackedArray::isUnpacked); };
    try {
      examine(packing);
      if (wasRight()) return;
    } catch (const PackingRefused& refusal) {
      rows = fewerRows(rows, refusal);
    } catch (const GraphError&) {
      if (wasRight()) throw;
    }
  }
}

}  // namespace rhizome::runtime::mirror
