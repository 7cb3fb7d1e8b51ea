// A snapshot that has been staged, in the form that `summarizeAccesses` reads.
#pragma once

#include "runtime/marshal/snapshot.hpp"

namespace rhizome::runtime {

class StagedSegments final : public SegmentGraph {
 public:
  explicit StagedSegments(const Snapshot& snapshot)
      : snapshot_(snapshot), layout_(snapshot.layout()), placement_(snapshot.placement()) {}

  [[nodiscard]] std::size_t segmentCount() const override {
    return layout_.segments().size() + snapshot_.packedRows().size();
  }
  [[nodiscard]] std::optional<Span> segmentAt(Address address) const override;
  [[nodiscard]] std::optional<std::uint64_t> read(std::uint32_t segment, Address address,
                                                  std::uint64_t size) const override;
  bool forEachTarget(const Span& part, const std::function<void(std::uint32_t)>& visit) const override;

 private:
  const Snapshot& snapshot_;
  const Layout& layout_;
  const Placement& placement_;
};

}  // namespace rhizome::runtime
