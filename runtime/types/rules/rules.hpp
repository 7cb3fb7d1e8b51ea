// The library classes that need a rule. Any other class is the sum of its bases and members.
#pragma once

#include "runtime/types/plan_builder.hpp"

namespace rhizome::runtime {

/// Declares a type's pointers and its rule. Throws `CopyError` to refuse the type.
using Describe = void (*)(PlanBuilder& builder);

/// Null if the class with this `format::Type::libraryName` has no rule.
Describe ruleFor(std::string_view libraryName);
/// Whether the members of such a class mean what they would in the user's own. In most library classes they do not.
bool isTransparent(std::string_view libraryName);
/// Whether a raw pointer in such a class is a position in an array.
bool isArrayIterator(std::string_view libraryName);

/// What a pointer of this type reaches, in the view being built: `Pointee` or `Interior`, and the plan for it. It is
/// indexed unless the kernel indexes no pointer of the type.
Region targetOf(PlanBuilder& builder, const format::Type& pointer);

void describeRawPointer(PlanBuilder& builder);
void describePointer(PlanBuilder& builder, PointerReach reach);
void describeSpan(PlanBuilder& builder);
void describeStringView(PlanBuilder& builder);
void describeInitializerList(PlanBuilder& builder);

void describeVector(PlanBuilder& builder);
void describeString(PlanBuilder& builder);
void describeDeque(PlanBuilder& builder);

void describeList(PlanBuilder& builder);
void describeForwardList(PlanBuilder& builder);
void describeTree(PlanBuilder& builder);
void describeHashTable(PlanBuilder& builder);

void describeOptional(PlanBuilder& builder);
void describeVariant(PlanBuilder& builder);

void describeUniquePointer(PlanBuilder& builder);
void describeSharedPointer(PlanBuilder& builder);
void describeInplaceControlBlock(PlanBuilder& builder);
void describeArrayControlBlock(PlanBuilder& builder);
void describePointingControlBlock(PlanBuilder& builder);

}  // namespace rhizome::runtime
