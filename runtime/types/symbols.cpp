#include "runtime/types/symbols.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/core/demangle.hpp>

#include "runtime/support/standard_streams.hpp"

namespace rhizome::runtime {
namespace {

/// Added to a host address, this gives one that no device has.
constexpr Address foreignOffset = Address{1} << 62;

std::optional<std::size_t> indexOfStandardStream(Address host) {
  for (std::size_t index = 0; const StandardStream& stream : standardStreams()) {
    if (addressOf(stream.address) == host) return index;
    ++index;
  }
  return std::nullopt;
}

}  // namespace

Symbols::Symbols(const Module& module) : module_(module) {
  const format::Catalog& catalog = module.catalog();
  for (const format::Static& entry : catalog.statics) {
    staticsByHost_.push_back({module.hostAddress(entry), entry.size, entry.address});
    staticsByDevice_.push_back({entry.address, entry.size, module.hostAddress(entry)});
  }
  for (format::TypeId type = 0; type < catalog.types.size(); ++type)
    if (const void* vtable = module.address(catalog.types[type].vtable))
      vtables_.push_back({addressOf(vtable), catalog.types[type].vtableSize, type});
  for (std::size_t index = 0; index < catalog.functions.size(); ++index) {
    const Address host = addressOf(module.address(catalog.functions[index].symbol));
    if (host == 0) continue;
    functionsByHost_.push_back({host, 0, index});
    functionsById_.push_back({catalog.functions[index].id, 0, host});
  }
  for (auto* ranges : {&staticsByHost_, &vtables_, &functionsByHost_, &functionsById_})
    std::ranges::sort(*ranges, {}, [](const Range& range) { return std::pair(range.from, range.meaning); });
}

Address Symbols::toDevice(Word::Kind kind, Address host) const {
  if (isVirtualCall(kind, host)) return host;
  if (kind == Word::Kind::Vtable) {
    // A vtable pointer is never the start of its table, and may be the end.
    const Range* range = find(staticsByHost_, host - 1);
    if (range && host <= range->from + range->size) return range->meaning + (host - range->from);
  } else if (kind == Word::Kind::Stream) {
    if (const Range* range = find(staticsByHost_, host); range && range->from == host) return range->meaning;
  } else if (kind != Word::Kind::Object) {
    if (const Range* range = find(functionsByHost_, host)) return module_.catalog().functions[range->meaning].id;
  }
  return host + foreignOffset;
}

std::optional<Address> Symbols::toHost(Word::Kind kind, Address device) const {
  if (isVirtualCall(kind, device)) return device;
  if (isForeign(device)) return device - foreignOffset;
  const bool isData = kind == Word::Kind::Object || kind == Word::Kind::Vtable || kind == Word::Kind::Stream;
  const Range* range =
      find(isData ? staticsByDevice_ : functionsById_, kind == Word::Kind::Vtable ? device - 1 : device);
  return range ? std::optional(range->meaning + (device - range->from)) : std::nullopt;
}

bool Symbols::isForeign(Address device) { return device >= foreignOffset / 2; }

format::TypeId Symbols::typeWithVtable(Address host) const {
  const Range* range = find(vtables_, host - 1);
  return range && host <= range->from + range->size ? range->meaning : format::none;
}

std::string Symbols::functionName(Word::Kind kind, Address host) const {
  if (host == 0) return "null";
  if (kind == Word::Kind::Stream) {
    const std::optional<std::size_t> stream = indexOfStandardStream(host);
    return stream ? standardStreams()[*stream].name : fmt::format("the stream at {:#x}", host);
  }
  if (isVirtualCall(kind, host)) return fmt::format("virtual function {}", host / sizeof(Address));
  const Range* const function = find(functionsByHost_, host);
  if (!function) return fmt::format("the function at {:#x}", host);
  const std::string& name = module_.catalog().symbols[module_.catalog().functions[function->meaning].symbol];
  return boost::core::demangle(name.substr(0, name.find('.')).c_str());
}

const Symbols::Range* Symbols::find(const std::vector<Range>& ranges, Address address) {
  const auto after = std::ranges::upper_bound(ranges, address, {}, &Range::from);
  return after != ranges.begin() && address <= after[-1].from + after[-1].size ? &after[-1] : nullptr;
}

}  // namespace rhizome::runtime
