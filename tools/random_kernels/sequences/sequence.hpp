// Launches the kernels of one sequence in a random order, in one way, while the host looks at and changes their arrays.
#pragma once

#include <cstring>
#include <functional>

#include "../trial.hpp"
#include "collection.hpp"
#include "local_work.hpp"
#include "shapes.hpp"

namespace random_kernels {

/// What all generated worlds have beside their collections.
struct WorldBase {
  explicit WorldBase(Supply& supply);
  ~WorldBase();

  long count;                          ///< Of work-items.
  std::size_t writtenIndexLimit;       ///< Kernels store indices below this, which may be past the table's size.
  std::vector<std::uint32_t> table;    ///< What the indices are into.
  std::vector<std::uint32_t> order;    ///< A permutation of the items.
  std::vector<std::uint64_t> results;  ///< For each item, a hash of what it has read.
};

struct SequenceKernel {
  /// The reference, which may throw an `ExpectedFault`.
  void (*runItem)(WorldBase& world, long item);
  /// `mirror` is null unless that is the trial's way.
  rhizome::Stats (*launch)(WorldBase& world, const Trial& trial, rhizome::Mirror* mirror);
};

void runSequence(WorldBase& world, std::span<AnyCollection* const> collections, std::span<const SequenceKernel> kernels,
                 Supply& supply, Trial& trial);

template <class World, std::size_t number>
constexpr SequenceKernel sequenceKernel() {
  return {[](WorldBase& world, long item) { static_cast<World&>(world).template runItem<number, true>(item); },
          [](WorldBase& base, const Trial& trial, rhizome::Mirror* mirror) {
            World& world = static_cast<World&>(base);
            auto kernel = [&world](std::size_t item) { world.template runItem<number, false>(item); };
            if (mirror) return mirror->run(kernel, world.count);
            if (trial.way == Way::Group) return trial.group->run(kernel, world.count);
            return trial.group->devices().front().run(kernel, world.count);
          }};
}

template <class World>
void performSequence(Trial& trial) {
  static constexpr auto kernels = []<std::size_t... numbers>(std::index_sequence<numbers...>) {
    return std::array{sequenceKernel<World, numbers>()...};
  }(std::make_index_sequence<World::kernelCount>());
  Supply supply(trial.graphSeed);
  World world(supply);
  runSequence(world, world.collections(), kernels, supply, trial);
}

}  // namespace random_kernels
