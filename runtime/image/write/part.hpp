// A part of an image while it is being written, and the numbers of the shared objects.
#pragma once

#include <forward_list>

#include "runtime/image/codec.hpp"
#include "runtime/image/file_format.hpp"
#include "runtime/support/page_table.hpp"
#include "runtime/support/pooled_memory.hpp"

namespace rhizome::runtime::image {

/// Thrown by the first, quick try when the graph has anything but owning pointers.
struct NeedsPlaces {};

/// Thrown for a value that an image cannot hold. The writer adds its path.
struct Unwritable {
  Address at = 0;
  std::string reason;
};

/// A pointer, a view or an iterator whose place is yet to be found.
struct PointerNote {
  const Codec* type = nullptr;
  Address at = 0;
  Address target = 0;
  std::uint64_t count = 1;
  std::uint64_t tagAt = 0;  ///< For a `Kind::Pointer`: the byte of the part that says whether it is null.
};

struct OutputPart {
  StoredPart stored;
  ByteWriter values;
  ByteWriter places;
  std::vector<const Codec*> types;
  std::vector<Elements> regions;
  std::vector<Elements> deferred;
  std::vector<Elements> postponed;
  std::forward_list<Nodes> nodes;  ///< Of those.
  std::vector<PointerNote> pointers;
  /// Offsets in `values` of the shared pointers whose objects have no numbers yet, with their control blocks.
  std::vector<std::pair<std::uint64_t, Address>> unnumbered;
  std::uint64_t reservedBytes = 0;
  std::uint64_t irregularCount = 0;
  std::optional<std::array<std::uint64_t, 2>> digest;  ///< Takes the place of `values`, if only that is wanted.
};

/// Numbers control blocks from 1, in the order in which they are added.
class SharedNumbers {
 public:
  /// 0 if it has none. Any number of threads may call this, while none adds.
  [[nodiscard]] const std::uint32_t& find(Address controlBlock) const {
    static constexpr std::uint32_t none = 0;
    const Page* const page = pages_.find(controlBlock >> pageBits);
    return page ? (*page)[indexOf(controlBlock)] : none;
  }

  std::uint32_t add(Address controlBlock) {
    std::uint32_t& number = pages_[controlBlock >> pageBits][indexOf(controlBlock)];
    if (number != 0) return number;
    controlBlocks_.push_back(controlBlock);
    return number = controlBlocks_.size();
  }

  [[nodiscard]] std::span<const Address> controlBlocks() const { return controlBlocks_; }

 private:
  static constexpr unsigned pageBits = 14;
  static constexpr std::uint64_t leastBlockBytes = 16;
  using Page = std::array<std::uint32_t, (1 << pageBits) / leastBlockBytes>;

  static std::size_t indexOf(Address address) { return address % (1 << pageBits) / leastBlockBytes; }

  PageTable<Page> pages_;
  PooledVector<Address> controlBlocks_;
};

}  // namespace rhizome::runtime::image
