#include "runtime/graph/vacancy.hpp"

#include <algorithm>

#include "rhizome/errors.hpp"
#include "runtime/graph/byte_storage.hpp"
#include "runtime/graph/symbols.hpp"

namespace rhizome::graph {

bool isVacant(const Region& region, Address onHost, std::span<const Vacancy> vacancies) {
  if (!region.isIndexed || region.hold != Hold::Pointee) return false;
  const auto after = std::ranges::upper_bound(vacancies, onHost, {}, &Vacancy::address);
  return after != vacancies.begin() && after[-1].type == region.plan->typeId &&
         onHost < after[-1].address + after[-1].count * region.plan->size;
}

std::vector<Region> filledElements(const Plans& plans, const Vacancy& vacancy, const Aftermath& device,
                                   Address onDevice, const std::byte* sent) {
  const Plan& plan = plans.of(vacancy.type);
  const std::byte* const now = device.at(onDevice, vacancy.count * plan.size);
  HostMappings mappings;
  const auto isPointer = [&](Word::Kind kind, Address value, Address anchor) {
    if (value == 0) return false;
    const Address host = device.toHost(kind, value, anchor);
    return Symbols::isForeign(value) ? mappings.contains(host) : host != 0 || device.madeAt(anchor);
  };
  std::vector<Region> filled;
  for (std::uint64_t offset = 0; offset < vacancy.count * plan.size; offset += plan.size) {
    if (std::memcmp(now + offset, sent + offset, plan.size) == 0) continue;
    const Region element{.address = onDevice + offset, .plan = &plan, .hold = Hold::View};
    bool hasPointer = plan.words.empty();  // Its pointers are in an optional, a variant or an array.
    forEachWord(element, now + offset, [&](std::uint64_t word, Word::Kind kind, Address value, Address anchor) {
      hasPointer = hasPointer || (value != load(sent + offset + word) && isPointer(kind, value, anchor));
    });
    if (!hasPointer) continue;
    if (plans.program()->storageUse.overlaysNumbers)
      throw GraphError("cannot copy the memory after a '" + plan.type->name +
                       "': the kernel wrote there through a cast, and left what may be a pointer or a number; keep "
                       "the numbers in an allocation of their own");
    if (!filled.empty() && filled.back().end() == element.address)
      ++filled.back().count;
    else
      filled.push_back(element);
  }
  return filled;
}

}  // namespace rhizome::graph
