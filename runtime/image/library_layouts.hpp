// The members of libstdc++'s classes, which its ABI fixes. Each starts at the `Codec::stateAt` of its class.
#pragma once

#include <list>
#include <map>
#include <string_view>

#include "runtime/support/address.hpp"

namespace rhizome::runtime::image {

template <class State>
State& stateAt(Address address) {
  return *reinterpret_cast<State*>(hostBytes(address));
}

struct VectorState {
  Address start, finish, limit;
};

struct ValarrayState {
  std::uint64_t size;
  Address data;
};

struct StringState {
  static constexpr std::uint64_t bufferBytes = 16;

  Address data;
  std::uint64_t length;
  std::uint64_t capacity;  ///< In a short string, the start of the characters.

  [[nodiscard]] std::string_view text() const { return {reinterpret_cast<const char*>(hostBytes(data)), length}; }
};

struct BitsState {
  Address start;
  unsigned startBit;
  Address finish;
  unsigned finishBit;
  Address limit;
};

/// A deque has a map, which is an array of pointers to its chunks.
struct DequeIterator {
  Address element, chunk, chunkEnd, mapEntry;

  static std::uint64_t chunkLength(std::uint64_t elementSize) { return std::max<std::uint64_t>(512 / elementSize, 1); }

  [[nodiscard]] std::uint64_t distanceFrom(const DequeIterator& first, std::uint64_t elementSize) const {
    return (mapEntry - first.mapEntry) / sizeof(Address) * chunkLength(elementSize) + (element - chunk) / elementSize -
           (first.element - first.chunk) / elementSize;
  }
  [[nodiscard]] DequeIterator advancedBy(std::uint64_t steps, std::uint64_t elementSize) const {
    const std::uint64_t length = chunkLength(elementSize);
    const std::uint64_t index = (element - chunk) / elementSize + steps;
    const Address entry = mapEntry + index / length * sizeof(Address);
    const Address start = load(hostBytes(entry));
    return {start + index % length * elementSize, start, start + length * elementSize, entry};
  }
};

struct DequeState {
  Address map;
  std::uint64_t mapSize;
  DequeIterator start, finish;
};

using ListNode = std::__detail::_List_node_base;
using ListState = std::__detail::_List_node_header;
using TreeNode = std::_Rb_tree_node_base;
using TreeState = std::_Rb_tree_header;

/// All nodes are on one list, and each bucket points to the link that leads to its first node.
struct HashState {
  Address buckets;
  std::uint64_t bucketCount;
  Address first;
  std::uint64_t count;
  float maxLoadFactor;
  std::uint64_t nextResize;
  Address singleBucket;
};

struct SharedState {
  Address object, controlBlock;
};

}  // namespace rhizome::runtime::image
