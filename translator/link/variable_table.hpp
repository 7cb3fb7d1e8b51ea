// Writes the table of "format/variable_table.hpp" into a program.
//
// The link only reserves room for it, which is then filled from the result's own symbols. So the table needs no
// relocations, and keeps nothing alive that the linker would drop.
#pragma once

#include <span>

#include "translator/host_abi/command.hpp"
#include "translator/host_abi/object_file.hpp"

namespace rhizome::translator {

/// Runs the final link of `output`, fills the table, and then removes the units and strips what the command asked for.
/// The `trial` link tells how much room to reserve. Returns the linker's exit status.
int linkWithVariableTable(const CompilerCommand& command, const Words& arguments, const std::string& output,
                          const HostObject& trial, std::span<const Unit> units);

}  // namespace rhizome::translator
