// The library classes that need a rule. Any other class is the sum of its bases and members.
#pragma once

#include <string_view>

#include "runtime/graph/plan_builder.hpp"

namespace rhizome::graph {

/// Declares a type's pointers and its rule. Throws `Obstacle` to refuse the type.
using Describe = void (*)(PlanBuilder& builder);

/// Null if the class with this `format::Type::libraryName` has no rule.
Describe ruleFor(std::string_view libraryName);

/// Whether a raw pointer in such a class means what it would in the user's own. In most library classes it does not.
bool pointsToOneObject(std::string_view libraryName);

void describeRawPointer(PlanBuilder& builder);
void describeSpan(PlanBuilder& builder);
void describeVector(PlanBuilder& builder);

}  // namespace rhizome::graph
