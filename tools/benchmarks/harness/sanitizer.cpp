// What SANITIZE costs, in time and in device memory.
#include <fmt/format.h>

#include "tools/benchmarks/harness/parts.hpp"

namespace rhizome::benchmark {

void sanitizerCost(std::size_t index, const Setup& setup, Table& table) {
  const Job plain = checkedKernels()[index].prepare(setup.scale);
  const Job sanitized = sanitizedKernels()[index].prepare(setup.scale);
  const Reference reference(plain);
  const std::vector<Timing> times =
      race(setup.rounds, {reference.checking("Rhizome", plain, launching(plain, setup.device, plain.range)),
                          reference.checking("SANITIZE", sanitized, launching(sanitized, setup.device, plain.range))});
  const auto bytesOf = [&](const Job& job) {
    return static_cast<double>(job.launch(setup.device, job.range).deviceBytes);
  };
  const auto cell = [&](double ratio, double most) {
    return fmt::format("{:8.1f} {:16}", ratio, table.verdict(ratio, Target::anywhere(most)));
  };
  table.under(
      fmt::format("{:24}{:>8} {:16}{:>8} {:16}{:>8}", "SANITIZE over checked", "launch", "", "memory", "", "kernel"));
  table.line(fmt::format("{:24}{}{}{}", checkedKernels()[index].name, cell(times[1].total / times[0].total, 20),
                         cell(bytesOf(sanitized) / bytesOf(plain), 10), cell(times[1].kernel / times[0].kernel, 20)));
}

}  // namespace rhizome::benchmark
