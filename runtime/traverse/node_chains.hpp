// Finds the nodes that an iterator can step to when its container is not in the graph. Only the links say where they
// are, and a stale iterator's may be garbage, so each is checked before it is followed.
#pragma once

#include "runtime/support/page_table.hpp"
#include "runtime/traverse/probe.hpp"
#include "runtime/types/plans.hpp"

namespace rhizome::runtime {

class NodeChains {
 public:
  NodeChains(const Plans& plans, Probe& probe) : plans_(plans), probe_(probe) {}

  /// Notes a node of a container in the graph.
  void noteOwned(Address node) { owned_.insert(node, 0); }

  /// The nodes and the header that must join the graph for `iterator`. None if they are in it, or if it is stale.
  /// Throws `CopyError`.
  [[nodiscard]] std::vector<Region> around(const Region& iterator);

 private:
  struct Chain {
    Address header = 0;
    std::vector<Address> nodes = {};
  };

  [[nodiscard]] Chain listAround(const Region& iterator) const;
  [[nodiscard]] Chain treeAround(const Region& iterator) const;
  [[nodiscard]] Chain forwardListFrom(const Region& iterator) const;
  /// 0 if it cannot be read.
  [[nodiscard]] Address linkAt(Address word) const;

  const Plans& plans_;
  Probe& probe_;
  AddressSet owned_;
  AddressSet added_;
};

}  // namespace rhizome::runtime
