// The device's memory after a launch, as the host sees it: a copy that walks can read before anything is changed.
#pragma once

#include "runtime/graph/arena_copy.hpp"
#include "runtime/graph/staging.hpp"

namespace rhizome::graph {

class Results : public Memory {
 public:
  /// Downloads the staged segments, and the headers of all.
  Results(const Staging& staging, const Outcome& outcome);
  /// Downloads the blocks that the device made. Most launches never need them.
  void fetchArena(const Outcome& outcome) { arena_ = ArenaCopy(outcome); }

  static bool comesBackStaged(const Segment& segment);
  /// What the device says of a block of the host's. Only a kernel that allocates has these.
  [[nodiscard]] format::BlockHeader headerOf(std::uint32_t segment) const;
  [[nodiscard]] bool isFreed(std::uint32_t segment) const;
  /// The segment in which a region lies whole, unless that was freed; otherwise `format::none`.
  [[nodiscard]] std::uint32_t liveSegmentOf(Address address, std::uint64_t size) const;

  [[nodiscard]] ArenaCopy& arena() const { return arena_; }
  [[nodiscard]] std::byte* staged(Address address) const { return &staged_[address]; }
  [[nodiscard]] std::byte* bytesAt(Address address, std::uint64_t size) const;
  /// A pointer to what has died with the launch, such as a local variable, comes back null.
  [[nodiscard]] Address toHost(Word::Kind kind, Address value, Address anchor) const;

  [[nodiscard]] const std::byte* at(Address address, std::uint64_t size) const override {
    return bytesAt(address, size);
  }
  /// Gives the device's blocks their uses, as a walk reaches them.
  [[nodiscard]] bool admit(Region& region) const override;
  [[nodiscard]] Address hostVtable(Address value) const override { return toHost(Word::Kind::Vtable, value, value); }
  [[nodiscard]] std::optional<std::uint64_t> arrayLength(Address address, const Plan& element) const override;

 private:
  [[nodiscard]] bool admitBorrowed(Region& region, MadeBlock& block) const;

  const Staging& staging_;
  StagingBuffer staged_;
  std::vector<format::BlockHeader> directHeaders_;  ///< In the order of the placement.
  mutable ArenaCopy arena_;
};

}  // namespace rhizome::graph
