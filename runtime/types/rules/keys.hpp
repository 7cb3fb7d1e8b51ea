// Decides whether a tree or a hash table is keyed by address, and whether a copy of it can be put back in order.
#pragma once

#include "runtime/types/key_order.hpp"
#include "runtime/types/rules/rules.hpp"

namespace rhizome::runtime {

struct Keys {
  bool areAddresses = false;  ///< Some code of the program compares or hashes them by an address that a copy changes.
  bool areSearched = false;   ///< The kernel does so, or the view is not a kernel's.
  bool areRefused = false;    ///< The kernel may need their order, and a copy cannot be given it.
  std::optional<KeyParts> parts;  ///< If they are addresses, and the comparator or hash is a standard one.

  [[nodiscard]] Rule::Traits traits(Shape shape, const NodeChain& chain, std::shared_ptr<const KeyOrder> order) const;
};

/// `functor` is the template argument that compares or hashes, and `keyAt` the offset of the key in a node.
Keys examineKeys(const PlanBuilder& builder, std::size_t functor, Offset keyAt);

}  // namespace rhizome::runtime
