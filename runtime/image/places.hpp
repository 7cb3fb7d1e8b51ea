// Finds what a place means for a pointer. The reader accepts a pointer only if this finds it, and the writer stores it
// only then.
#pragma once

#include "runtime/image/codec.hpp"
#include "runtime/image/file_format.hpp"

namespace rhizome::runtime::image {

/// What a pointer or a view must lead to, or else the storage that an embedded block needs.
struct Wanted {
  const Codec* type = nullptr;  ///< Null for `void`, and for storage.
  std::uint64_t count = 1;      ///< For storage, of bytes.
  bool isConst = false;
  bool isStorage = false;
  bool mayBeIndexed = false;  ///< It is a raw pointer, so nothing says how far it reaches.

  static Wanted by(const Codec& pointer, std::uint64_t count = 1) {
    return {pointer.element, count, pointer.pointsToConst, false,
            pointer.kind == Kind::Pointer && !pointer.needsObject};
  }
  static Wanted storage(std::uint64_t bytes) { return {nullptr, bytes, false, true}; }
};

/// The address in `region` of what lay at `offset` when it had the stored layout. Nothing if that is not as wanted, or
/// if the offset had two meanings that are now different addresses.
std::optional<Address> locate(const Elements& region, std::uint64_t offset, PlaceKind kind, const Wanted& wanted);

/// For a shared pointer that leads to the very object, or array, that its control block owns: its offset there.
inline std::optional<std::uint64_t> offsetOfOwnObject(const Codec& pointer, SharedKind kind, const Codec& object,
                                                      std::uint64_t count) {
  if (kind == SharedKind::Object) return pointer.element ? object.offsetOfBase(pointer.element->typeId) : 0;
  if (kind != SharedKind::Array) return std::nullopt;
  const bool hasObject = count != 0 || !pointer.stored->detail.empty();
  return !pointer.element || (hasObject && pointer.element->typeId == object.typeId) ? std::optional(0) : std::nullopt;
}

/// Whether `iterator` may be a position in the container that `region` is the contents of.
bool iteratesOver(const Codec& iterator, const Elements& region);

/// The node that `end()` leads to. For a forward list, it is that of `before_begin()`.
inline Address headerOf(const Elements& region) { return region.at + region.container->stateAt; }

}  // namespace rhizome::runtime::image
