#include "runtime/traverse/restoring.hpp"

#include "runtime/support/page_table.hpp"
#include "runtime/types/key_order.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime {

std::vector<Restoration> listRestorations(const Plans& plans, std::span<const Region> regions) {
  const auto needsIt = [](const Rule& rule) {
    return rule.traits().needsRestoring || (rule.keyOrder() && rule.keyOrder()->isNeededByCopy());
  };
  std::vector<Restoration> found;
  AddressSet seen;
  for (std::uint32_t index = 0; index < regions.size(); ++index) {
    if (std::ranges::none_of(regions[index].plan->slots, [&](const Slot& slot) { return needsIt(*slot.rule); }))
      continue;
    forEachSlot(regions[index], [&](const Rule& rule, Address slot) {
      if (!needsIt(rule) || !seen.insert(slot, rule.keyOrder() ? 1 : 0)) return;
      try {
        if (const std::optional<std::uint64_t> description = rule.describeForRestoring(slot))
          found.push_back({&rule, slot, *description});
      } catch (const CopyError& error) {
        Paths(plans, Memory(), regions).refuse(index, slot, error);
      }
    });
  }
  // Finding the nodes of a container takes its resource.
  std::ranges::stable_partition(found, [](const Restoration& one) { return !one.rule->keyOrder(); });
  return found;
}

void restore(const Restoration& restoration, CopyResource& resource) {
  const auto& [rule, slot, description] = restoration;
  if (rule->keyOrder()) return restoreKeyOrder(*rule, slot);
  rule->restore(slot, description, resource);
}

}  // namespace rhizome::runtime
