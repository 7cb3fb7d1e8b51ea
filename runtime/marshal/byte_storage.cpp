#include "runtime/marshal/byte_storage.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <map>

#include "runtime/types/numbers.hpp"
#include "runtime/types/path.hpp"
#include "runtime/types/symbols.hpp"

namespace rhizome::runtime {
namespace {

/// Lists the arrays of bytes in an object that are long enough for a pointer.
class ByteArrays {
 public:
  using Visit = std::function<void(Address start, std::uint64_t size)>;

  ByteArrays(const Plans& plans, const Memory& memory) : plans_(plans), memory_(memory) {}

  void forEach(const Plan& plan, Address at, std::uint64_t count, const Visit& visit) {
    if (count * plan.size < sizeof(Address)) return;
    if (isAllBytes(plan)) return visit(at, count * plan.size);
    if (!hasAny(plan)) return;
    for (; count > 0; --count, at += plan.size) {
      for (const Subobject& part : plan.parts) forEach(*part.plan, at + part.offset, part.objectCount(), visit);
      if (!holdsInline(plan)) continue;
      const Contents contents(*plan.rule, memory_, at);
      for (const Region& inner : contents.regions()) forEach(*inner.plan, inner.address, inner.count, visit);
    }
  }

 private:
  /// An object may straddle the elements of an array of such a type.
  [[nodiscard]] bool isAllBytes(const Plan& plan) const {
    if (plans_.program()->storageUse.isInWideNumbers && isNumber(plan)) return true;
    if (plan.size == 1) return plan.isPlain() && plan.type->kind != format::Kind::Bool;
    return plan.parts.size() == 1 && plan.parts[0].size() == plan.size && isAllBytes(*plan.parts[0].plan);
  }

  static bool holdsInline(const Plan& plan) {
    const std::string& name = plan.type->libraryName;
    return plan.rule && !plan.isRefused &&
           (name == "std::optional" || name == "std::variant" || name == "std::_Sp_counted_ptr_inplace");
  }

  bool hasAny(const Plan& plan) {
    if (const auto known = hasAny_.find(&plan); known != hasAny_.end()) return known->second;
    const auto isOrHasAny = [&](const Plan& inner, std::uint64_t count) {
      return count * inner.size >= sizeof(Address) && (isAllBytes(inner) || hasAny(inner));
    };
    const auto inPart = [&](const Subobject& part) { return isOrHasAny(*part.plan, part.objectCount()); };
    const auto inArgument = [&](const format::TemplateArgument& argument) {
      return argument.type != format::none && isOrHasAny(plans_.of(argument.type), 1);
    };
    const bool found = std::ranges::any_of(plan.parts, inPart) ||
                       (holdsInline(plan) && std::ranges::any_of(plan.type->arguments, inArgument));
    return hasAny_[&plan] = found;
  }

  const Plans& plans_;
  const Memory& memory_;
  std::map<const Plan*, bool> hasAny_;
};

}  // namespace

bool HostMappings::contains(Address address) {
  constexpr Address lowest = 64 * 1024;
  constexpr Address end = Address{1} << 48;
  if (address < lowest || address >= end) return false;
  if (ranges_.empty()) {
    std::ifstream maps("/proc/self/maps");
    char dash = 0;
    for (Address first = 0, last = 0; maps >> std::hex >> first >> dash >> last;) {
      ranges_.emplace_back(last, first);
      maps.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    }
    if (ranges_.empty()) ranges_.emplace_back(end, lowest);
  }
  const auto next = std::ranges::lower_bound(ranges_, std::pair(address, Address{0}));
  return next != ranges_.end() && next->second <= address;
}

std::optional<StorageSearch::Finding> StorageSearch::run() const {
  const std::uint64_t step = plans.program()->storageUse.isUnaligned ? 1 : sizeof(Address);
  ByteArrays arrays(plans, memory);
  std::vector<std::uint32_t> suspects;
  std::map<Address, std::uint32_t> found;  // The region of each word.
  for (std::uint32_t index = 0; index < regions.size(); ++index) {
    const Region& region = regions[index];
    if (region.ownership == Ownership::Constant || !isSuspect(index)) continue;
    suspects.push_back(index);
    arrays.forEach(*region.plan, region.address, region.count, [&](Address start, std::uint64_t size) {
      const std::byte* const bytes = memory.at(start, size);
      for (Address word = alignUp(start, step); word + sizeof(Address) <= start + size; word += step)
        if (const Address value = load(bytes + (word - start)); value != 0 && isPointer(index, word, value))
          found.try_emplace(word, index);
    });
  }

  // A region explains the words that meet it anywhere but within its own arrays of bytes.
  for (const std::uint32_t index : suspects) {
    const Region& region = regions[index];
    const auto first = found.upper_bound(region.address - sizeof(Address));
    const auto last = found.lower_bound(region.end());
    const bool isOnlyBlock = region.isPooled && region.form == format::BlockHeader::Form::Object && !region.isWhole;
    if (isOnlyBlock) found.erase(first, last);  // Its container says what it holds.
    if (region.size() == 0 || region.plan->size == 1 || first == last) continue;
    if (region.plan->isOpaque) {  // The members that it leaves out may be such arrays.
      forEachWordOffset(region, [&](std::uint64_t offset) { found.erase(region.address + offset); });
      continue;
    }
    std::vector<std::pair<Address, std::uint32_t>> unexplained;
    arrays.forEach(*region.plan, region.address, region.count, [&](Address start, std::uint64_t size) {
      unexplained.insert(unexplained.end(), found.upper_bound(start - sizeof(Address)),
                         found.lower_bound(start + size));
    });
    found.erase(first, last);
    found.insert(unexplained.begin(), unexplained.end());
  }
  if (found.empty()) return std::nullopt;
  return Finding{found.begin()->second, found.begin()->first};
}

void refuseHostObjectsInBytes(const Plans& plans, const Layout& layout,
                              const std::function<bool(std::uint32_t segment)>& isSuspect) {
  if (!plans.program()->storageUse.readsHostBytes) return;
  const Memory host;
  HostMappings mappings;
  const StorageSearch search{plans, host, layout.regions(),
                             [&](std::uint32_t region) { return isSuspect(layout.segmentOf(region)); },
                             [&](std::uint32_t, Address, Address value) { return mappings.contains(value); }};
  if (const auto found = search.run())
    Paths(plans, host, layout.regions()).refuse(found->region, found->word, CopyError(hostPointerInBytes));
}

bool isSymbolicPointer(const Plans& plans, Address value, HostMappings& mappings) {
  const Symbols& symbols = plans.module().symbols();
  const std::optional<Address> host = symbols.toHost(Word::Kind::Object, value);
  if (host) return !Symbols::isForeign(value) || mappings.contains(*host);
  const std::vector<format::Function>& functions = plans.module().catalog().functions;
  return plans.program()->storageUse.holdsFunctions &&
         std::ranges::find(functions, value, &format::Function::id) != functions.end();
}

}  // namespace rhizome::runtime
