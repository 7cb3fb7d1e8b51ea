#include "runtime/mirror/algorithm_ranges.hpp"

#include "runtime/mirror/following.hpp"
#include "runtime/mirror/upload.hpp"

namespace rhizome::runtime::mirror {
namespace {

constexpr const char* reshapedByKernel =
    "a kernel has resized or swapped it in the mirror; pull it before you give it to an algorithm";

}  // namespace

void followRange(MirrorState& state, const detail::AnyObject& container) {
  ResidencyMap& residents = state.residents;
  const TypeHandle handle = findType(container.root);
  requireSameModule(state, handle);
  const Region object{
      .address = addressOf(container.address), .plan = &state.plans().of(handle.type), .ownership = Ownership::Pointee};
  const AddressRange bytes = object.bytes();
  if (const Resident* const home = residents.holding(bytes); home && state.isFreed(*home))
    throw Conflict("", freedOnDevice);

  if (needsLook(state, object)) {
    lookAt(state, object);
  }
  if (!residents.variables.holding(bytes) || !residents.holdsSlot(bytes.start)) {
    const PlacedGraph graph = admit(state, {&object, 1});
    if (!residents.variables.holding(bytes))
      startFollowing(state, object, "range", /*isJustSent=*/graph.isNew[graph.layout.segmentOf(0)]);
    if (followHost(state, bytes) == HostChange::Shape) admit(state, {&object, 1});
  }
  if (hasKernelReshaped(state, bytes)) throw Conflict(pathOfVariable(state, bytes.start), reshapedByKernel);
}

bool hasReshapedOwner(MirrorState& state, const Resident& block) {
  if (block.ownership != Ownership::Storage) return false;
  const AddressRange slot = AddressRange::of(block.ownerSlot, sizeof(Address));
  if (state.residents.variables.holding(slot)) return hasKernelReshaped(state, slot);
  const Resident* const holder = block.isArrayOfOwner ? state.residents.holding(slot) : nullptr;
  return holder && state.residents.written.meets(slot.movedBy(holder->shift())) &&
         state.buffer.read<Address>(slot.start + holder->shift()) != block.device;
}

void refuseOutdatedViews(MirrorState& state, const Layout& layout) {
  for (const Region& region : layout.regions()) {
    if (!region.isBorrowed() || region.parent == format::none) continue;
    // The views of a deque are in a vector that the kernel owns.
    const Region& holder = layout.regions()[region.parent];
    if (region.parent != 0 && (holder.parent != 0 || !holder.isBlock())) continue;
    const Resident* const block = state.residents.holding(region.bytes());
    if (block && hasReshapedOwner(state, *block))
      throw Conflict(pathOfVariable(state, block->ownerSlot), reshapedByKernel);
  }
}

}  // namespace rhizome::runtime::mirror
