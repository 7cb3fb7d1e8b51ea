// Makes the objects of one part. It builds every container itself, from a count and the elements, so no bytes can make
// one unsound. Pointers are left for `linkPointers`.
#pragma once

#include "runtime/image/read/construction.hpp"
#include "runtime/image/read/value_parser.hpp"

namespace rhizome::runtime::image {

class Decoder {
 public:
  Decoder(GraphUnderConstruction& graph, std::size_t part);

  /// Throws `FormatError`.
  void readPart();

 private:
  using Bits = unsigned __int128;

  /// Where the blocks of one container come from.
  struct BlockSupply {
    StoredSources sources = {};
    std::size_t next = 0;  ///< Among those that are listed.
    Address resource = 0;

    /// An embedded block has the size that it had, since its allocator expects that back.
    [[nodiscard]] std::uint64_t offeredBytes() const {
      return next < sources.listed.size() ? sources.listed[next].size : 0;
    }
  };

  // In object_decoding.cpp: what a part of blocks or of shared objects holds.
  void block();
  [[nodiscard]] Elements allocateLooseBlock(const StoredBlock& header, std::uint64_t size, std::uint32_t alignment);
  void sharedObject(SharedObjectEntry& entry);
  void customControlBlock(const Codec& type, SharedObjectEntry& entry);
  void sharedArray(const Codec& type, SharedObjectEntry& entry);
  Address makeControlBlock(const ControlBlockClass& kind, Address at = 0);
  void addLooseObjects(const Elements& objects, Address block);

  // In decoder.cpp.
  void slice(const Slice& slice);
  void elements(const Elements& elements, bool isDeferred);
  void value(const Codec& type, Address at);
  Bits convertedNumber(const Codec& type);
  void members(const Codec& type, Address at);
  void bitField(const CodecMember& member, Address at);
  static void storeBitField(const CodecMember& member, Address at, Bits bits);
  void record(const Codec& type, Address at);
  void finishRecord(const Codec& type, Address at);
  void choice(const Codec& type, Address at);
  void box(const Codec& type, Address at);
  void share(const Codec& type, Address at);
  void pointer(const Codec& type, Address at);
  void name(const Codec& type, Address at);
  /// One that the part names. It may be skipped.
  [[nodiscard]] const Codec& typeAt(std::uint64_t index) const {
    return graph_.bindings.named(part_.stored.types[part_.checkedType(index)]);
  }
  Address allocate(std::uint64_t size, std::uint32_t alignment, format::BlockHeader::Form form = {}) {
    return built_.allocate(size, {static_cast<std::uint8_t>(std::countr_zero(alignment)), form});
  }

  // In container_decoding.cpp.
  void contents(const Codec& type, Address at);
  [[nodiscard]] BlockSupply supplyFor(const Codec& type, Address at, StoredSources sources) const;
  Address allocate(std::uint64_t size, std::uint32_t alignment, BlockSupply& supply);
  /// Returns the address of the characters.
  Address makeString(const Codec& type, Address at, const std::byte* text, std::uint64_t length, BlockSupply& supply);
  void bits(const Codec& type, Address at, BlockSupply& supply);
  /// These give a container room for `count` elements, and return `Elements::at`.
  Address makeArray(const Codec& type, Address at, std::uint64_t count, BlockSupply& supply);
  Address makeDeque(const Codec& type, Address at, std::uint64_t count, BlockSupply& supply);
  Address makeNewArray(const Codec& element, std::uint64_t count);
  void makeBuckets(const Codec& type, Address at, BlockSupply& supply);
  void nodes(Elements contents, bool isDeferred, BlockSupply& supply);
  void makeEmpty(const Codec& type, Address at);

  // In defaults.cpp.
  void initializeMember(const Codec& owner, const CodecMember& member, Address at);
  void initializeText(const Codec& owner, const Codec& type, Address at, std::span<const std::byte> literal);
  void valueInitialize(const Codec& type, Address at, const AddedMember& added);

  GraphUnderConstruction& graph_;
  PartInput& part_;
  BuiltPart& built_;
  ByteReader& in_;
  ValueParser skipper_;
  std::uint32_t owner_ = 0;  ///< The block or the shared object that is being read.
};

}  // namespace rhizome::runtime::image
