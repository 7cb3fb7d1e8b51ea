#include "runtime/marshal/buffer_cache.hpp"

#include "format/heap.hpp"
#include "runtime/types/rule.hpp"

namespace rhizome::runtime {

void BufferCache::setEnd(Address end) {
  if (end > capacity_) {
    const std::uint64_t capacity = std::max(end, 2 * capacity_);
    PooledBytes larger = pooledBytes(capacity);
    for (const AddressRange& part : known_.inside(allAddresses))
      std::memcpy(&larger[part.start], at(part.start), part.size());
    bytes_ = std::move(larger);
    capacity_ = capacity;
  }
  end_ = end;
}

std::byte* BufferCache::read(AddressRange part) {
  if (part.start < format::headerAddress || part.start > part.end || part.end > end_)
    throw CopyError("the kernel left it pointing outside the objects that are alive");
  if (!part.empty() && !known_.contains(part)) {
    // Each miss fetches more than the last, so that neither a few objects nor millions cost much.
    const std::uint64_t ahead = 64 * ++misses_;
    const AddressRanges::List missing =
        known_.gaps({part.start - std::min(part.start, ahead / 2), std::min(part.end + ahead, end_)});
    fetch({missing.data(), missing.size()});
  }
  return at(part.start);
}

void BufferCache::prefetch(std::span<const AddressRange> parts) {
  constexpr std::uint64_t bridged = 1024;
  std::vector<AddressRange> missing;
  for (const AddressRange& part : parts)
    for (const AddressRange& gap : known_.gaps(part)) appendRange(missing, gap, bridged);
  if (!missing.empty()) fetch(missing);
}

std::byte* BufferCache::overwrite(AddressRange part) {
  known_.add(part);
  return at(part.start);
}

void BufferCache::fetch(std::span<const AddressRange> parts) {
  std::vector<Download> downloads;
  downloads.reserve(parts.size());
  for (const AddressRange& part : parts) downloads.push_back({part.start, {at(part.start), part.size()}});
  source_.download(downloads, {});
  for (const AddressRange& part : parts) known_.add(part);
}

}  // namespace rhizome::runtime
