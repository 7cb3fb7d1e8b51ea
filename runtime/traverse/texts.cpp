#include "runtime/traverse/texts.hpp"

#include <algorithm>

#include "runtime/support/static_storage.hpp"
#include "runtime/traverse/array_regions.hpp"

namespace rhizome::runtime {
namespace {

/// The literal with zeros inside that holds `address`, if there is one.
std::optional<StaticObject> binaryLiteralAt(const format::Catalog& catalog, const Probe& probe, Address address) {
  const char character = *reinterpret_cast<const char*>(address);
  for (const std::string& literal : catalog.binaryLiterals)
    for (std::size_t at = literal.find(character); at != std::string::npos; at = literal.find(character, at + 1))
      if (probe.isReadable(address - at, literal.size()) &&
          std::memcmp(hostBytes(address - at), literal.data(), literal.size()) == 0)
        return StaticObject{address - at, literal.size()};
  return std::nullopt;
}

/// Goes back to the terminator of whatever precedes a literal.
Address startOfLiteral(const StaticObject& segment, Address character, std::uint64_t size) {
  Address start = character;
  while (start - size >= segment.start && !isZero(start - size, size)) start -= size;
  return staticObjectAt(start) ? character : start;
}

Region textAround(const Plans& plans, const Probe& probe, const Region& pointer) {
  const std::uint64_t size = pointer.plan->size;
  Address start = pointer.address;
  if (const std::optional<StaticObject> segment = readOnlySegmentAt(start)) {
    if (const std::optional<StaticObject> literal = binaryLiteralAt(plans.module().catalog(), probe, start))
      return reachedByIndexing(pointer, literal->start, *pointer.plan, literal->size / size);
    // An image must not depend on what the linker put before.
    if (!plans.isWhole()) start = startOfLiteral(*segment, start, size);
  } else if (pointer.ownership == Ownership::View) {
    const bool isTerminated = probe.isReadable(pointer.end(), size) && isZero(pointer.end(), size);
    return reachedByIndexing(pointer, start, *pointer.plan, pointer.count + (isTerminated ? 1 : 0));
  }
  return reachedByIndexing(pointer, start, *pointer.plan, probe.lengthOfText(start, size));
}

}  // namespace

bool pointsToCharacters(const Region& pointer) {
  const std::string& name = pointer.plan->type->name;
  if (name == "unsigned char" || name == "signed char") return readOnlySegmentAt(pointer.address).has_value();
  return name == "char" || name == "wchar_t" || name == "char8_t" || name == "char16_t" || name == "char32_t";
}

std::vector<Region> extendTexts(const Plans& plans, const Probe& probe, std::vector<Region> pointers) {
  // In rising order, each text is searched once.
  std::ranges::sort(pointers, {}, &Region::address);
  std::vector<Region> texts;
  Address terminatedUpTo = 0;
  for (const Region& pointer : pointers) {
    if (pointer.end() < terminatedUpTo && pointer.plan == texts.back().plan) continue;
    Region& text = texts.emplace_back(textAround(plans, probe, pointer));
    text.form = format::BlockHeader::Form::Malloc;
    text.isDiffed = !text.isConst;
    terminatedUpTo = text.end() > pointer.end() ? text.end() : 0;
  }
  return texts;
}

}  // namespace rhizome::runtime
