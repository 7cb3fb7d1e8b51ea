// rhizome-benchmark: times each kernel beside hand-written OpenCL, and prints the ratios.
#include <fmt/format.h>
#include <fmt/ostream.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>

#include "tools/benchmarks/benchmark.hpp"

namespace rhizome::benchmark {
namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;

std::string columns(Milliseconds ours, Milliseconds theirs) {
  return fmt::format("{:10.3f} {:10.3f} {:6.2f}", ours.count(), theirs.count(), ours / theirs);
}

void runSuite(const Setup& setup, const std::vector<std::string>& names) {
  fmt::print("{}, driver {}\nMedians of {} rounds, in milliseconds. A ratio is Rhizome's time over OpenCL's.\n\n",
             fmt::streamed(setup.device.info()), setup.device.info().driverVersion, setup.rounds);
  fmt::print("{:16} {:>28}   {:>28}\n", "", "kernel", "end to end");
  fmt::print("{0:16} {1:>10} {2:>10} {3:>6}   {1:>10} {2:>10} {3:>6}\n", "", "Rhizome", "OpenCL", "ratio");
  double product = 1;
  for (const std::string& name : names) {
    const auto [ours, theirs] = std::ranges::find(suite(), name, &Benchmark::name)->run(setup);
    fmt::print("{:16} {}   {}\n", name, columns(ours.kernel, theirs.kernel), columns(ours.total, theirs.total));
    product *= Milliseconds(ours.kernel) / theirs.kernel;
  }
  fmt::print("{:38} {:6.2f}\n", "geometric mean", std::pow(product, 1 / static_cast<double>(names.size())));
}

}  // namespace
}  // namespace rhizome::benchmark

int main(int argc, char** argv) {
  namespace benchmark = rhizome::benchmark;
  std::vector<std::string> names;
  for (const auto& entry : benchmark::suite()) names.push_back(entry.name);
  int rounds = 9;
  bool quick = false;

  CLI::App app("Times Rhizome beside hand-written OpenCL, and checks every result.", "rhizome-benchmark");
  app.footer("RHIZOME_DEVICE chooses the device.");
  app.add_option("names", names, "The benchmarks to run; all by default")->check(CLI::IsMember(std::vector(names)));
  app.add_option("--rounds", rounds, "How often to time each")->check(CLI::PositiveNumber)->capture_default_str();
  app.add_flag("--quick", quick, "Use small inputs, to check the results only");
  CLI11_PARSE(app, argc, argv);

  try {
    benchmark::runSuite({rhizome::Device::best(), rounds, quick}, names);
  } catch (const std::exception& error) {
    fmt::print(stderr, "rhizome-benchmark: {}\n", error.what());
    return 1;
  }
}
