#include "runtime/mirror/byte_storage.hpp"

#include "runtime/marshal/byte_storage.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime::mirror {

void refuseHostObjectsInBytes(MirrorState& state, const Layout& layout, std::span<Resident* const> homes) {
  runtime::refuseHostObjectsInBytes(state.plans(), layout, [&](std::uint32_t index) {
    const Segment& segment = layout.segments()[index];
    const Resident* const home =
        homes.empty() ? state.residents.holding(AddressRange::of(segment.address, segment.size)) : homes[index];
    return !home || state.residents.storage.meets(home->onDevice());
  });
}

void refuseDeviceObjectsInBytes(MirrorState& state, const MirrorView& device, std::span<const Region> regions) {
  if (!state.plans().program()->storageUse.writes()) return;
  ResidencyMap& residents = state.residents;
  const auto isSuspect = [&](std::uint32_t index) {
    const Resident* const home = residents.atDevice(regions[index].address);
    if (!home) return true;
    return home->status != Resident::Status::Parameters && residents.storage.meets(home->onDevice()) &&
           (!home->isHeld() || residents.written.meets(home->onDevice()));
  };
  HostMappings mappings;
  const auto isNewPointer = [&](std::uint32_t /*index*/, Address word, Address value) {
    if (!residents.atDevice(value) && !state.arenas.contains(value) &&
        !isSymbolicPointer(state.plans(), value, mappings))
      return false;
    const Resident* const home = residents.atDevice(word);
    return !home || !home->isHeld() || Memory().read(word - home->shift()) != value;
  };
  if (const auto found = StorageSearch{state.plans(), device, regions, isSuspect, isNewPointer}.run())
    Paths(state.plans(), device, regions).refuse(found->region, found->word, CopyError(devicePointerInBytes));
}

}  // namespace rhizome::runtime::mirror
