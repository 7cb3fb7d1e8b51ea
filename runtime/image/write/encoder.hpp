// Appends values to one part of an image. Several encoders may run at once, each on its own part.
#pragma once

#include "runtime/image/write/embeddings.hpp"
#include "runtime/image/write/loose_blocks.hpp"

namespace rhizome::runtime::image {

/// A part is cut off at about this many bytes of the graph's memory.
inline constexpr std::uint64_t bytesPerPart = 256 * 1024;

/// What an element counts for towards that.
inline std::uint64_t weightOf(const Codec& type) {
  return type.isDense ? type.size : std::max<std::uint64_t>(type.size, 64);
}

struct WriteContext {
  const HostTypes& types;
  const SharedNumbers& numbers;
  Embeddings& embeddings;
  Address root = 0;
  bool hasPlaces = false;  ///< If not, a pointer that does not own throws `NeedsPlaces`.
};

/// Its functions throw `Unwritable` and `NeedsPlaces`.
class Encoder {
 public:
  Encoder(const WriteContext& context, OutputPart& part)
      : context_(context), part_(part), out_(part.values), hasEmbeddings_(!context.embeddings.empty()) {}

  void writeBlock(const LooseBlock& block);
  void writeSharedObjects(std::span<const Address> controlBlocks);
  void writeSlice(const Slice& slice);
  /// All of a container but its members. Also for one that was postponed.
  void writeContents(const Codec& container, Address at);
  /// Completes the shared pointers. Call it last.
  void finish();

 private:
  /// A shared pointer whose four bytes are yet to be filled in.
  struct PendingShare {
    std::uint64_t position;
    SharedState state;
    const Codec* type;
    Address at;
  };

  /// What a control block owns.
  struct SharedObject {
    SharedKind kind;
    Elements elements = {};
  };

  void value(const Codec& type, Address at);
  [[gnu::always_inline]] void copy(Address from, std::uint64_t size) {
    out_.bytes(hostBytes(from), size);
    if (hasEmbeddings_) context_.embeddings.clearUnwritten(from, out_.written().last(size));
  }
  void members(const Codec& type, Address at);
  void bitField(const CodecMember& member, Address at);
  void record(const Codec& type, Address at);
  void choice(const Codec& type, Address at);
  void box(const Codec& type, Address at);
  void name(const Codec& type, Address at);
  void pointer(const Codec& type, Address at);
  void view(const Codec& type, Address at);
  void share(const Codec& type, Address at);
  void finishShare(const PendingShare& share);
  [[nodiscard]] SharedObject objectOf(Address controlBlock, Address holder);

  // In container_encoding.cpp.
  /// Returns false if the container must wait for the next stage.
  bool sources(const Codec& container, Address at);
  void string(const Codec& type, Address at);
  void bits(const Codec& type, Address at);
  void array(const Codec& type, Address at);
  void nodes(const Codec& type, Address at);

  /// Writes `tag` and whether they are deferred, and then, unless they are, the elements.
  void elementsAfter(std::uint64_t tag, const Elements& elements);
  [[nodiscard]] bool shouldDefer(const Elements& elements) const;
  void addRegion(const Elements& elements) {
    if (context_.hasPlaces) part_.regions.push_back(elements);
  }
  void addPointer(const PointerNote& note);
  /// The index of a type in the part's own list.
  std::uint64_t indexOf(const Codec& type);
  /// Lets the rule of `type` throw if the object cannot be copied.
  static void check(const Codec& type, Address at);

  const WriteContext& context_;
  OutputPart& part_;
  ByteWriter& out_;
  bool hasEmbeddings_;
  std::uint32_t depth_ = 0;
  std::vector<PendingShare> shares_;
  std::pair<Address, const ControlBlockClass*> lastControlBlock_;  ///< With its vtable pointer.
};

}  // namespace rhizome::runtime::image
