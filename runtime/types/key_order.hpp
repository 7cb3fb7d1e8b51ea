// Puts a tree or a hash table that is keyed by address back in order, after a copy has changed the addresses. The nodes
// stay where they are, and only their links change.
#pragma once

#include <functional>

#include "runtime/types/plans.hpp"

namespace rhizome::runtime {

/// A pointer, a number or a string within a key.
struct KeyPart {
  format::Kind kind;     ///< `Array` for a string.
  std::uint64_t offset;  ///< In the node.
  std::uint64_t size;    ///< For a string, the offset of its length.
};

/// What a standard comparator or hash looks at, most significant first.
struct KeyParts {
  std::vector<KeyPart> parts = {};
  bool isDescending = false;
};

/// A container in some memory, and how the keys will look where it is going.
struct KeyedContainer {
  const Memory& memory;
  Address address;
  std::vector<Address> nodes;  ///< In the order of iteration.
  /// The value that the pointer at an address of `memory` will have. By default, the one that it has.
  std::function<Address(Address word)> pointerAt = {};
  /// A hash table's nodes keep this order as far as their buckets allow. By default they keep their own.
  std::function<std::uint64_t(Address node)> rankOf = {};
};

/// A new value for eight bytes. Both are in terms of the container's own memory.
struct Relink {
  Address word;
  std::uint64_t value;
  bool isPointer = true;
};

class KeyOrder {
 public:
  virtual ~KeyOrder() = default;
  /// Only the words that must change, so none if it is in order.
  [[nodiscard]] std::vector<Relink> relink(const KeyedContainer& container) const;
  /// All the bytes that `relink` may change.
  [[nodiscard]] virtual std::vector<AddressRange> linksOf(const KeyedContainer& container) const = 0;
  /// False for a hash table that the kernel only walks through, which then keeps the host's order.
  [[nodiscard]] virtual bool isNeededByCopy() const { return true; }

 private:
  [[nodiscard]] virtual std::vector<Relink> linksInOrder(const KeyedContainer& container) const = 0;
};

/// Offsets in the container, but for the last, which is in a node.
struct HashLayout {
  std::uint64_t first;
  std::uint64_t buckets;
  std::uint64_t bucketCount;
  std::optional<std::uint64_t> cachedHash;
};

std::shared_ptr<const KeyOrder> treeOrder(const KeyParts& key, std::uint64_t headerAt);
std::shared_ptr<const KeyOrder> hashOrder(const KeyParts& key, const HashLayout& layout, bool isSearched);

KeyedContainer keyedContainerAt(const Rule& rule, const Memory& memory, Address at);

/// Calls `visit(index of the region, order, container)` once for each such container in `regions` that has elements.
void forEachKeyedContainer(const Plans& plans, const Memory& memory, std::span<const Region> regions,
                           const std::function<void(std::uint32_t, const KeyOrder&, KeyedContainer&)>& visit);

/// Throws `GraphError` if a container on the host is not in the order that its `KeyOrder` expects, as when the user has
/// overloaded `<` for its keys.
void requireKeyOrders(const Plans& plans, std::span<const Region> regions);

/// For a container on the host.
void restoreKeyOrder(const Rule& rule, Address at);

}  // namespace rhizome::runtime
