#include "runtime/marshal/graph_layout.hpp"

#include "runtime/marshal/concurrent_writers.hpp"
#include "runtime/marshal/row_listing.hpp"

namespace rhizome::runtime {

GraphLayout::GraphLayout(const Plans& plans, Traversal found, bool hasHeaders,
                         const std::function<bool(const Region&)>& isListed)
    : layout(std::move(found.regions)),
      shares(std::move(found.shares)),
      unbounded(std::move(found.unbounded)),
      spareElements(std::move(found.spareElements)) {
  if (ConcurrentWriters::mayExist()) layout.diffEverySegment();
  std::vector<Region> holders;
  for (std::uint32_t index = 0; index < layout.regions().size(); ++index) {
    const Region& holder = layout.regions()[index];
    if (!holder.isPacked) continue;
    if (holder.ownership != Ownership::Inline && layout.regionsOf(layout.segmentOf(index)).size() != 1)
      throw PackingRefused();
    if (!isListed || !isListed(holder)) holders.push_back(holder);
  }
  if (holders.empty()) return;
  std::ranges::sort(holders, {}, &Region::address);
  if (std::ranges::adjacent_find(holders, &AddressRange::meets, &Region::bytes) != holders.end())
    throw PackingRefused();
  packed = listRows(plans, layout, holders, hasHeaders);
}

TargetSet GraphLayout::markedTargets() const {
  TargetSet targets;
  const auto add = [&](const Plan& plan) {
    if (plan.markedTarget != format::none) targets.insert(plan.markedTarget);
  };
  for (const Region& region : layout.regions()) add(*region.plan);
  for (const PackedRows& rows : packed)
    for (const Plan* plan : rows.facts().plans) add(*plan);
  return targets;
}

}  // namespace rhizome::runtime
