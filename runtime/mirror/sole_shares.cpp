// Trial deletion: a block with more owners than were found inside has one outside, and keeps all that it owns.
#include "runtime/mirror/sole_shares.hpp"

#include "runtime/graph/survey.hpp"

namespace rhizome::mirror {
namespace {

/// The host's memory as if an object owned nothing. It may itself lie in a shared block that others keep.
class GraphWithout final : public HostMemory {
 public:
  GraphWithout(Store& store, Interval object) : HostMemory(store), object_(object) {}

  [[nodiscard]] bool admit(graph::Region& region) const override {
    return region.parent == format::none || region.hold == graph::Hold::Inline ||
           !object_.contains(Interval::of(region.from, 1));
  }

 private:
  Interval object_;
};

}  // namespace

std::set<Address> soleSharesOf(Store& store, const graph::Region& object) {
  const graph::Plans& plans = store.view.module().plans(nullptr);
  const graph::Survey inside = graph::survey(plans, HostMemory(store), {&object, 1}, graph::Follow::Owners);
  std::map<Address, std::int32_t> owners;
  for (const graph::Share& share : inside.shares)
    if (!share.isWeak) ++owners[share.controlBlock];

  std::set<Address> sole;
  std::vector<graph::Region> kept;
  for (graph::Region region : inside.regions) {
    if (region.hold != graph::Hold::Shared) continue;
    region.parent = format::none;
    if (graph::loadCounts(graph::hostBytes(region.address)).strong > owners[region.address])
      kept.push_back(region);
    else
      sole.insert(region.address);
  }
  const GraphWithout rest(store, bytesOf(inside.regions.empty() ? object : inside.regions.front()));
  for (const graph::Region& region : graph::survey(plans, rest, kept, graph::Follow::Owners).regions)
    if (region.hold == graph::Hold::Shared) sole.erase(region.address);
  return sole;
}

}  // namespace rhizome::mirror
