// Works out a kernel's formulas ("format/bounds.hpp") for one launch. `inputs` are the values of `Effects::inputs`.
// When the intervals are too wide to tell, a check may fail and no memory is filled.
#pragma once

#include <span>

#include "format/bounds.hpp"
#include "rhizome/range.hpp"
#include "runtime/support/address.hpp"

namespace rhizome::runtime {

/// Whether `Premise::NoFailure` holds.
bool cannotFail(const format::Proof& proof, std::span<const std::uint64_t> inputs, const Range& range);

/// The switches of those checks that no item of the launch can fail.
format::Switches provedSwitches(const format::Proof& proof, std::span<const std::uint64_t> inputs, const Range& range);

/// The device's memory of which a launch that succeeds overwrites every byte, and reads none.
std::vector<AddressRange> filledMemory(const format::Proof& proof, std::span<const std::uint64_t> inputs,
                                       const Range& range);

}  // namespace rhizome::runtime
