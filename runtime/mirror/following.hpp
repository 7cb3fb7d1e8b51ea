// Keeps held variables the same on both sides, by comparing each side with what was last seen. A variable's memory is
// read only when a call shows that it is alive, since it may have gone out of scope.
#pragma once

#include "runtime/mirror/state.hpp"
#include "runtime/mirror/values.hpp"

namespace rhizome::runtime::mirror {

/// What the host has changed. Each includes those before it.
enum class HostChange : std::uint8_t { None, Numbers, Reseated, Shape };

/// Makes a variable of a held object. `isJustSent` says that the device has the host's very bytes.
void startFollowing(MirrorState& state, const Region& object, const std::string& name, bool isJustSent);

/// What to do with a value that both sides have changed.
enum class Purpose : std::uint8_t {
  Use,      ///< Throw `Conflict`.
  Replace,  ///< Leave it to the push or the forget that follows.
};

/// Takes what the host has changed in the variables within `host`, which must be alive. After `Shape`, some of it is
/// unsent.
HostChange followHost(MirrorState& state, AddressRange host, Purpose purpose = Purpose::Use);

/// Whether a live object lies on variables that have changed or ended. `lookAt` attends to them.
bool needsLook(MirrorState& state, const Region& object);
HostChange lookAt(MirrorState& state, const Region& object, Purpose purpose = Purpose::Use);
/// Drops the local variables that lay where a new object is.
void dropVariablesIn(MirrorState& state, AddressRange host);

/// Before a pull of everything: takes the changes that it cannot ignore. Throws `Conflict`.
void checkAllVariables(MirrorState& state);

/// After a closure's launch: gives the host what changed within `host`, but for containers whose end will be noticed.
void returnToHost(MirrorState& state, AddressRange host);

/// Whether a kernel has changed a pointer or a length of the variable's containers that meet `host`.
bool hasKernelReshaped(MirrorState& state, AddressRange host);
/// The pointer or container of a variable at a host address, unless a kernel has changed it.
std::optional<Value> unchangedLinkAt(MirrorState& state, Address host);
/// Empties those on the device, because the host has taken their blocks. Returns whether there were any.
bool vacateVariables(MirrorState& state, std::span<const Address> slots);
/// Of the value at a host address; empty unless that lies in a variable.
std::string pathOfVariable(MirrorState& state, Address host);

}  // namespace rhizome::runtime::mirror
