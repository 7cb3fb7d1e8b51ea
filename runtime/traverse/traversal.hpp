// Finds every region that some roots reach, by asking the rule of each slot. Every copy of a graph starts here.
#pragma once

#include <unordered_map>

#include "runtime/traverse/spare_elements.hpp"
#include "runtime/types/control_block.hpp"

namespace rhizome::runtime {

/// Which pointers a traversal follows. What cannot be copied is a `GraphError` in the first two, and is passed over in
/// the others.
enum class Follow : std::uint8_t {
  Everything,      ///< It also searches for the array around each indexed pointer.
  KnownArrays,     ///< Likewise, but it asks `Memory::reachArray` for those arrays.
  OwnersAndViews,  ///< Owning pointers and weak ones. Views are listed, but not entered.
  Owners,
};

/// Shorter arrays and containers are not worth packing.
inline constexpr std::uint64_t fewestPackedObjects = 1024;

/// Thrown when packed rows turn out to be unfit for a graph or a kernel. Nothing has changed, and the caller starts
/// again with fewer of them.
struct PackingRefused {
  bool isOfAnyRows = false;  ///< It would not help to pack only the simplest.
};

/// A `shared_ptr` or a `weak_ptr`.
struct SharedPointer {
  Address controlBlock = 0;
  Address slot = 0;
  bool isWeak = false;

  /// What it adds to its control block.
  [[nodiscard]] Counts counts() const { return isWeak ? Counts{0, 1} : Counts{1, 0}; }
};

/// The number of pointers to each control block, by its address.
using ShareCounts = std::unordered_map<Address, Counts>;
ShareCounts countShares(std::span<const SharedPointer> shares);

struct Traversal {
  /// Roots first, in an order that depends only on the graph's shape. They may overlap, but each block has one owning
  /// region. A packed one is an array, or else an inline region that stands for a container or a first node.
  Regions regions;
  PooledVector<SharedPointer> shares;
  /// Values of indexed pointers, among them all those whose whole allocation was not found.
  std::vector<Address> unbounded;
  std::vector<SpareElements> spareElements;
  bool hasPooledBlocks = false;
};

/// `object`, and the variables and constants of the kernel that `plans` is for.
std::vector<Region> rootsOf(const Plans& plans, format::TypeId type, const void* object);

Traversal traverse(const Plans& plans, const Memory& memory, std::span<const Region> roots,
                   Follow follow = Follow::Everything);

/// All that the objects in `regions` own, through unused members too. The result is in the owned-only view.
Traversal traverseUnused(const Plans& plans, const Memory& memory, std::span<const Region> regions);

/// The complete object of which a polymorphic region is a base. Throws `CopyError` if its class has no table.
Region completeObject(const Plans& plans, const Memory& memory, Region region);

}  // namespace rhizome::runtime
