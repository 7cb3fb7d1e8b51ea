#include "runtime/mirror/packing.hpp"

#include "runtime/traverse/traversal.hpp"

namespace rhizome::runtime::mirror {

Packing::Packing(MirrorState& state, Rows rows)
    : state_(state), isAllowed_(rows == Rows::Packed && allowsPackedRows(*state.plans().program())) {}

bool Packing::suits(const Region& onHost) const {
  return isAllowed_ && !onHost.isDiffed && PackedRows::suits(onHost) && omittedOffsetsOf(state_.plans(), *onHost.plan);
}

/// The view may have widened since the array was sent, and so have more to say about its elements.
bool Packing::describes(const PackedArray* array, const Region& region) const {
  if (!array || !suits(region)) return false;
  const Region& sent = array->rows.array();
  return sent.count == region.count && sent.plan->typeId == region.plan->typeId &&
         sent.plan->slots.size() == region.plan->slots.size() &&
         omittedOffsetsOf(state_.plans(), *region.plan) == array->omitted.members &&
         !array->rows.lacksVtablesFor(*state_.plans().program()) && state_.residents.unsent.matches(array->omitted) &&
         state_.residents.hostOnly.matches(array->omitted);
}

bool Packing::relyOnHeld(const Region& onHost) {
  PackedArray* const array = state_.residents.packedAtHost(onHost.address);
  return describes(array, onHost) && relyOn(*array);
}

bool Packing::relyOnIntact(const Region& onDevice) {
  PackedArray* const array = state_.residents.packedAtDevice(onDevice.address);
  return describes(array, onDevice) && isIntact(*array) && relyOn(*array);
}

bool Packing::relyOnSynced(const Region& onHost) {
  PackedArray* const array = state_.residents.packedAtHost(onHost.address);
  if (!describes(array, onHost) || !isIntact(*array)) return false;
  const std::optional<PackedRows> now = PackedRows::measure(state_.plans(), onHost, {}, /*hasHeaders=*/true);
  return now && now->hasSameRows(array->rows) && relyOn(*array);
}

bool Packing::isIntact(PackedArray& array) {
  if (!state_.isFreed(*state_.residents.atDevice(array.elements().start)) && array.hasKeptItsShape(state_.buffer))
    return true;
  state_.residents.unpack(array);
  return false;
}

bool Packing::relyOn(PackedArray& array) {
  if (std::ranges::count(reliedOn_, &array, &std::shared_ptr<PackedArray>::get) == 0)
    reliedOn_.push_back(array.shared_from_this());
  return true;
}

void withPacking(MirrorState& state, const std::function<void(Packing&)>& examine) {
  for (Rows rows = Rows::Packed;;) {
    Packing packing(state, rows);
    const auto wasRight = [&] { return std::ranges::none_of(packing.reliedOn(), &PackedArray::isUnpacked); };
    try {
      examine(packing);
      if (wasRight()) return;
    } catch (const PackingRefused&) {
      rows = Rows::Apart;
    } catch (const GraphError&) {
      if (wasRight()) throw;
    }
  }
}

}  // namespace rhizome::runtime::mirror
