#include "runtime/mirror/byte_storage.hpp"

#include "runtime/graph/byte_storage.hpp"
#include "runtime/graph/path.hpp"

namespace rhizome::mirror {

void refuseHostObjectsInBytes(Store& store, const graph::Layout& layout, std::span<Resident* const> homes) {
  graph::refuseHostObjectsInBytes(store.plans(), layout, [&](std::uint32_t index) {
    const graph::Segment& segment = layout.segments()[index];
    const Resident* const home =
        homes.empty() ? store.ledger.holding(Interval::of(segment.address, segment.size)) : homes[index];
    return !home || store.ledger.storage.meets(home->onDevice());
  });
}

void refuseDeviceObjectsInBytes(Store& store, const DeviceGraph& device, std::span<const graph::Region> regions) {
  if (!store.plans().program()->storageUse.writes()) return;
  Ledger& ledger = store.ledger;
  const auto isSuspect = [&](std::uint32_t index) {
    const Resident* const home = ledger.atDevice(regions[index].address);
    if (!home) return true;
    return home->standing != Resident::Standing::Parameters && ledger.storage.meets(home->onDevice()) &&
           (!home->isHeld() || ledger.written.meets(home->onDevice()));
  };
  graph::HostMappings mappings;
  const auto isNewPointer = [&](std::uint32_t /*index*/, Address word, Address value) {
    if (!ledger.atDevice(value) && !store.arenas.contains(value) &&
        !graph::isSymbolicPointer(store.plans(), value, mappings))
      return false;
    const Resident* const home = ledger.atDevice(word);
    return !home || !home->isHeld() || graph::Memory().read(word - home->shift()) != value;
  };
  if (const auto found = graph::StorageSearch{store.plans(), device, regions, isSuspect, isNewPointer}.run())
    graph::Paths(store.plans(), device, regions)
        .refuse(found->region, found->word, graph::Obstacle(graph::devicePointerInBytes));
}

}  // namespace rhizome::mirror
