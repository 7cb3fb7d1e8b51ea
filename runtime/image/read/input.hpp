// Hands out the parts of an image in an order in which they can be read, and keeps what they ask for within the bounds
// of its length. It knows nothing of the program's types.
#pragma once

#include <atomic>
#include <functional>

#include "runtime/image/codec.hpp"
#include "runtime/image/file_format.hpp"

namespace rhizome::runtime::image {

class ImageInput;

/// A pointer, a view or an iterator whose place is in its part's list.
struct PointerLink {
  const Codec* type = nullptr;
  Address at = 0;
  std::uint64_t count = 1;
  std::uint32_t owner = 0;
};

struct StoredRun {
  std::uint64_t type = 0;  ///< In the part's list.
  std::uint64_t count = 0;
  RunKind kind = RunKind::Objects;
};

/// What comes before the values of a block.
struct StoredBlock {
  BlockSource source;
  std::uint64_t skew = 0;
  boost::container::small_vector<StoredRun, 1> runs = {};
};

/// Where the blocks of a container with an allocator are.
struct StoredSources {
  bool isPostponed = false;
  BlockSource usual = {};
  std::vector<BlockSource> listed = {};
};

/// One part, while a single thread reads it.
class alignas(64) PartInput {
 public:
  PartInput(ImageInput& image, const StoredPart& stored) : image(image), stored(stored), values(stored.values) {}

  /// Counts one more level of nesting while it lives.
  class Nested {
   public:
    explicit Nested(PartInput& part) : depth_(part.depth_) {
      require(++depth_ <= mostNesting, "its values nest too deeply");
    }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --depth_; }

   private:
    unsigned& depth_;
  };

  /// Checks that the image has room for `count` values of at least `bytes` each, before memory is taken for them.
  void claim(std::uint64_t count, std::uint64_t bytes, bool isDeferred = false) {
    std::uint64_t total = 0;
    if (__builtin_mul_overflow(count, bytes, &total)) total = UINT64_MAX;
    if (isDeferred) return claimLater(total);
    require(total <= stored.values.size() - claimed_, "it counts more values than it has");
    claimed_ += total;
  }
  void addRegion(const Elements& elements);
  [[nodiscard]] bool keepsRegions() const;
  /// An index into the part's list of types.
  [[nodiscard]] std::uint64_t checkedType(std::uint64_t index) const {
    require(index < stored.types.size(), "a value has an unknown type");
    return index;
  }
  StoredBlock readBlockHeader();
  StoredSources readSources();

  ImageInput& image;
  const StoredPart& stored;
  ByteReader values;
  std::uint32_t firstObject = 0;  ///< Shared objects are numbered from 0, and blocks follow them.
  std::vector<Slice> slices;      ///< What a deferred part holds. For a postponed one, each is a container.

  // What reading it yields.
  std::vector<Elements> regions;
  std::vector<Elements> deferred;
  std::vector<Elements> postponed;
  std::vector<PointerLink> pointers;
  std::uint64_t irregularCount = 0;

 private:
  friend class ImageInput;

  void claimLater(std::uint64_t bytes);

  unsigned depth_ = 0;
  std::uint64_t claimed_ = 0;
  /// How far later parts have taken up `deferred`.
  std::size_t deferredTaken_ = 0;
  std::uint64_t elementsTaken_ = 0;
};

class ImageInput {
 public:
  /// Throws `FormatError`, like all below.
  explicit ImageInput(std::span<const std::byte> bytes);
  ImageInput(const ImageInput&) = delete;
  ImageInput& operator=(const ImageInput&) = delete;

  [[nodiscard]] const ImageFile& file() const { return file_; }
  [[nodiscard]] std::span<PartInput> parts() { return parts_; }
  [[nodiscard]] std::uint32_t sharedCount() const { return sharedCount_; }
  [[nodiscard]] std::uint32_t objectCount() const { return objectCount_; }
  /// The codec that passes over the values of a stored type.
  [[nodiscard]] const Codec& skipping(TypeIndex type) const { return skipping_[type]; }

  /// Calls `read` with the index of each part, on all cores, and each after those that it depends on.
  void readParts(const std::function<void(std::size_t)>& read);
  /// Only of a stage that has been read.
  [[nodiscard]] const Elements& region(std::uint64_t number) const;
  /// Accounts for memory that holds no value.
  void reserve(std::uint64_t count, std::uint64_t bytes);

 private:
  friend class PartInput;

  void addSkippingCodecs();
  void takeSlices(PartInput& part);
  void readStage(std::size_t first, std::size_t end, const std::function<void(std::size_t)>& read);

  ImageFile file_;
  std::vector<Codec> skipping_;
  std::vector<PartInput> parts_;
  std::vector<std::uint64_t> regionEnds_;  ///< For each part that has been read: the regions up to its end.
  std::uint32_t sharedCount_ = 0;
  std::uint32_t objectCount_ = 0;
  std::atomic<std::uint64_t> unclaimedBytes_;
  std::atomic<std::uint64_t> unreservedBytes_;
};

inline bool PartInput::keepsRegions() const { return image.file().hasPlaces; }

inline void PartInput::addRegion(const Elements& elements) {
  if (keepsRegions()) regions.push_back(elements);
}

}  // namespace rhizome::runtime::image
