// A mistake that "mistakes.py" has planted in a copy of a kernel.
#pragma once

#include <rhizome/rhizome.hpp>

#include "trial.hpp"

namespace random_kernels {

inline constexpr std::size_t largestGroup = 8;

template <class Kernel, class T>
struct WithMistake : Kernel {
  using Kernel::Kernel;

  bool isWrong = false;
  long culprit = 0;  ///< The item that makes the mistake.
  std::vector<T> array;
  // These have an element for each item.
  std::vector<T> owned;
  std::vector<T*> pointers;
  std::vector<std::uint64_t> hashes;
};

template <std::size_t length, class T>
[[gnu::noinline]] T* addressOfLocal(T* otherwise, bool isWrong) {
  T local[length]{};
  return isWrong ? local : otherwise;  // NOLINT(clang-analyzer-core.StackAddressEscape)
}

template <class Mistaken, class T>
void performMistake(const Recipe<T>& recipe, Trial& trial) try {
  Graph<T> graph(recipe, trial.graphSeed);
  Mistaken kernel(graph);
  const std::size_t group = 2 + trial.graphSeed % (largestGroup - 1);
  const std::size_t items = (graph.itemCount() / group + 1) * group;
  trial.mistake = kernel.mistake;
  kernel.isWrong = trial.makesMistake;
  kernel.culprit = static_cast<long>(trial.graphSeed % items);
  kernel.array.resize(kernel.mistake.arrayLength);
  kernel.owned.resize(items);
  kernel.pointers.resize(items);
  kernel.hashes.resize(items);

  const rhizome::Range range = rhizome::Range(items).groupedBy(group);
  const rhizome::Device& device = trial.group->devices().front();
  if (trial.way == Way::Mirror) rhizome::Mirror(device).run(kernel, range);
  if (trial.way == Way::Run) device.run(kernel, range);
  if (trial.way == Way::Group) trial.group->run(kernel, range);
} catch (...) {
  trial.error = std::current_exception();
}

}  // namespace random_kernels
