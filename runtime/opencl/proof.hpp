// Works out a kernel's formulas ("format/bounds.hpp") for one launch. `inputs` are the values of `Effects::inputs`.
#pragma once

#include <span>

#include "format/bounds.hpp"
#include "rhizome/range.hpp"

namespace rhizome::opencl {

/// Whether `Premise::NoFailure` holds.
bool cannotFail(const format::Proof& proof, std::span<const std::uint64_t> inputs, const Range& range);

struct Stretch {
  std::uint64_t address;
  std::uint64_t size;
};

/// The device's memory of which a launch that succeeds overwrites every byte, and reads none.
std::vector<Stretch> filledMemory(const format::Proof& proof, std::span<const std::uint64_t> inputs,
                                  const Range& range);

}  // namespace rhizome::opencl
