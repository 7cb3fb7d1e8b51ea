// An array of bytes in an object that an allocator points to may be the memory that it hands out, which is no part of
// the value, or the user's own data. Only the whole graph tells which, so such arrays are compared last.
#pragma once

#include "runtime/marshal/byte_storage.hpp"
#include "runtime/support/address_ranges.hpp"

namespace rhizome::runtime {

/// For one of the two graphs.
class AllocatorBuffers {
 public:
  explicit AllocatorBuffers(const Memory& memory) : memory_(memory) {}

  void note(const Region& region) {
    if (region.hasAllocator && !region.isBlock()) blocks_.add({region.address, region.limit()});
  }

  /// Whether a container has a block in `bytes`, or has left a link there.
  [[nodiscard]] bool isBuffer(AddressRange bytes) {
    if (blocks_.meets(bytes)) return true;
    for (Address word = alignUp(bytes.start, sizeof(Address)); word + sizeof(Address) <= bytes.end;
         word += sizeof(Address))
      if (mappings_.contains(memory_.read(word))) return true;
    return false;
  }

 private:
  const Memory& memory_;
  AddressRanges blocks_;
  HostMappings mappings_;
};

}  // namespace rhizome::runtime
