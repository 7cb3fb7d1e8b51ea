// The host's copy of those bytes of a device's buffer that it has looked at. Any others are downloaded when read.
#pragma once

#include "runtime/marshal/transfers.hpp"
#include "runtime/support/address_ranges.hpp"
#include "runtime/support/pooled_memory.hpp"

namespace rhizome::runtime {

class BufferCache {
 public:
  explicit BufferCache(BufferSource& source) : source_(source) {}

  [[nodiscard]] BufferSource& source() const { return source_; }
  /// Lets addresses up to `end` be read. Pointers that earlier calls returned become invalid.
  void setEnd(Address end);

  /// Throws `CopyError` for bytes outside the buffer.
  [[nodiscard]] std::byte* read(AddressRange part);
  template <class T>
  [[nodiscard]] T read(Address address) {
    return load<T>(read(AddressRange::of(address, sizeof(T))));
  }
  /// Where `read` would find a byte, for a caller that knows it to be cached.
  [[nodiscard]] std::byte* at(Address address) const { return &bytes_[address]; }
  [[nodiscard]] bool knows(AddressRange part) const { return known_.contains(part); }

  /// Downloads the missing bytes of some rising ranges in one request.
  void prefetch(std::span<const AddressRange> parts);
  /// Returns where the caller must put the bytes of `part`, which then count as known.
  [[nodiscard]] std::byte* overwrite(AddressRange part);
  void invalidate(AddressRange part) { known_.remove(part); }
  /// Makes the next miss download little beyond what it needs.
  void resetReadAhead() { misses_ = 0; }

 private:
  void fetch(std::span<const AddressRange> parts);

  BufferSource& source_;
  PooledBytes bytes_;  ///< By device address. Pages that are never used cost nothing.
  std::uint64_t capacity_ = 0;
  Address end_ = 0;
  AddressRanges known_;
  std::uint64_t misses_ = 0;
};

}  // namespace rhizome::runtime
