// Finds how far text reaches where no allocation says so: in a string literal, or on the stack. It ends with its
// terminator, unless it is a literal that the program is known to have written with zeros inside.
#pragma once

#include "runtime/traverse/probe.hpp"
#include "runtime/types/plans.hpp"

namespace rhizome::runtime {

bool pointsToCharacters(const Region& pointer);

/// The regions that pointers and views of characters add to a graph. A view gains only a terminator that follows it,
/// unless it lies in a literal.
std::vector<Region> extendTexts(const Plans& plans, const Probe& probe, std::vector<Region> pointers);

}  // namespace rhizome::runtime
