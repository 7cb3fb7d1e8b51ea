// What a kernel reads and writes, by the paths that lead there from its object. A launch follows the paths through
// the objects at hand, and so learns what must come back and which version of the kernel is valid.
#pragma once

#include <cstdint>
#include <vector>

#include "format/types.hpp"

namespace rhizome::format {

/// Bytes at a known distance from where an origin points, or else anywhere in the segments that it points into.
struct Place {
  std::uint32_t origin = 0;
  std::int64_t offset = 0;
  std::uint64_t size = 0;  ///< 0 for anywhere.

  bool isBounded() const { return size != 0; }
  auto operator<=>(const Place&) const = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(origin, offset, size);
  }
};

/// Where pointers come from.
struct Origin {
  enum class Kind : std::uint8_t {
    Self,
    Variables,  ///< Any of the program's.
    Pointee,    ///< The one pointer at `holder`.
    Beneath,    ///< Any pointer in `holder`, or in what those reach.
  };

  Kind kind = Kind::Self;
  Place holder = {};  ///< In an earlier origin.

  auto operator<=>(const Origin&) const = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(kind, holder);
  }
};

struct Access {
  enum class Kind : std::uint8_t {
    Read,      ///< Of what the kernel may also write.
    ReadOnly,  ///< A read of what nothing in its scope writes.
    Write,
    Follow,  ///< A read of pointers, on which an origin depends.
  };

  Kind kind = Kind::Read;
  /// It stores a number or loads a pointer, by its C++ type. Strict aliasing says that the first cannot change the
  /// second.
  bool isTyped = false;
  std::uint32_t scope = 0;  ///< Origins between which one instruction chooses share a scope.
  Place place;

  auto operator<=>(const Access&) const = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(kind, isTyped, scope, place);
  }
};

/// Lists every write, but not the reads through pointers that could not be traced.
struct Effects {
  /// If not, the rest is empty, and the kernel may write all that it reaches. So it may in a launch in which a write
  /// could change a pointer that is followed, since the paths then change under way.
  bool isKnown = false;
  std::vector<Origin> origins;  ///< The first is `Self`.
  std::vector<Access> accesses;
  std::vector<Place> inputs;  ///< Read-only scalars, which the faster versions take as arguments.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(isKnown, origins, accesses, inputs);
  }
};

}  // namespace rhizome::format
