// The way back from the device. The results are examined in a buffer of their own, and then only what the kernel
// changed is written to the host's objects.
#pragma once

#include "runtime/graph/staging.hpp"

namespace rhizome::graph {

/// The steps are those of `Snapshot`.
class ReadBack final : private Memory {
 public:
  explicit ReadBack(Staging& staging);

  [[nodiscard]] std::span<const Download> staged() const { return staged_; }
  void prepare();
  [[nodiscard]] std::span<const Download> direct() const { return direct_; }
  void commit() noexcept;

 private:
  [[nodiscard]] const std::byte* at(Address address, std::uint64_t size) const override;
  [[nodiscard]] bool admit(Region& region) const override;
  [[nodiscard]] Address hostVtable(Address value) const override;

  [[nodiscard]] bool isAlive(Address address, std::uint64_t size) const;
  [[nodiscard]] bool hasKeptItsShape() const;
  [[nodiscard]] std::vector<Region> survivors() const;
  void noteGrowth(std::span<const Region> regions);
  void translatePointers(std::span<const Region> regions);
  [[nodiscard]] Address toHost(Word::Kind kind, Address value, Address anchor) const;
  [[nodiscard]] std::uint64_t usedBytes(std::uint32_t segment) const;

  Staging& staging_;
  const Layout& layout_;
  const Placement& placement_;
  StagingBuffer results_;
  std::vector<Download> staged_;
  std::vector<Download> direct_;
  std::vector<std::uint64_t> used_;  ///< For each segment, if the graph's shape changed.
};

}  // namespace rhizome::graph
