// `deserialize`: checks an image, gives each of its blocks memory of its own, and points the pointers there.
#include <fmt/format.h>

#include <map>
#include <utility>

#include "rhizome/errors.hpp"
#include "rhizome/image.hpp"
#include "runtime/image/format.hpp"
#include "runtime/support/heap_blocks.hpp"
#include "runtime/traverse/restoring.hpp"
#include "runtime/traverse/teardown.hpp"
#include "runtime/types/transients.hpp"

namespace rhizome::runtime {
namespace {

class DeserializedGraph final : public detail::GraphOwner {
 public:
  explicit DeserializedGraph(const TypeHandle& handle)
      : module(handle.module), ownedOnly(handle.module->valuePlans().ownedOnly()) {}
  DeserializedGraph(const DeserializedGraph&) = delete;
  DeserializedGraph& operator=(const DeserializedGraph&) = delete;
  ~DeserializedGraph() override {
    forgetFreedArrays();
    if (root) tearDown(ownedOnly, Memory(), contents);
  }

  /// A class that manages its own array, such as a matrix, frees it when it is resized.
  void forgetFreedArrays() {
    std::map<Address, Address> freed;
    for (const auto& [bytes, isFreed] : arrays)
      if (*isFreed) freed.emplace(bytes.start, bytes.end);
    contents.forget(freed);
  }

  struct WatchedArray {
    AddressRange bytes;
    std::shared_ptr<const std::atomic<bool>> isFreed;
  };

  std::shared_ptr<const Module> module;
  const Plans& ownedOnly;
  OwnedObjects contents;
  std::vector<WatchedArray> arrays;
};

/// Records in an image, which need not be aligned.
template <class Record>
struct Records {
  [[nodiscard]] std::size_t size() const { return bytes.size() / sizeof(Record); }
  [[nodiscard]] Record operator[](std::size_t index) const { return load<Record>(&bytes[index * sizeof(Record)]); }

  std::span<const std::byte> bytes;
};

class ImageReader {
 public:
  ImageReader(const TypeHandle& handle, std::span<const std::byte> image) : handle_(handle), rest_(image) {
    check(image.size() >= sizeof(ImageHeader), "it is too short to be one");
    header_ = take<ImageHeader>(1)[0];
    check(header_.magic == imageMagic, "it does not start as an image does");
    check(header_.checksum == checksumOf(image), "it has been truncated or altered");
    check(header_.buildId == handle.module->buildId(), "it was made by another build of the program");
    if (header_.rootType != handle.type) reject("it holds a '" + typeAt(header_.rootType).name + "'");
  }

  std::unique_ptr<detail::GraphOwner> read() && {
    blocks_ = take<BlockRecord>(header_.blockCount);
    data_ = take<std::byte>(header_.byteCount).bytes;
    const auto relocations = take<Relocation>(header_.relocationCount);
    const auto objects = take<ObjectRecord>(header_.objectCount);
    const auto externalOwners = take<ExternalOwnerRecord>(header_.externalOwnerCount);
    const auto transients = take<TransientRecord>(header_.transientCount);
    const auto restorations = take<RestorationRecord>(header_.restorationCount);
    check(rest_.empty());

    auto graph = std::make_unique<DeserializedGraph>(handle_);
    Blocks owned;
    copyBlocks(owned, *graph);
    inParallelRuns(relocations.size(), recordsPerTask, [&](std::uint64_t first, std::uint64_t end) {
      for (; first < end; ++first) relocate(relocations[first]);
    });
    graph->contents.externalOwners.reserve(externalOwners.size());
    for (std::size_t index = 0; index < objects.size(); ++index) {
      const auto [offset, count, block, type] = objects[index];
      const Address address = addressIn(block, offset, typeAt(type).size, count);
      graph->contents.objects.push_back(
          {.address = address, .plan = &graph->ownedOnly.of(type), .count = count, .ownership = Ownership::View});
    }
    for (std::size_t index = 0; index < externalOwners.size(); ++index) {
      const auto [block, type, counts] = externalOwners[index];
      graph->contents.externalOwners.push_back({addressIn(block, 0, typeAt(type).size), type, counts});
    }
    for (std::size_t index = 0; index < restorations.size(); ++index) {
      const auto [offset, description, block, id] = restorations[index];
      const Rule* const rule = handle_.module->valuePlans().ruleWithId(id);
      check(rule && rule->plan());
      restore({rule, addressIn(block, offset, rule->plan()->size), description}, graph->contents.resource);
    }
    const Address root = addressIn(header_.rootBlock, header_.rootOffset, 1);
    constructAll(transients);
    graph->root = hostBytes(root);
    owned.release();
    return graph;
  }

 private:
  [[noreturn]] void reject(std::string_view reason) const {
    throw GraphError(fmt::format("cannot read the image as a '{}': {}", typeAt(handle_.type).name, reason));
  }
  void check(bool condition, const char* reason = "its tables are damaged") const {
    if (!condition) reject(reason);
  }

  [[nodiscard]] const format::Type& typeAt(format::TypeId type) const {
    check(type < handle_.module->catalog().types.size());
    return handle_.module->catalog().types[type];
  }

  template <class Record>
  Records<Record> take(std::uint64_t count) {
    check(count <= rest_.size() / sizeof(Record));
    const std::span<const std::byte> taken = rest_.first(count * sizeof(Record));
    rest_ = rest_.subspan(taken.size());
    return {taken};
  }

  void copyBlocks(Blocks& owned, DeserializedGraph& graph) {
    Blocks& loose = graph.contents.blocks;
    constexpr unsigned mostAlignmentBits = 28;
    copies_.reserve(blocks_.size());
    owned.reserve(blocks_.size());
    loose.reserve(blocks_.size());
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      const auto [size, skew, alignmentBits, form, isOwned, isArray] = blocks_[index];
      check(alignmentBits <= mostAlignmentBits && skew >> alignmentBits == 0);
      check(size <= data_.size() && form <= copyResourceForm);
      const std::byte* const source = std::exchange(data_, data_.subspan(size)).data();
      BlockForm how{.alignmentBits = alignmentBits, .source = form, .size = skew + size};
      if (form == newDeleteResourceForm) how.resource = addressOf(std::pmr::new_delete_resource());
      if (form == copyResourceForm) how.resource = addressOf(&graph.contents.resource);
      const Address address = (isOwned ? owned : loose).allocate(skew + size, how) + skew;
      if (isArray && heapBlockAt(address)) graph.arrays.push_back({{address, address + size}, watchHeapBlock(address)});
      std::memcpy(hostBytes(address), source, size);
      copies_.push_back({address, source});
    }
    check(data_.empty());
  }

  /// The address of `count` things of `size` bytes, which must lie in the block.
  [[nodiscard]] Address addressIn(std::uint32_t block, std::uint64_t offset, std::uint64_t size,
                                  std::uint64_t count = 1) const {
    check(block < copies_.size() && offset <= blocks_[block].size && size > 0);
    const std::uint64_t rest = blocks_[block].size - offset;
    check(count == 1 ? size <= rest : count <= rest / size);
    return copies_[block].address + offset;
  }

  /// If one cannot be constructed, those before it are destroyed again.
  void constructAll(const Records<TransientRecord>& transients) const {
    const auto addressOfMember = [&](const TransientRecord& member) {
      return addressIn(member.block, member.offset, std::max<std::uint64_t>(typeAt(member.type).size, 1));
    };
    std::size_t count = 0;
    try {
      for (; count < transients.size(); ++count)
        if (!constructTransient(*handle_.module, transients[count].type, addressOfMember(transients[count])))
          reject("a transient member of type '" + typeAt(transients[count].type).name +
                 "' cannot be value-initialized; give it a default constructor, or keep it in a std::optional");
    } catch (...) {
      while (count-- > 0) destroyTransient(*handle_.module, transients[count].type, addressOfMember(transients[count]));
      throw;
    }
  }

  void relocate(const Relocation& relocation) const {
    const Address word = addressIn(relocation.block, relocation.offset, sizeof(Address));
    const std::uint64_t offset = load(copies_[relocation.block].source + relocation.offset);
    if (relocation.target < copies_.size()) return store(hostBytes(word), copies_[relocation.target].address + offset);
    const format::SymbolId symbol = relocation.target - copies_.size();
    check(symbol < handle_.module->symbolCount());
    store(hostBytes(word), addressOf(handle_.module->address(symbol)) + offset);
  }

  struct Copy {
    Address address;
    const std::byte* source;
  };

  const TypeHandle& handle_;
  std::span<const std::byte> rest_;
  ImageHeader header_{};
  Records<BlockRecord> blocks_;
  std::span<const std::byte> data_;  ///< Of the blocks that are yet to be copied.
  PooledVector<Copy> copies_;
};

}  // namespace
}  // namespace rhizome::runtime

std::unique_ptr<rhizome::detail::GraphOwner> rhizome::detail::deserialize(const Root& root, const Image& image) {
  return runtime::ImageReader(runtime::findType(&root), image.bytes()).read();
}
