// Containers whose allocator is not `std::allocator`. The user's own allocators and memory resources run on the device,
// and their state travels with the container. So each block is told by where it lies:
//
// - One of the standard's memory resources made it. That stays on the host, which calls it for what a kernel allocates
//   and frees.
// - It is a whole heap block. It is then like any other, with the form and the alignment that were noted for it.
// - It is *pooled*: a part of something larger, such as an arena. The container only borrows those bytes.
#pragma once

#include "runtime/types/members.hpp"
#include "runtime/types/plans.hpp"

namespace rhizome::runtime {

/// The part of `container` that is `allocator`, rebound to some type. Nothing if it has no state. Throws `CopyError`.
std::optional<Member> stateOfAllocator(const Member& container, const format::Type& allocator);

/// Whether `type` is the allocator, comparator or hash of some container, and so may lie at its start.
bool mayStartContainer(std::span<const format::Type> types, const format::Type& type);

/// As `Allocator::resourceAt`.
std::optional<std::uint64_t> resourcePointerIn(const Member& allocator);

/// Whether it is an array, or a `std::array`, of bytes.
bool isByteArray(const Plan& plan);

/// Marks the arrays of bytes in an object that an allocator points to as bookkeeping, which they may be.
void markBuffers(Plan& arena);

/// The rule of the same container, but with another allocator.
std::unique_ptr<Rule> withAllocator(std::unique_ptr<Rule> rule, const Allocator& allocator, const Plans& plans);

/// Notes where the block of the container or control block at `owner` came from. Returns false if it is pooled.
bool noteSourceOf(Region& block, const Allocator& allocator, const Memory& memory, Address owner);

/// Whether an allocator seems to have taken more than it needs from the heap, to align `block` itself. A copy of the
/// allocation would not keep that alignment.
bool isAlignedByHand(AddressRange block, AddressRange allocation);

inline constexpr const char* alignedByHand =
    "its allocator aligns blocks by hand; let it call aligned_alloc, or operator new with an alignment";

}  // namespace rhizome::runtime
