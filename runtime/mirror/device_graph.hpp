// The objects as the device has them now, for walks to read. Only what a walk looks at is downloaded.
#pragma once

#include "runtime/graph/aftermath.hpp"
#include "runtime/graph/page_table.hpp"
#include "runtime/graph/survey.hpp"
#include "runtime/mirror/store.hpp"

namespace rhizome::mirror {

/// It serves one walk, which gives the device's own blocks their uses. Orphans count among those.
class DeviceGraph : public graph::Aftermath {
 public:
  explicit DeviceGraph(Store& store) : store_(store) {}

  [[nodiscard]] graph::Survey walk(std::span<const graph::Region> roots,
                                   graph::Follow follow = graph::Follow::Results) const;

  /// Those that the walk has come across, by address.
  [[nodiscard]] std::map<Address, graph::MadeBlock>& madeBlocks() const { return made_; }
  /// Those that indexed pointers lead into.
  [[nodiscard]] const std::set<const Resident*>& indexedResidents() const { return indexed_; }
  /// The first region that was not followed because its slot is unsent.
  [[nodiscard]] const std::optional<graph::Region>& firstBlocked() const { return blocked_; }
  /// The objects that kernels have built in the vacancies of `resident`.
  [[nodiscard]] std::vector<graph::Region> filledElementsOf(const Resident& resident) const;

  [[nodiscard]] graph::MadeBlock* madeAt(Address address) const override;
  [[nodiscard]] Address toHost(graph::Word::Kind kind, Address value, Address anchor) const override;
  [[nodiscard]] const std::byte* at(Address address, std::uint64_t size) const override;
  [[nodiscard]] bool admit(graph::Region& region) const override;
  [[nodiscard]] std::optional<std::uint64_t> arrayLength(Address address, const graph::Plan& element) const override;
  void reachArray(const graph::Region& pointer, graph::Tracer& tracer) const override;

 private:
  [[nodiscard]] graph::MadeBlock* knownAt(Address address) const;
  void noteStart(Address block) const;
  [[nodiscard]] bool enclose(graph::Region& pointer, const Resident& resident) const;

  Store& store_;
  mutable std::map<Address, graph::MadeBlock> made_;
  mutable bool hasCensus_ = false;
  mutable graph::AddressSet enclosed_;
  mutable graph::AddressSet arrays_;
  mutable std::set<const Resident*> indexed_;
  mutable std::optional<graph::Region> blocked_;
};

/// A held region of the host, as a root of a walk on the device.
graph::Region onDevice(const Ledger& ledger, graph::Region region);

}  // namespace rhizome::mirror
