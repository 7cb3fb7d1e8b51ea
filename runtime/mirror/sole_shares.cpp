// Finds the shared objects that only one object keeps alive, by trial deletion: a control block that counts more owners
// than were found inside that object has one outside, and so survives, with all that it owns.
#include "runtime/mirror/resident_roots.hpp"

#include "runtime/traverse/traversal.hpp"

namespace rhizome::runtime::mirror {
namespace {

/// The host's memory as if an object owned nothing. It may itself lie in a shared block that others keep.
class GraphWithout final : public HostMemory {
 public:
  GraphWithout(MirrorState& state, AddressRange object) : HostMemory(state), object_(object) {}

  [[nodiscard]] bool admit(Region& region) const override {
    return region.parent == format::none || region.ownership == Ownership::Inline ||
           !object_.contains(AddressRange::of(region.from, 1));
  }

 private:
  AddressRange object_;
};

}  // namespace

std::set<Address> soleSharesOf(MirrorState& state, const Region& object) {
  const Plans& plans = state.view.module().plans(nullptr);
  const Traversal inside = traverse(plans, HostMemory(state), {&object, 1}, Follow::Owners);
  ShareCounts owners = countShares(inside.shares);

  std::set<Address> sole;
  std::vector<Region> kept;
  for (Region region : inside.regions) {
    if (region.ownership != Ownership::Shared) continue;
    region.parent = format::none;
    if (loadCounts(hostBytes(region.address)).strong > owners[region.address].strong)
      kept.push_back(region);
    else
      sole.insert(region.address);
  }
  const GraphWithout rest(state, (inside.regions.empty() ? object : inside.regions.front()).bytes());
  for (const Region& region : traverse(plans, rest, kept, Follow::Owners).regions)
    if (region.ownership == Ownership::Shared) sole.erase(region.address);
  return sole;
}

}  // namespace rhizome::runtime::mirror
