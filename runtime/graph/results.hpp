// The device's memory after a launch, as the host sees it: a copy that walks can read before anything is changed.
#pragma once

#include "format/heap.hpp"
#include "runtime/graph/aftermath.hpp"
#include "runtime/graph/arena_copy.hpp"
#include "runtime/graph/effects.hpp"
#include "runtime/graph/staging.hpp"

namespace rhizome::graph {

class Results final : public Aftermath {
 public:
  /// Downloads, in one request, the buffer's header, the staged segments that may have changed, and the headers of
  /// all. `writes` must outlive it.
  Results(const Staging& staging, const Writes& writes, const Outcome& outcome);
  /// Fills in the staged segments that did not come back, so that a walk may read them.
  void addUnchanged();
  /// Downloads the blocks that the device made. Most launches never need them.
  void fetchArena(const Outcome& outcome) { arena_ = ArenaCopy(outcome); }

  [[nodiscard]] format::HeapHeader header() const { return load<format::HeapHeader>(staged(format::headerAddress)); }
  [[nodiscard]] const Writes& writes() const { return writes_; }
  [[nodiscard]] bool mayHaveChanged(std::uint32_t segment) const { return writes_.mayChange(segment); }
  [[nodiscard]] bool cameBackStaged(std::uint32_t segment) const;
  /// What the device says of a block of the host's. Only a kernel that allocates has these.
  [[nodiscard]] format::BlockHeader headerOf(std::uint32_t segment) const;
  [[nodiscard]] bool isFreed(std::uint32_t segment) const;
  /// The segment in which a region lies whole, unless that was freed; otherwise `format::none`.
  [[nodiscard]] std::uint32_t liveSegmentOf(Address address, std::uint64_t size) const;

  [[nodiscard]] ArenaCopy& arena() const { return arena_; }
  [[nodiscard]] std::byte* staged(Address address) const { return &staged_[address]; }
  [[nodiscard]] std::byte* bytesAt(Address address, std::uint64_t size) const;
  [[nodiscard]] MadeBlock* madeAt(Address address) const override { return arena_.find(address); }
  [[nodiscard]] Address toHost(Word::Kind kind, Address value, Address anchor) const override;

  [[nodiscard]] const std::byte* at(Address address, std::uint64_t size) const override {
    return bytesAt(address, size);
  }
  [[nodiscard]] std::optional<std::uint64_t> arrayLength(Address address, const Plan& element) const override;
  /// Gives the device's blocks their uses, as a walk reaches them.
  [[nodiscard]] bool admit(Region& region) const override;

 private:
  const Staging& staging_;
  const Writes& writes_;
  StagingBuffer staged_;
  std::vector<format::BlockHeader> directHeaders_;  ///< In the order of the placement.
  mutable ArenaCopy arena_;
};

}  // namespace rhizome::graph
