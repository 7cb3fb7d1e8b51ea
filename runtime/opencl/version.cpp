#include "runtime/opencl/version.hpp"

#include <algorithm>

#include "runtime/opencl/proof.hpp"

namespace rhizome::opencl {

const format::Code& chooseVersion(const format::Program& program, const graph::Forecast& forecast, const Range& range) {
  if (!forecast.hasNoOverlap || std::ranges::max(range.size()) > format::mostNarrowIds) return program.versions.front();
  const bool isInDoubt = program.versions.back().premise == format::Premise::NoFailure &&
                         !cannotFail(program.proof, forecast.inputs, range);
  return program.versions[program.versions.size() - (isInDoubt ? 2 : 1)];
}

}  // namespace rhizome::opencl
