#include "runtime/types/rules/nodes.hpp"

#include <algorithm>
namespace rhizome::runtime {
namespace {

bool isKeyedByAddress(const PlanBuilder& builder) {
  if (builder.plans().isOwnedOnly()) return false;
  const format::Program* program = builder.plans().program();
  return dependsOnAddresses(builder.types(), builder.self().argument(0).type) ||
         (program && std::ranges::binary_search(program->addressKeyedTypes, builder.self().typeId()));
}

/// Whether a part of the key refers to an object that it does not own.
bool refersElsewhere(std::span<const format::Type> types, format::TypeId key) {
  const auto borrows = [](const format::Type& type) {
    const Describe describe = ruleFor(type.libraryName);
    return type.kind == format::Kind::Pointer || type.kind == format::Kind::Reference || describe == describeSpan ||
           describe == describeStringView || describe == describeInitializerList;
  };
  return anyTypeIn(types, key, borrows, [](const format::Type& type) { return !ruleFor(type.libraryName); });
}

}  // namespace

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
      isKeyedByAddress_(isKeyedByAddress(builder)),
      breaksInImage_(
          std::ranges::binary_search(builder.plans().module().catalog().addressKeyedTypes, builder.self().typeId()) &&
          refersElsewhere(builder.types(), builder.self().argument(0).type)) {}

void AssociationRule::requireMovableKeys() const {
  if (isKeyedByAddress_) throw CopyError(keyedByAddress);
}

}  // namespace rhizome::runtime
