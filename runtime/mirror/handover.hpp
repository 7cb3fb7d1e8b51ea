// What a mirror does when the host moves blocks between containers. The blocks stay where they are on the device, with
// the results in them. Between two owners a block is "loose": it is held like an array that a span leads to.
#pragma once

#include "runtime/mirror/eviction.hpp"
#include "runtime/mirror/values.hpp"

namespace rhizome::runtime::mirror {

/// Says whether the host still has a block that is not watched. Without one, such a block goes with its owner.
using IsAlive = std::function<bool(const Resident&)>;

/// Empties held pointers and containers on the device, so that a launch that needs them takes the host's. The blocks
/// that the host still has come loose, and the others are dropped. Making one changes nothing.
class Vacancy {
 public:
  /// Both lists have the device's addresses. What the `dead` objects own is treated likewise, but they are left as they
  /// are.
  Vacancy(MirrorState& state, std::vector<Region> links, std::span<const Region> dead = {},
          const IsAlive& isAlive = {});

  /// One that drops every block, so that the host's are sent afresh.
  static Vacancy withoutKeeping(MirrorState& state, std::vector<Region> links, std::span<const Region> dead = {});

  /// Whether kernels may have written to a block that is to be dropped, although the host may still have it.
  [[nodiscard]] bool losesResults() const;
  /// Returns the pointers and containers that it has left unsent.
  std::vector<AddressRange> apply();

  OwnedBlocks dropped;

 private:
  Vacancy(const OwnedBlocks::Stays& stays, MirrorState& state, std::vector<Region> links, std::span<const Region> dead);

  MirrorState& state_;
  std::vector<Region> links_;
};

/// A held pointer or container, on the device.
struct HeldLink {
  Region region;
  Address host = 0;
};

/// Those at some addresses of the host. It traverses all that is held. `paths` gets the path of each.
std::vector<HeldLink> heldLinksAt(MirrorState& state, const std::set<Address>& slots,
                                  std::vector<std::string>* paths = nullptr);

/// Whether a kernel has changed which blocks a container owns, their order, or its length. It cannot see lost blocks.
bool hasOtherBlocks(MirrorState& state, const HeldLink& link);

/// The short way for a variable's vector, string or `unique_ptr` that the host has given a held block, as by a swap. It
/// leaves the launch cache valid. Returns false, with nothing changed, for any other change.
bool reseat(MirrorState& state, const Value& link);

}  // namespace rhizome::runtime::mirror
