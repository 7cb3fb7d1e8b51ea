// The library classes that need a rule. Any other class is planned from its bases and members.
#pragma once

#include "runtime/types/plan_builder.hpp"

namespace rhizome::runtime {

using Shape = Rule::Shape;
/// Of a member, from the start of its object.
using Offset = std::uint64_t;

/// Declares a type's pointers and its rule. Throws `CopyError` to refuse the type.
using Describe = void (*)(PlanBuilder& builder);

/// Null if the class with this `format::Type::libraryName` has no rule.
Describe ruleFor(std::string_view libraryName);
/// Likewise for a pointer or a reference, by what it points to.
Describe ruleForPointer(std::span<const format::Type> types, const format::Type& pointer);
/// Whether the members of such a class mean what they would in the user's own. In most library classes they do not.
bool isTransparent(std::string_view libraryName);
/// Whether a raw pointer in such a class is a position in an array.
bool isArrayIterator(std::string_view libraryName);
/// Whether it is a position among the nodes of a container.
bool isNodeIterator(std::string_view libraryName);
/// The class of the nodes of such an iterator, whose member is `pointer`.
format::TypeId nodeTypeOf(const format::Type& iterator, const format::Type& pointer);

/// The region, without an address, that a pointer of this type reaches: a `Pointee` or an `Interior`. It is indexed
/// unless the kernel indexes no pointer of the type.
Region targetOf(PlanBuilder& builder, const format::Type& pointer);

/// A container's heap block: `count` objects, and then `spare` bytes.
inline Region storageAt(Address address, const Plan* plan, std::uint64_t count = 1, std::uint64_t spare = 0) {
  return {.address = address, .plan = plan, .count = count, .spare = spare, .ownership = Ownership::Storage};
}

/// Objects that lie inside the memory of another region.
inline Region inlineAt(Address address, const Plan* plan, std::uint64_t count = 1) {
  return {.address = address, .plan = plan, .count = count, .ownership = Ownership::Inline};
}

inline Region placedAt(Address address, Region region) {
  region.address = address;
  return region;
}

inline Region asBookkeeping(Region region) {
  region.isBookkeeping = true;
  return region;
}

void describePointer(PlanBuilder& builder, PointerReach reach);
/// Returns false, and does nothing, unless the pointer or reference is to a `std::ostream` or a `FILE`.
bool describeStreamPointer(PlanBuilder& builder);
void describeSpan(PlanBuilder& builder);
void describeStringView(PlanBuilder& builder);
void describeInitializerList(PlanBuilder& builder);

void describeVector(PlanBuilder& builder);
void describeString(PlanBuilder& builder);
void describeValarray(PlanBuilder& builder);
void describePathComponents(PlanBuilder& builder);
void describeDeque(PlanBuilder& builder);

void describeList(PlanBuilder& builder);
void describeForwardList(PlanBuilder& builder);
void describeTree(PlanBuilder& builder);
void describeHashTable(PlanBuilder& builder);
/// Declares every pointer and number in `links`, which is part of the type being built.
void addLinks(PlanBuilder& builder, const Member& links);

void describeNodePosition(PlanBuilder& builder, format::TypeId node);
void describeLoneNode(PlanBuilder& builder);
void describeLinks(PlanBuilder& builder);

void describeCategoryPointer(PlanBuilder& builder);
void describeResourcePointer(PlanBuilder& builder);
void describeStandardResource(PlanBuilder& builder);

void describeOptional(PlanBuilder& builder);
void describeVariant(PlanBuilder& builder);

void describeMutex(PlanBuilder& builder);
void describeSharedMutex(PlanBuilder& builder);
void describeConditionVariable(PlanBuilder& builder);
void describeFunction(PlanBuilder& builder);
void describeAny(PlanBuilder& builder);

void describeUniquePointer(PlanBuilder& builder);
void describeSharedPointer(PlanBuilder& builder);
void describeInplaceControlBlock(PlanBuilder& builder);
void describeArrayControlBlock(PlanBuilder& builder);
void describePointingControlBlock(PlanBuilder& builder);

}  // namespace rhizome::runtime
