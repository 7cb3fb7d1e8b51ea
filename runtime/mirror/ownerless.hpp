// Blocks that a mirror holds without their container: loose ones, and those that only views have led to. Nothing tells
// it which objects in them are still alive, so it catches up whenever a call shows it the container.
#pragma once

#include "runtime/mirror/state.hpp"
#include "runtime/traverse/layout.hpp"
#include "runtime/types/rule.hpp"

namespace rhizome::runtime::mirror {

/// Gives up the objects in such a block that lie in `dead`, which has the host's addresses.
void dropElements(MirrorState& state, Resident& block, const AddressRanges& dead);

/// Before a push or a pull of the host's container at `slot`, which the device lacks: takes its blocks from the
/// variables that had them, and gives up what is no longer an element.
void catchUpWith(MirrorState& state, const Rule& rule, Address slot);

/// Before `region` of the host is sent: the elements that the host has added to a loose array are missing. Throws
/// `Conflict`.
void growLoose(MirrorState& state, Resident& array, const Region& region);

/// Drops the loose blocks of a graph in which the host may have put other values, and returns whether there were any.
/// Throws `Conflict` if that would lose results.
bool dropRefilled(MirrorState& state, const Layout& layout);
/// Throws `Conflict` if a pull of a region of the device would overwrite such values, which may be the keys of a map,
/// or links between nodes that the host has changed.
void refuseRefilled(MirrorState& state, const Region& pulled);

/// Before a graph is sent: prepares the blocks that its containers will take over. Returns their segments.
std::vector<std::uint32_t> prepareAdoption(MirrorState& state, const Layout& layout);

}  // namespace rhizome::runtime::mirror
