// For SANITIZE: a copy of the host's bytes as a mirror last sent or pulled them, and the held blocks that the host has
// freed. It goes by the host's addresses, so residents may move and merge without telling it.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <span>
#include <unordered_map>

#include "runtime/support/address_ranges.hpp"

namespace rhizome::runtime::mirror {

class HostRecord {
 public:
  /// `bytes` are what the host should have there until it pushes others.
  void note(AddressRange host, const std::byte* bytes);
  void note(AddressRange host) { note(host, hostBytes(host.start)); }
  /// Any bytes there count as unchanged.
  void drop(AddressRange host) { known_.remove(host); }
  /// Frees the memory for what is no longer held, if there may be much of that.
  void trim(const std::function<bool(AddressRange)>& isHeld);

  /// Is given the address of a byte and the bits of it that have changed.
  using Filter = std::function<bool(Address, std::byte)>;
  /// Whether `now`, the bytes of `host`, has a change that `counts`. It stops at the first.
  [[nodiscard]] bool hasChange(AddressRange host, const std::byte* now, const Filter& counts) const;

  void noteFreed(AddressRange block) { freed_[block.start] = block.end; }
  /// Forgets the freed blocks in whose place the program has allocated others. It allocates nothing itself.
  void dropReused();
  [[nodiscard]] bool hasFreed() const { return !freed_.empty(); }
  /// Whether an address is known to lie in one of them still.
  [[nodiscard]] bool isFreed(Address address) const;

 private:
  static constexpr std::uint64_t pageBytes = 4096;

  std::unordered_map<Address, std::array<std::byte, pageBytes>> pages_;  ///< By their starts.
  std::size_t pagesAfterTrim_ = 0;
  AddressRanges known_;
  std::map<Address, Address> freed_;  ///< The end of each, by its start.
};

}  // namespace rhizome::runtime::mirror
