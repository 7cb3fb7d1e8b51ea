// Descends through members and arrays. Stored offsets only choose the way: the result is made of the program's own, so
// it is sound whatever the schema says.
#include "runtime/image/places.hpp"

namespace rhizome::runtime::image {
namespace {

class Locator {
 public:
  Locator(PlaceKind kind, const Wanted& wanted, bool endsOnlyArrays = false)
      : kind_(kind), wanted_(wanted), endsOnlyArrays_(endsOnlyArrays) {}

  [[nodiscard]] bool mayBeEnd() const { return kind_ == PlaceKind::End || kind_ == PlaceKind::Position; }

  /// The new offset, among `count` objects.
  [[nodiscard]] std::optional<std::uint64_t> among(const Codec& type, std::uint64_t count, std::uint64_t offset) const {
    const std::uint64_t stride = type.stored->size;
    if (type.isSkipped || type.kind == Kind::Opaque || stride == 0) return std::nullopt;
    if (type.kind == Kind::Array && !isWanted(type)) return among(*type.element, count * type.stored->count, offset);
    const std::uint64_t index = offset / stride;
    const std::uint64_t rest = offset % stride;
    if (index > count || (index == count && rest != 0)) return std::nullopt;
    if (matches(type, count, index, rest))
      return isUnambiguous(type, rest) ? std::optional(index * type.size + rest) : std::nullopt;
    // A pointer to the bytes at the start of an object may mean all of them.
    if (kind_ == PlaceKind::Bytes && wanted_.mayBeIndexed && rest == 0 && !type.isUnchanged) return std::nullopt;
    if (const auto inner = index < count ? inside(type, rest) : std::nullopt) return index * type.size + *inner;
    if (const auto inner = mayBeEnd() && rest == 0 && index > 0 ? inside(type, stride) : std::nullopt)
      return (index - 1) * type.size + *inner;
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool isWanted(const Codec& type) const {
    return wanted_.type && type.typeId != format::none && type.typeId == wanted_.type->typeId;
  }

  [[nodiscard]] bool matches(const Codec& type, std::uint64_t count, std::uint64_t index, std::uint64_t rest) const {
    const bool isOfType = !wanted_.type || isWanted(type);
    switch (kind_) {
      case PlaceKind::Object: return isOfType && rest == 0 && wanted_.count <= count - index;
      case PlaceKind::End: return isOfType && index == count && (count > 1 || !endsOnlyArrays_);
      case PlaceKind::Position: return type.isUnchanged;
      case PlaceKind::Bytes: break;
    }
    if (!type.isUnchanged || !mayOverlay(type, count)) return false;
    return wanted_.count <= ((count - index) * type.size - rest) / (wanted_.type ? wanted_.type->size : 1);
  }

  /// Whether nothing that the pointer may do can make the objects unsound.
  [[nodiscard]] bool mayOverlay(const Codec& type, std::uint64_t count) const {
    // A lone number may be the key of a container.
    if (wanted_.isStorage) return type.isAnyBytes && (count > 1 || !type.stored->isNumber());
    if (!wanted_.type) return true;
    const Codec& pointee = *wanted_.type;
    if (!pointee.isAnyBytes || !pointee.isUnchanged || pointee.size == 0) return false;
    return type.isAnyBytes || (pointee.size == 1 && (wanted_.isConst || type.isFlat));
  }

  /// A `void*` to an object may mean its first member, which may have moved.
  [[nodiscard]] bool isUnambiguous(const Codec& type, std::uint64_t rest) const {
    if (wanted_.type || kind_ != PlaceKind::Object || rest != 0) return true;
    return std::ranges::all_of(type.members, [&](const CodecMember& member) {
      const bool wasFirst = type.kind == Kind::Record && member.stored->offset == 0;
      return !wasFirst || (!member.type->isSkipped && member.offset == 0 && isUnambiguous(*member.type, 0));
    });
  }

  [[nodiscard]] std::optional<std::uint64_t> inside(const Codec& type, std::uint64_t offset) const {
    if (type.kind != Kind::Record) return std::nullopt;
    for (const CodecMember& member : type.members)
      if (member.bitWidth == 0 && offset >= member.stored->offset)
        if (const auto inner = among(*member.type, 1, offset - member.stored->offset)) return member.offset + *inner;
    return std::nullopt;
  }

  PlaceKind kind_;
  const Wanted& wanted_;
  bool endsOnlyArrays_;
};

std::optional<Address> locateInStale(const Elements& region, std::uint64_t offset) {
  const Codec& type = *region.type;
  const std::uint64_t stride = std::max<std::uint64_t>(type.stored->size, 1);
  const bool isOnBoundary = offset % stride == 0;
  if (offset / stride + (isOnBoundary ? 0 : 1) > region.count || !(isOnBoundary || type.isUnchanged))
    return std::nullopt;
  return region[offset / stride] + offset % stride;
}

}  // namespace

std::optional<Address> locate(const Elements& region, std::uint64_t offset, PlaceKind kind, const Wanted& wanted) {
  if (region.type->isSkipped) return std::nullopt;
  if (region.isStale) return kind == PlaceKind::Position ? locateInStale(region, offset) : std::nullopt;
  // Their last element and their unused bits must stay zero.
  if (wanted.isStorage && region.container && region.container->kind != Kind::Sequence) return std::nullopt;

  const Locator locator(kind, wanted);
  std::uint64_t index = 0;
  if (!region.isContiguous()) {
    const std::uint64_t stride = std::max<std::uint64_t>(region.type->stored->size, 1);
    index = (locator.mayBeEnd() && offset > 0 ? offset - 1 : offset) / stride;
    if (index >= region.count) return std::nullopt;
    offset -= index * stride;
  }
  const std::uint64_t count = region.isContiguous() ? region.count : 1;
  const auto found = locator.among(*region.type, count, offset);
  if (!found) return std::nullopt;
  // A member that followed an array may have been meant as its end.
  if (kind == PlaceKind::Object && wanted.mayBeIndexed && wanted.type && !region.type->isUnchanged &&
      Locator(PlaceKind::End, wanted, /*endsOnlyArrays=*/true).among(*region.type, count, offset).value_or(*found) !=
          *found)
    return std::nullopt;
  const Address address = region[index] + *found;
  const bool isMisaligned = kind == PlaceKind::Bytes && wanted.type && address % wanted.type->alignment != 0;
  return isMisaligned ? std::nullopt : std::optional(address);
}

bool iteratesOver(const Codec& iterator, const Elements& region) {
  const Codec* const container = region.container;
  if (!container || container->isSkipped) return false;
  const bool isOfType = region.type->typeId == iterator.element->typeId;
  if (iterator.variety == Variety::DequeIterator) return container->variety == Variety::Deque && isOfType;
  const NodeLayout& nodes = container->nodes;
  if (!container->hasNodes() || nodes.container != iterator.nodes.container) return false;
  return (nodes.isLone && region.count == 0) || (isOfType && nodes.size == iterator.nodes.size);
}

}  // namespace rhizome::runtime::image
