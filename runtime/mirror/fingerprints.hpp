// Tells whether the host has changed the elements in a container's block since both sides last had the same. It is
// asked when the container itself has changed, since an assignment or an `erase` may reuse the block for other values.
#pragma once

#include "runtime/mirror/state.hpp"

namespace rhizome::runtime::mirror {

/// Never 0, which stands for none.
std::size_t fingerprintOf(const std::byte* bytes, std::uint64_t size);

/// Both sides have the same `elements` in a block that has just been given its owner.
void takeFingerprint(ResidencyMap& residents, Resident& block, const Region& elements);
/// Likewise for the blocks of a variable that has just been sent.
void takeFingerprints(ResidencyMap& residents, const Region& variable);
/// After `host`, a part of the block, was sent or pulled.
void refreshFingerprint(Resident& block, AddressRange host);

/// Whether the host has changed the elements, or those within `host`, which are alive. Only the first 4 KiB of the
/// block are compared, with those of the strings and rows there. A plain array's are compared as a whole.
bool hasHostRefilled(ResidencyMap& residents, const Resident& block, AddressRange host = allAddresses);

/// Whether it has changed the characters of a string of up to 4 KiB in `part` of a variable, which may have ended. Even
/// a move assignment may leave the string's own bytes as they were.
bool hasHostRewritten(ResidencyMap& residents, const Variable& variable, AddressRange part);
/// Whether it has done that, or has changed `part` itself, which must be alive.
bool hasHostChanged(ResidencyMap& residents, const Variable& variable, AddressRange part);

/// Whether the host has linked a node to other nodes.
bool hasHostRelinked(const Resident& block, const Plan& node);

/// Whether the host's `elements` may be those of a freed array of objects with pointers, after a move.
bool mayHaveMovedTo(const Resident& array, const Region& elements);

/// Whether kernels may have changed the elements of a container's array. It downloads a small one to tell.
bool hasNewElements(MirrorState& state, const Resident& array);

}  // namespace rhizome::runtime::mirror
