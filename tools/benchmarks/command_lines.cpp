#include "tools/benchmarks/command_lines.hpp"

#include <CLI/CLI.hpp>

namespace rhizome::benchmark {
namespace {

CLI::Option* addQuick(CLI::App& app, bool& quick) {
  return app.add_flag("--quick", quick, "Only check the results, on small inputs");
}

void parseOrExit(CLI::App& app, int argc, char** argv) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::exit(app.exit(error));
  }
}

}  // namespace

void parseBenchmarkOptions(int argc, char** argv, const std::vector<std::string>& known, Choices& choices) {
  CLI::App app("Times Rhizome beside its peers, and checks every result.", "rhizome-benchmark");
  app.footer("RHIZOME_DEVICE chooses the device. The exit status is 1 if a part fails, but not if a target is missed.");
  app.add_option("names", choices.names, "Parts, or groups of them; all by default")->check(CLI::IsMember(known));
  app.add_option("--rounds", choices.rounds, "How often to time each")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  app.add_option("--cuda", choices.cudaPath, "The library built from peers/*.cu")->check(CLI::ExistingFile);
  CLI::Option* const quick = addQuick(app, choices.quick);
  app.add_flag("--large", choices.large, "Use a GPU's sizes on a CPU device too")->excludes(quick);
  app.add_option("--shrink", choices.shrink, "Divide the object kernels' counts by this")
      ->check(CLI::IsMember({1, 4, 16}))
      ->excludes(quick);
  app.add_option("--baseline", choices.baseline, "rhizome-first-launch, built with an earlier release")
      ->check(CLI::ExistingFile);
  app.add_flag("--source", choices.source, "Print each kernel's fastest OpenCL C, and run nothing");
  app.add_option("--peak-of", choices.peakOf)->expected(3)->group("");  // Only for the program's own child processes.
  parseOrExit(app, argc, argv);
}

void parseHostOptions(int argc, char** argv, bool& quick) {
  CLI::App app("Times kernels on Device::host() beside a plain parallel loop.");
  addQuick(app, quick);
  parseOrExit(app, argc, argv);
}

void parseScalingOptions(int argc, char** argv, long& nodes) {
  CLI::App app("Times serialize and deserialize on a list, and on one ten times as long.");
  app.add_option("nodes", nodes, "The shorter length")->check(CLI::PositiveNumber)->capture_default_str();
  parseOrExit(app, argc, argv);
}

void parseClusterOptions(int argc, char** argv, int& rounds, bool& quick) {
  CLI::App app("Times launches on one device and on several ranks. Start it with mpirun.");
  app.add_option("--rounds", rounds, "How many times to run each")->check(CLI::PositiveNumber);
  addQuick(app, quick);
  parseOrExit(app, argc, argv);
}

}  // namespace rhizome::benchmark
