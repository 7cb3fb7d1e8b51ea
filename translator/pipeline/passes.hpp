// The stages of lowering. passes.cpp lists their passes, and lower.cpp says which module goes through which.
#pragma once

#include "translator/pipeline/pass.hpp"

namespace rhizome::translator::stages {

// For the whole program.
extern const Stage prepare;
extern const Stage prepareFunction;  ///< Run by the pass "prepare-reachable".

// For each kernel.
extern const Stage extract;
extern const Stage analyze;
extern const Stage localize;
extern const Stage inlining;

// Each of these derives one version from the inlined kernel.
extern const Stage guard;
extern const Stage flatten;
extern const Stage prove;
extern const Stage eliminate;
extern const Stage derive;

// For each version.
extern const Stage sanitize;
extern const Stage optimize;
extern const Stage legalize;
extern const Stage legalizeInstructions;  ///< Run by the pass "legalize-operations".
extern const Stage poll;                  ///< Only for the version's stoppable copy.
extern const Stage place;
extern const Stage emit;

/// All of the above, in that order.
llvm::ArrayRef<const Stage*> all();

}  // namespace rhizome::translator::stages
