#include "runtime/mirror/headers.hpp"

#include "runtime/marshal/kernel_block.hpp"
#include "runtime/mirror/eviction.hpp"

namespace rhizome::runtime::mirror {

void allocateWithHeader(MirrorBuffer& buffer, Resident& resident) {
  resident.isInArena = false;
  resident.hasHeader = true;
  resident.allocation = resident.onDevice();
  if (resident.isStatic()) return;
  const std::uint64_t own = std::uint64_t{1} << resident.alignmentBits;
  // Devices read fastest from the start of a cache line.
  const std::uint64_t alignment = std::max<std::uint64_t>(own, resident.size >= 4096 ? 256 : format::granule);
  const std::uint64_t skew = resident.host % own;
  resident.allocation = buffer.allocate(alignment + alignUp(skew + resident.size, format::granule));
  resident.device = alignUp(resident.allocation.start + sizeof(format::BlockHeader), alignment) + skew;
}

void addHeadersToResidents(MirrorState& state) {
  ResidencyMap& residents = state.residents;
  // Moving some may unpack others.
  while (!residents.denseRows.empty()) {
    const AddressRange dense = residents.denseRows.back();
    residents.denseRows.pop_back();
    std::vector<Resident> copies;
    std::vector<Move> moves;
    for (Resident* resident : residents.listOnDevice(dense)) {
      allocateWithHeader(state.buffer, copies.emplace_back(*resident));
      moves.push_back({resident, copies.back().device - resident->device});
    }
    state.buffer.reserve();
    state.buffer.prefetch({&dense, 1});
    // Neighbours then travel as one piece.
    for (const Resident& copy : copies)
      if (copy.size < largeBytes) std::ignore = state.buffer.edit(copy.allocation);
    relocate(state, moves);
    for (const Resident& copy : copies) {
      residents.add(copy);
      state.buffer.write(copy.device - sizeof(format::BlockHeader), headerOfHostBlock(copy.size));
    }
    residents.written.remove(dense);
    state.buffer.free(dense);
  }
}

void freeUnusedDenseRows(MirrorState& state) {
  std::erase_if(state.residents.denseRows, [&](AddressRange dense) {
    const bool isUnused = state.residents.listOnDevice(dense).empty();
    if (isUnused) state.buffer.free(dense);
    return isUnused;
  });
}

void addHeaders(MirrorState& state) {
  for (const auto& array : std::vector(state.residents.packed())) {
    if (array->rows.hasHeaders()) continue;
    if (array->hasKeptItsShape(state.buffer))
      array->addHeaders(state.buffer, state.residents.written);
    else
      state.residents.unpack(*array);
    ++state.residents.generation;
  }
  addHeadersToResidents(state);
}

}  // namespace rhizome::runtime::mirror
