// Lets a launch drop checks one by one, with the switches of "format/code.hpp".
//
// A switch in a check's condition would hide the check from LLVM's optimiser and from check hoisting. So until they
// have run, its number travels in the high bits of the fault's reason, which stays with the fault wherever that moves.
#pragma once

#include "format/code.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// `check` is a branch with a fault site on one side. It gets a site of its own, with the switch's number.
void giveSwitch(llvm::BranchInst& check, std::uint32_t index);

/// Reads the switch of a branch to a fault site. Gives false if it has none, as after LLVM has merged two checks.
llvm::Value* isCheckProved(llvm::IRBuilderBase& builder, llvm::BranchInst& check);

/// Expects optimised code. Makes each check with a switch pass when that is set, and leaves plain reasons.
void switchChecks(llvm::Function& function);

/// The switches that together make every fault site unreachable; 0 if they cannot.
format::Switches switchesAgainstFaults(llvm::Function& kernel);

}  // namespace rhizome::translator
