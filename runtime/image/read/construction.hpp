// A graph while it is being read. Until it is complete, its memory is only a list of blocks, which a failure frees.
#pragma once

#include <forward_list>
#include <mutex>

#include "runtime/image/read/bindings.hpp"
#include "runtime/types/control_block.hpp"
#include "runtime/types/library_objects.hpp"

namespace rhizome::runtime::image {

struct SharedObjectEntry {
  const Codec* type;  ///< Null if it has expired. If it is skipped, there is no control block.
  Address object;
  Address controlBlock : 56;
  SharedKind kind : 7;
  bool isEmpty : 1;
  Counts counts;
};

/// A shared pointer holds this until it is linked.
struct UnlinkedShare {
  const Codec* type;
  std::uint32_t word;
  std::uint32_t owner;
};
static_assert(sizeof(UnlinkedShare) == sizeof(SharedState));

struct AddedMember {
  const Codec* owner = nullptr;
  const CodecMember* member = nullptr;
};

/// An object that the program's own code constructs: a transient member, or one that was added.
struct Construction {
  Address at = 0;
  format::TypeId type = format::none;
  AddedMember added = {};
};

/// What one part has made, and what it leaves to do once all are read.
struct alignas(64) BuiltPart {
  BuiltPart() = default;
  BuiltPart(const BuiltPart&) = delete;
  BuiltPart& operator=(const BuiltPart&) = delete;
  ~BuiltPart();

  Address allocate(std::uint64_t size, BlockForm form);
  void releaseBlocks() { blocks_ = std::vector<PackedBlock>(); }

  std::vector<Address> shares;
  std::forward_list<Nodes> nodes;
  std::vector<Elements> unlinked;   ///< Containers whose nodes were deferred.
  std::vector<Elements> unordered;  ///< Containers whose keys could not be examined yet.
  std::vector<Construction> constructions;
  std::vector<std::pair<Address, const Codec*>> paths;
  std::vector<std::pair<Address, format::TypeId>> destructibles;
  std::vector<Block> looseBlocks;    ///< Those that the `Graph` frees, since nothing in it owns them.
  std::vector<Region> looseObjects;  ///< `Region::from` is the start of their block.

 private:
  struct PackedBlock {
    Address address : 48;
    std::uint8_t alignmentBits : 8;
    format::BlockHeader::Form form : 7;
    bool isFromResource : 1;  ///< The one of `new_delete_resource()`.
  };

  std::vector<PackedBlock> blocks_;
};

/// What all parts share.
class GraphUnderConstruction {
 public:
  GraphUnderConstruction(const HostTypes& types, const Codec& root, std::span<const std::byte> image,
                         CopyResource& resource);

  struct Embedded {
    Address at;
    const Elements& host;
  };
  /// Finds the storage for an embedded block, and checks that no other has it. It may be called from any thread.
  Embedded embed(const BlockSource& source, std::uint32_t alignment);

  [[nodiscard]] std::span<SharedObjectEntry> sharedObjects() const {
    return {reinterpret_cast<SharedObjectEntry*>(sharedObjects_.get()), input.sharedCount()};
  }

  const HostTypes& types;
  CopyResource& resource;
  ImageInput input;
  const Bindings bindings;
  std::vector<BuiltPart> parts;

 private:
  PooledBytes sharedObjects_;
  std::mutex mutex_;
  std::map<std::pair<std::uint64_t, Address>, Address> embeddedEnds_;  ///< By their regions and their starts.
};

}  // namespace rhizome::runtime::image
