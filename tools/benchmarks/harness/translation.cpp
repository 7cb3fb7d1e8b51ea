// The translator's time, beside the host compiler's for the same file at -O2.
#include <fmt/format.h>

#include <cstdlib>

#include "tools/benchmarks/harness/parts.hpp"

namespace rhizome::benchmark {

namespace {

Contestant running(const std::string& command) {
  return timed([command] { require(std::system(command.c_str()) == 0, command); });  // NOLINT(cert-env33-c)
}

}  // namespace

void smallProgramTime(const Setup& setup, Table& table) {
  const std::string plain = fmt::format(
      "'{0}' -std=c++20 -O2 -I'{1}/runtime/include' '{1}/tools/benchmarks/first_launch/six_lines.cpp' '{2}' -o "
      "/dev/null",
      HOST_COMPILER, SOURCE_FOLDER, RUNTIME_LIBRARY);
  const std::string translated = fmt::format("XDG_CACHE_HOME=/dev/null '{}' {}", TRANSLATOR, plain);
  if (setup.scale == Scale::Quick) return static_cast<void>(running(translated)());
  const std::vector<Timing> times = race(setup.rounds, {running(translated), running(plain)});
  table.ratio("compiling and linking six lines", times[0].total, "the host compiler", times[1].total,
              Target::anywhere(2));
}

/// Every version of a sample's kernels.
void translationTime(const Setup& setup, Table& table) {
  for (const char* sample : {"vector_add", "ray_tracer", "road_map"}) {
    const std::string file = fmt::format("'{}/samples/{}.cpp' -o /dev/null", SOURCE_FOLDER, sample);
    const std::string translate = fmt::format("'{}' {} --compiler '{}'", TRANSLATOR, file, HOST_COMPILER);
    if (setup.scale == Scale::Quick) return static_cast<void>(running(translate)());
    const std::string compile =
        fmt::format("'{}' -std=c++20 -O2 -I'{}/runtime/include' -c {}", HOST_COMPILER, SOURCE_FOLDER, file);
    const std::vector<Timing> times = race(setup.rounds, {running(translate), running(compile)});
    table.ratio(fmt::format("translating {}.cpp", sample), times[0].total, "the host compiler", times[1].total,
                Target::anywhere(1.5));
  }
}

}  // namespace rhizome::benchmark
