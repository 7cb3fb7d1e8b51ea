#include "runtime/graph/symbols.hpp"

#include <algorithm>

namespace rhizome::graph {
namespace {

constexpr Address foreignBit = Address{1} << 63;

/// A pointer to a virtual member function is an odd offset into the vtable, which is the same everywhere.
bool isVirtualCall(Word::Kind kind, Address value) { return kind == Word::Kind::MemberFunction && value % 2 == 1; }

}  // namespace

Symbols::Symbols(const Module& module) {
  for (const format::Static& entry : module.catalog().statics)
    byDevice_.push_back({module.hostAddress(entry), entry.address, entry.size});
  byHost_ = byDevice_;
  std::ranges::sort(byHost_, {}, &Range::host);
}

Address Symbols::toDevice(Word::Kind kind, Address host) const {
  if (isVirtualCall(kind, host)) return host;
  const Range* range = kind == Word::Kind::Vtable ? find(byHost_, &Range::host, host - 1) : nullptr;
  return range && host <= range->host + range->size ? range->device + (host - range->host) : host | foreignBit;
}

std::optional<Address> Symbols::toHost(Word::Kind kind, Address device) const {
  if (isVirtualCall(kind, device)) return device;
  if ((device & foreignBit) != 0) return device & ~foreignBit;
  if (kind != Word::Kind::Object && kind != Word::Kind::Vtable) return std::nullopt;
  // A vtable pointer is never the start of its table, and may be the end.
  const Range* range = find(byDevice_, &Range::device, kind == Word::Kind::Vtable ? device - 1 : device);
  return range ? std::optional(range->host + (device - range->device)) : std::nullopt;
}

const Symbols::Range* Symbols::find(const std::vector<Range>& ranges, Address Range::* side, Address address) {
  const auto after = std::ranges::upper_bound(ranges, address, {}, side);
  if (after == ranges.begin()) return nullptr;
  const Range& range = *std::prev(after);
  return address <= range.*side + range.size ? &range : nullptr;
}

}  // namespace rhizome::graph
