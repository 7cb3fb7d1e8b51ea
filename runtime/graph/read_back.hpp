// The way back from the device. The results are examined in a buffer of their own, and then only what the kernel
// changed is written to the host's objects.
#pragma once

#include "runtime/graph/changes.hpp"
#include "runtime/graph/results.hpp"

namespace rhizome::graph {

/// The steps are those of `Snapshot`.
class ReadBack {
 public:
  /// Whether the results leave every pointer and every container's size as they were.
  static bool hasKeptItsShape(const Staging& staging, const Results& results);

  /// A graph with tables must have kept its shape.
  ReadBack(Staging& staging, Results& results, const Outcome& outcome);

  [[nodiscard]] std::span<const Download> direct() const { return direct_; }
  Turnover commit() noexcept;
  /// In place of the last two: says what they would do. `addDirect` must add the flips of a stretch of a large array,
  /// given where that is on the host.
  void handOver(Changes& changes, const Outcome& outcome,
                const std::function<void(const Stretch&, Address)>& addDirect);

 private:
  [[nodiscard]] bool hasReshaped() const { return !used_.empty(); }
  void fillMadeBlocks() noexcept;
  [[nodiscard]] std::vector<Region> survivors() const;
  void noteGrowth(std::span<const Region> regions);
  void noteCountChanges();
  void allocateMadeBlocks();
  void translatePointers(std::span<const Region> regions);
  [[nodiscard]] std::uint64_t usedBytes(std::uint32_t segment) const;

  Staging& staging_;
  const Layout& layout_;
  const Placement& placement_;
  Results& results_;
  std::vector<Download> direct_;
  std::vector<std::uint64_t> used_;  ///< For each segment, if the graph's shape changed.
  std::vector<CountChange> countChanges_;
  Blocks made_;
  Turnover turnover_;
};

}  // namespace rhizome::graph
