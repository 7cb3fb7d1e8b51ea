#include "runtime/split/scalars.hpp"

#include <algorithm>

#include "runtime/types/path.hpp"

namespace rhizome::runtime::split {
namespace {

std::optional<Scalar> scalarIn(const Plan& plan, Address first, Address address);

std::optional<Scalar> scalarInRuled(const Plan& plan, Address object, Address address) {
  const bool isContainer = plan.rule->shape() < Rule::Shape::Pointer;
  for (const Word& word : plan.words)
    if (address - object - word.offset < sizeof(Address))
      return Scalar{object + word.offset, sizeof(Address), isContainer};
  for (const auto& [offset, size] : plan.selectors)
    if (address - object - offset < size) return Scalar{object + offset, size, isContainer};
  const Contents contents(*plan.rule, Memory(), object);
  for (const Region& region : contents.regions())
    if (region.ownership == Ownership::Inline && address - region.address < region.size())
      return scalarIn(*region.plan, region.address, address);
  // What a kernel has built here is of a type that the host's object does not say.
  return Scalar{object, plan.size, isContainer};
}

/// `address` lies in one of the objects from `first` on.
std::optional<Scalar> scalarIn(const Plan& plan, Address first, Address address) {
  const Address object = address - (address - first) % plan.size;
  if (plan.rule) return scalarInRuled(plan, object, address);
  if (plan.type->kind != format::Kind::Record && plan.type->kind != format::Kind::Array)
    return Scalar{object, plan.size};
  for (const Subobject& part : plan.parts) {
    if (address - object - part.offset >= part.size()) continue;
    if (part.bitWidth != 0) return Scalar{object + part.offset, part.size()};
    if (const auto found = scalarIn(*part.plan, object + part.offset, address)) return found;
  }
  return std::nullopt;
}

/// The outermost that holds `address`, or else the owner of its spare capacity.
std::uint32_t regionAt(const Layout& layout, Address address) {
  const std::uint32_t segment = layout.find(address);
  if (segment == format::none || (address == layout.segments()[segment].end() && layout.segments()[segment].size != 0))
    throw PackingRefused{.isOfAnyRows = true};
  for (const std::uint32_t index : layout.regionsOf(segment))
    if (address - layout.regions()[index].address < layout.regions()[index].size()) return index;
  return layout.segments()[segment].owner;
}

}  // namespace

Scalar scalarAt(const Layout& layout, Address address) {
  const Region& region = layout.regions()[regionAt(layout, address)];
  const bool isInside = address - region.address < region.size();
  return (isInside ? scalarIn(*region.plan, region.address, address) : std::nullopt).value_or(Scalar{address});
}

std::string pathAt(const Snapshot& snapshot, Address address) {
  const Layout& layout = snapshot.layout();
  const Memory host;
  return Paths(snapshot.plans(), host, layout.regions()).to(regionAt(layout, address), address).text();
}

}  // namespace rhizome::runtime::split
