// A graph that is about to be uploaded, in the view that a forecast takes.
#pragma once

#include "runtime/graph/effects.hpp"
#include "runtime/graph/staging.hpp"

namespace rhizome::graph {

/// `staging` must have been written. All the rows of a table count as one segment, after the real ones.
class StagedResidents final : public Residents {
 public:
  explicit StagedResidents(const Staging& staging) : staging_(staging), layout_(staging.layout()) {}

  [[nodiscard]] std::size_t segmentCount() const override {
    return layout_.segments().size() + staging_.tables().size();
  }
  [[nodiscard]] std::optional<Span> segmentAt(Address address) const override;
  [[nodiscard]] std::optional<std::uint64_t> read(std::uint32_t segment, Address address,
                                                  std::uint64_t size) const override;
  bool forEachTarget(const Span& part, const std::function<void(std::uint32_t)>& visit) const override;

  [[nodiscard]] std::uint32_t segmentOfRows(const Table& table) const {
    return layout_.segments().size() + (&table - staging_.tables().data());
  }

 private:
  const Staging& staging_;
  const Layout& layout_;
};

}  // namespace rhizome::graph
