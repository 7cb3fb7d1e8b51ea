#include "runtime/opencl/version.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "rhizome/errors.hpp"
#include "runtime/core/environment.hpp"
#include "runtime/opencl/proof.hpp"

namespace rhizome::opencl {
namespace {

/// Read at each launch, so that one process can compare the versions.
std::size_t lastAllowedVersion() {
  const auto cap = core::environmentVariable("RHIZOME_MAX_VERSION");
  if (!cap) return SIZE_MAX;
  if (cap != "0" && cap != "1" && cap != "2")
    throw DeviceError(fmt::format("RHIZOME_MAX_VERSION is \"{}\", but the choices are 0, 1 and 2", *cap));
  return cap->front() - '0';
}

}  // namespace

const format::Code& chooseVersion(const format::Program& program, const graph::Forecast& forecast, const Range& range,
                                  bool isGuarded) {
  if (isGuarded) return *program.guarded;
  const std::size_t last = std::min(program.versions.size() - 1, lastAllowedVersion());
  if (!forecast.hasNoOverlap || std::ranges::max(range.size()) > format::mostNarrowIds) return program.versions.front();
  const bool isInDoubt = program.versions[last].premise == format::Premise::NoFailure &&
                         !cannotFail(program.proof, forecast.inputs, range);
  return program.versions[isInDoubt ? last - 1 : last];
}

std::uint32_t numberOfVersion(const format::Program& program, const format::Code& code) {
  return code.premise == format::Premise::None ? 0 : &code - program.versions.data();
}

}  // namespace rhizome::opencl
