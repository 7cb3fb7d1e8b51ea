// The frame around an image's values: its header, its schema and its table of parts. A part is a run of values that one
// thread writes or reads. docs/image-format.md specifies all this, so no number here may change.
#pragma once

#include "rhizome/image.hpp"
#include "runtime/image/schema.hpp"

namespace rhizome::runtime::image {

inline constexpr std::uint32_t formatVersion = 1;

/// How deeply the values of one part may nest. A writer puts what lies deeper into another part.
inline constexpr unsigned mostNesting = 512;
/// How many times an object may lie in the bytes of another.
inline constexpr std::uint32_t mostStages = 16;
/// Memory that holds no value, such as buckets and spare capacity, may be this many times the image's length.
inline constexpr std::uint64_t reservedPerByte = 256;
inline constexpr std::uint64_t mostSharedObjects = (1 << 30) - 1;

enum class PlaceKind : std::uint8_t {
  Object,    ///< An object of the pointer's type.
  End,       ///< The end of an array of those.
  Bytes,     ///< The bytes of objects of another type.
  Position,  ///< Anywhere else: in unused storage, or in an object of another type, as after a cast.
};

/// Where a pointer leads. A region is the contents of one container, box, choice or block, numbered in the order of
/// the parts.
struct Place {
  std::uint64_t region = 0;
  std::uint64_t offset = 0;  ///< In bytes, as if the region were an array. For an iterator, the index of an element.
  PlaceKind kind = PlaceKind::Object;

  void write(ByteWriter& out) const;
  static Place read(ByteReader& in);
};

/// Where the memory for a block comes from.
struct BlockSource {
  /// The first three are those of `format::BlockHeader::Form`.
  enum class Origin : std::uint8_t { New, NewArray, Malloc, Embedded, NewDeleteResource, OtherResource };

  Origin origin = Origin::New;
  std::uint8_t alignmentBits = 0;
  /// An embedded block lies in the bytes of another object, such as an arena.
  std::uint64_t size = 0;
  Place place = {};

  [[nodiscard]] bool isEmbedded() const { return origin == Origin::Embedded; }
  void write(ByteWriter& out) const;
  static BlockSource read(ByteReader& in);
};

/// How a container with an allocator says where its blocks are.
enum class Sources : std::uint8_t {
  Postponed,  ///< Not yet: the rest of the container is in a part of the next stage.
  Uniform,    ///< One `BlockSource` for all.
  Listed,
};

/// A block is one or more runs of elements.
enum class RunKind : std::uint8_t {
  Objects,
  Deferred,  ///< Objects that follow in other parts.
  Stale,     ///< Storage for elements that are not alive, as bytes.
  Reserved,  ///< Likewise, without its bytes.
};

enum class SharedKind : std::uint8_t { Object, Array, ControlBlock, Expired };

/// The low two bits of a `shared_ptr`. The others hold 0 if it has no owner, and else 1 plus its object's number.
enum class Share : std::uint8_t { Null, Own, Alias };

/// A name that is followed by a place, since it stands for an object of the graph.
inline constexpr std::string_view nameOfPlace = "*";

enum class PartKind : std::uint8_t {
  Blocks,  ///< The root, and objects that only raw pointers reach.
  SharedObjects,
  Deferred,   ///< The next elements that its parent has deferred.
  Postponed,  ///< The containers that its parent has postponed.
};

struct StoredPart {
  PartKind kind = PartKind::Blocks;
  std::uint32_t stage = 0;  ///< Its blocks may be embedded in the regions of earlier stages.
  std::uint32_t parent = 0;
  std::uint64_t count = 0;
  std::vector<TypeIndex> types = {};  ///< Those that its values name, by their index here.
  std::span<const std::byte> values = {};
  std::span<const std::byte> places = {};  ///< One for each pointer among the values that is not null.
};

struct ImageFile {
  Schema schema;  ///< The first type is the root's.
  Place root;
  bool hasPlaces = false;  ///< If not, only the runs of blocks count as regions.
  /// At most this many pointers lead to no object, or variants have no value. It keeps one damaged byte from making
  /// one.
  std::uint64_t irregularCount = 0;
  std::vector<StoredPart> parts;
};

/// Pads the image, if that is needed to allow for `reservedBytes`.
Image assemble(const ImageFile& file, std::uint64_t reservedBytes);
/// The result refers to `bytes`. Throws `FormatError`.
ImageFile parse(std::span<const std::byte> bytes);
/// Checks only that the bytes start as an image of this version.
void checkStart(std::span<const std::byte> bytes);
/// Checks that, and their checksum.
void checkHeader(std::span<const std::byte> bytes);
/// Stores the checksum in the header, if there are enough bytes for one.
void seal(std::span<std::byte> bytes);

}  // namespace rhizome::runtime::image
