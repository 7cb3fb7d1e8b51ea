#include "runtime/mirror/host_record.hpp"

#include "runtime/support/heap_blocks.hpp"

namespace rhizome::runtime::mirror {

void HostRecord::note(AddressRange host, const std::byte* bytes) {
  if (host.empty()) return;
  for (Address page = host.start - host.start % pageBytes; page < host.end; page += pageBytes) {
    const AddressRange part = host.within(AddressRange::of(page, pageBytes));
    std::memcpy(&pages_[page][part.start - page], bytes + (part.start - host.start), part.size());
  }
  known_.add(host);
}

void HostRecord::trim(const std::function<bool(AddressRange)>& isHeld) {
  constexpr std::size_t fewPages = 1024;
  if (pages_.size() < 2 * pagesAfterTrim_ + fewPages) return;
  std::erase_if(pages_, [&](const auto& entry) {
    const AddressRange page = AddressRange::of(entry.first, pageBytes);
    if (isHeld(page)) return false;
    drop(page);
    return true;
  });
  pagesAfterTrim_ = pages_.size();
}

bool HostRecord::hasChange(AddressRange host, const std::byte* now, const Filter& counts) const {
  for (const AddressRange& known : known_.inside(host)) {
    for (Address page = known.start - known.start % pageBytes; page < known.end; page += pageBytes) {
      const AddressRange part = known.within(AddressRange::of(page, pageBytes));
      const std::byte* const before = &pages_.at(page)[part.start - page];
      const std::byte* const after = now + (part.start - host.start);
      if (std::memcmp(before, after, part.size()) == 0) continue;
      for (std::uint64_t offset = 0; offset < part.size(); ++offset)
        if (before[offset] != after[offset] && counts(part.start + offset, before[offset] ^ after[offset])) return true;
    }
  }
  return false;
}

void HostRecord::dropReused() {
  std::erase_if(freed_, [](const auto& block) { return heapBlockAt(block.first).has_value(); });
}

bool HostRecord::isFreed(Address address) const {
  const auto after = freed_.upper_bound(address);
  if (after == freed_.begin()) return false;
  const auto [start, end] = *std::prev(after);
  // A block there now is the runtime's own, made since `dropReused`.
  if (address == start) return true;
  if (address >= end || heapBlockAt(address)) return false;
  // A large block goes back to the system, which may map a file or a thread's stack in its place.
  constexpr std::uint64_t smallestMapped = 128 << 10;
  std::byte first{};
  return end - start < smallestMapped || !peek(address, {&first, 1});
}

}  // namespace rhizome::runtime::mirror
