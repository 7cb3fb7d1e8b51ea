#include "judge.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <rhizome/errors.hpp>

namespace random_kernels {
namespace {

constexpr const char* specializeVariable = "RHIZOME_SPECIALIZE";
constexpr std::size_t fastestVersion = 2;
/// An interpreter would spend most of its time on the few launches that are larger.
constexpr std::size_t mostSimulatedItems = 1000;

/// Empty if there is none. A sequence that has ended early has fewer parts, and only those are compared.
std::string differenceBetween(const Observation& expected, const Observation& actual) {
  for (std::size_t index = 0; index < std::min(expected.parts.size(), actual.parts.size()); ++index) {
    const Part& part = expected.parts[index];
    if (part.bytes == actual.parts[index].bytes) continue;
    const std::size_t byte = std::ranges::mismatch(part.bytes, actual.parts[index].bytes).in1 - part.bytes.begin();
    return "element " + std::to_string(byte / part.elementBytes) + " of " + part.name;
  }
  return "";
}

const char* nameOf(Way way) {
  constexpr std::array names{"the host", "the host, backwards", "run", "Mirror", "DeviceGroup"};
  return names.at(static_cast<std::size_t>(way));
}

class Judge {
 public:
  Judge(const Case& kernel, std::size_t graph, const rhizome::DeviceGroup& group, Tally& tally)
      : kernel_(kernel), graph_(graph), group_(group), tally_(tally), expected_(perform(Way::Forward)) {}

  void run() {
    if (expected_.observation.itemCount > mostSimulatedItems &&
        group_.devices().front().info().platform == "Oclgrind") {
      ++tally_.skippedGraphs;
      return;
    }
    if (const Trial backward = perform(Way::Backward);
        !differenceBetween(expected_.observation, backward.observation).empty())
      return report(tally_.failed, backward, "FAILED", "the generator has made a kernel whose items race");
    for (const Way way : {Way::Run, Way::Mirror, Way::Group})
      for (const bool isForced : {false, true}) tryVersions(way, isForced);
    if (kernel_.hasPlanted)
      for (const Way way : {Way::Run, Way::Mirror, Way::Group})
        for (const bool makesMistake : {false, true}) tryPlanted(way, makesMistake);
  }

 private:
  void tryPlanted(Way way, bool makesMistake) {
    Trial trial{
        .graphSeed = graphSeed(), .way = way, .group = &group_, .usesPlanted = true, .makesMistake = makesMistake};
    kernel_.perform(trial);
    const auto [kind, line, length] = trial.mistake;
    try {
      if (trial.error) std::rethrow_exception(trial.error);
      if (makesMistake) report(tally_.missed[kind], trial, "MISSED", mistakeKinds[kind].name);
    } catch (const rhizome::KernelFault& fault) {
      // Either access of a race may be the second.
      const std::string_view message = fault.what();
      const bool hasLine = fault.line() == line || message.find(":" + std::to_string(line) + " ") != message.npos;
      if (!makesMistake || !hasLine)
        report(tally_.failed, trial, "FAILED", fault.what());
      else if (message.find(mistakeKinds[kind].message) == message.npos)
        report(tally_.misnamed[kind], trial, "misnamed", fault.what());
      else
        ++tally_.found[kind];
    } catch (const std::exception& error) {
      report(tally_.failed, trial, "FAILED", error.what());
    }
  }

  [[nodiscard]] std::uint64_t graphSeed() const { return kernel_.seed * 1'000'003 + graph_; }

  void tryVersions(Way way, bool isForced) {
    isForced ? setenv(specializeVariable, "always", 1) : unsetenv(specializeVariable);
    const std::size_t slowestVersion = isForced ? 1 : 0;  // Version 0 is never specialized.
    for (std::size_t cap = fastestVersion;;) {
      setenv("RHIZOME_MAX_VERSION", std::to_string(cap).c_str(), 1);
      const Trial trial = perform(way);
      assess(trial);
      // A launch that throws does not say which version it was.
      const std::size_t version = expected_.faults.empty() ? trial.version : cap;
      // The last is for a release that does not know the variable.
      if ((trial.error && expected_.faults.empty()) || version <= slowestVersion || version > cap) break;
      cap = version - 1;
    }
  }

  Trial perform(Way way, int launchCount = Trial().launchCount) const {
    Trial trial{.graphSeed = graphSeed(), .way = way, .group = &group_, .launchCount = launchCount};
    kernel_.perform(trial);
    return trial;
  }

  void assess(const Trial& trial) try {
    tally_.derivedLaunches += trial.derivedLaunches;
    tally_.provedLaunches += trial.provedLaunches;
    if (trial.error) std::rethrow_exception(trial.error);
    ++tally_.byVersion.at(trial.version);
    if (expected_.faults.empty())
      compareValues(trial);
    else
      report(tally_.differed, trial, "DIFFERS", "no fault, though " + expected_.faults.begin()->second);
  } catch (const rhizome::KernelFault& fault) {
    if (!isExpected(fault, trial)) return report(tally_.failed, trial, "FAILED", fault.what());
    if (compareValues(trial)) ++tally_.faulted;
  } catch (const rhizome::GraphError& error) {
    // A launch that is refused must change nothing.
    const std::string difference =
        differenceBetween(perform(Way::Forward, trial.finishedCount).observation, trial.observation);
    if (!difference.empty())
      report(tally_.differed, trial, "DIFFERS", "after a refusal, in " + difference);
    else
      report(tally_.refused, trial, "refused", error.what());
  } catch (const std::exception& error) {
    report(tally_.failed, trial, "FAILED", error.what());
  }

  bool isExpected(const rhizome::KernelFault& fault, const Trial& trial) const {
    const auto reason = expected_.faults.find(fault.workItem());
    return trial.finishedCount == expected_.finishedCount && reason != expected_.faults.end() &&
           std::string_view(fault.what()).find(reason->second) != std::string_view::npos;
  }

  /// Returns whether they agree.
  bool compareValues(const Trial& trial) {
    const std::string difference = differenceBetween(expected_.observation, trial.observation);
    if (difference.empty())
      ++tally_.agreed;
    else
      report(tally_.differed, trial, "DIFFERS", "version " + std::to_string(trial.version) + ", in " + difference);
    return difference.empty();
  }

  void report(std::size_t& count, const Trial& trial, const char* verdict, const std::string& detail) const {
    ++count;
    std::printf("kernel %lu graph %zu %s with %s%s: %s [%s]\n", kernel_.seed, graph_, verdict, nameOf(trial.way),
                std::getenv(specializeVariable) ? ", specialized" : "", detail.c_str(),
                expected_.observation.description.c_str());
  }

  const Case& kernel_;
  std::size_t graph_;
  const rhizome::DeviceGroup& group_;
  Tally& tally_;
  Trial expected_;
};

}  // namespace

void judge(const Case& kernel, std::size_t graph, const rhizome::DeviceGroup& group, Tally& tally) {
  Judge(kernel, graph, group, tally).run();
}

}  // namespace random_kernels
