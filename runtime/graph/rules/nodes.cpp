#include "runtime/graph/rules/nodes.hpp"

#include <algorithm>

namespace rhizome::graph {

const Plan& nodePlan(PlanBuilder& builder, format::TypeId links, format::TypeId value, bool hasHash) {
  const format::Type& valueType = builder.types()[value];
  const std::uint32_t alignment = std::max<std::uint32_t>(valueType.alignment, alignof(Address));
  const std::uint64_t valueOffset = alignUp(builder.types()[links].size, alignment);
  const std::uint64_t hashOffset = alignUp(valueOffset + valueType.size, alignof(std::size_t));
  const std::uint64_t size = alignUp(hashOffset + (hasHash ? sizeof(std::size_t) : 0), alignment);
  return builder.synthesize(size, alignment, [=](PlanBuilder& node) {
    addLinks(node, Member(node.types(), links));
    node.addPart({.offset = valueOffset, .plan = &node.planOf(value)});
    if (hasHash) node.addSelector({hashOffset, sizeof(std::size_t)});
  });
}

void addLinks(PlanBuilder& builder, const Member& links) {
  if (links.type().kind == format::Kind::Pointer)
    builder.addPointer(links);
  else if (links.type().kind != format::Kind::Record)
    builder.addSelector(links);
  for (const format::Field& field : links.type().fields)
    addLinks(builder, Member(builder.types(), field.type, links.offset() + field.offset));
}

AssociationRule::AssociationRule(PlanBuilder& builder, Shape ofMap, Shape ofSet)
    : Rule(builder.self().argument(0).type == builder.self().argument(1).type ? ofSet : ofMap),
      isKeyedByAddress_(!builder.plans().isIdle() &&
                        dependsOnAddresses(builder.types(), builder.self().argument(0).type)) {}

void AssociationRule::requireMovableKeys() const {
  if (isKeyedByAddress_)
    throw Obstacle("its keys hold addresses, which a copy would put out of order; key it by an index or a name");
}

}  // namespace rhizome::graph
