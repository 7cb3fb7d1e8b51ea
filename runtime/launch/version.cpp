#include "runtime/launch/version.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "rhizome/errors.hpp"
#include "runtime/launch/proof.hpp"
#include "runtime/support/environment.hpp"

namespace rhizome::runtime {
namespace {

/// Read at each launch, so that one process can compare the versions.
std::size_t lastAllowedVersion(const format::Program& program) {
  const std::size_t last = program.versions.size() - 1;
  const auto cap = environmentVariable("RHIZOME_MAX_VERSION");
  if (!cap) return last;
  if (cap != "0" && cap != "1" && cap != "2")
    throw DeviceError(fmt::format("RHIZOME_MAX_VERSION is \"{}\", but the choices are 0, 1 and 2", *cap));
  return std::min<std::size_t>(last, cap->front() - '0');
}

const format::Code& fastestVersion(const format::Program& program, const AccessSummary& accesses, const Range& range) {
  const std::size_t last = lastAllowedVersion(program);
  if (!accesses.hasNoOverlap || std::ranges::max(range.size()) > format::mostNarrowIds) return program.versions.front();
  const bool isInDoubt = program.versions[last].premise == format::Premise::NoFailure &&
                         !cannotFail(program.proof, accesses.inputs, range);
  return program.versions[isInDoubt ? last - 1 : last];
}

}  // namespace

const format::Code& chooseVersion(const format::Program& program, const AccessSummary& accesses, const Range& range,
                                  bool isGuarded, const Options& options) {
  const format::Code& code = isGuarded ? *program.guarded : fastestVersion(program, accesses, range);
  if (code.stackBytes > options.stackBytes)
    throw KernelFault(fmt::format("the locals of {} take {} bytes, past the cap of {} set by Options::stackBytes",
                                  program.name, code.stackBytes, options.stackBytes),
                      "", 0, 0);
  return code;
}

const format::Code& likeliestVersion(const format::Program& program) {
  return program.versions[lastAllowedVersion(program)];
}

std::uint32_t numberOfVersion(const format::Program& program, const format::Code& code) {
  return code.premise == format::Premise::None ? 0 : &code - program.versions.data();
}

}  // namespace rhizome::runtime
