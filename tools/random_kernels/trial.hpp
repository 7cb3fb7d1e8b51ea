// Runs one kernel on one fresh graph, in one way.
#pragma once

#include <map>
#include <rhizome/device_group.hpp>
#include <rhizome/mirror.hpp>

#include "graph.hpp"

namespace random_kernels {

/// The first two are plain loops, which use nothing of Rhizome's.
enum class Way : std::uint8_t { Forward, Backward, Run, Mirror, Group };

struct Mistake {
  /// The names are also those in "mistakes.py".
  enum Kind : std::uint8_t {
    HeapOverrun,
    GlobalOverrun,
    LocalOverrun,
    AllocationOverrun,
    UseAfterFree,
    UseAfterReturn,
    GlobalRace,
    SharedRace
  };

  Kind kind;
  unsigned line;
  std::size_t arrayLength;
};

struct Trial {
  std::uint64_t graphSeed = 0;
  Way way = Way::Forward;
  const rhizome::DeviceGroup* group = nullptr;  ///< `Run` and `Mirror` use its first device.
  int launchCount = 2;       ///< The second starts from what the first has left. A sequence ignores it.
  bool usesPlanted = false;  ///< It runs the kernel's copy that can make a mistake.
  bool makesMistake = false;

  int finishedCount = 0;    ///< The launches whose results have reached the host.
  std::size_t version = 0;  ///< The fastest that has run.
  std::size_t derivedLaunches = 0;
  std::size_t provedLaunches = 0;
  std::map<std::size_t, std::string> faults = {};  ///< For a plain loop: the items that have failed, and why.
  std::exception_ptr error = nullptr;
  Observation observation = {};
  Mistake mistake = {};

  void note(const rhizome::Stats& launch) {
    version = std::max(version, launch.version);
    derivedLaunches += launch.derivedArrays != 0 ? 1 : 0;
    provedLaunches += launch.provedChecks != 0 ? 1 : 0;
  }
};

struct Case {
  std::uint64_t seed;
  void (*perform)(Trial& trial);
  bool hasPlanted;
};

/// The generated file defines this.
std::span<const Case> cases();

template <class Kernel>
void launch(Kernel& kernel, std::size_t itemCount, Trial& trial) try {
  if (trial.way == Way::Mirror) {
    rhizome::Mirror mirror(trial.group->devices().front());
    for (int count = 0; count < trial.launchCount; ++count) trial.note(mirror.run(kernel, itemCount));
    mirror.pull();
    trial.finishedCount = trial.launchCount;
  }
  for (; trial.finishedCount < trial.launchCount; ++trial.finishedCount) {
    if (trial.way == Way::Run)
      trial.note(trial.group->devices().front().run(kernel, itemCount));
    else if (trial.way == Way::Group)
      trial.note(trial.group->run(kernel, itemCount));
    else
      for (std::size_t i = 0; i < itemCount; ++i) kernel.runItem(trial.way == Way::Forward ? i : itemCount - 1 - i);
  }
} catch (...) {
  trial.error = std::current_exception();
}

template <class Kernel, class T>
void perform(const Recipe<T>& recipe, Trial& trial) {
  Graph<T> graph(recipe, trial.graphSeed);
  // The runtime can know the extent of a heap block, but not of an object on the stack.
  alignas(Kernel) std::byte stack[sizeof(Kernel)];
  const bool isOnStack = trial.graphSeed % 2 == 0;
  Kernel* kernel = isOnStack ? new (stack) Kernel(graph) : new Kernel(graph);
  launch(*kernel, graph.itemCount(), trial);
  graph.observe(trial.observation);
  if (isOnStack)
    kernel->~Kernel();
  else
    delete kernel;
}

}  // namespace random_kernels
