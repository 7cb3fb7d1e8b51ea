// `deserialize`: decodes the parts, links the pointers, runs what it must of the program's own code, and only then
// hands the objects to a `Graph`.
#include <fmt/format.h>

#include <filesystem>
#include <ranges>

#include "rhizome/errors.hpp"
#include "runtime/image/read/decoder.hpp"
#include "runtime/image/read/linker.hpp"
#include "runtime/image/read/loaded_graph.hpp"
#include "runtime/image/read/node_links.hpp"
#include "runtime/support/parallel.hpp"
#include "runtime/types/transients.hpp"

namespace rhizome::runtime::image {
namespace {

/// Exchanges the components of the path at `at` with those of `other`.
void swapComponents(const Codec& type, Address at, std::filesystem::path& other) {
  std::ranges::swap_ranges(std::span(hostBytes(at + type.stateAt), sizeof(Address)),
                           std::as_writable_bytes(std::span(&other, 1)).subspan(type.stateAt));
}

class GraphReader {
 public:
  GraphReader(const TypeHandle& handle, std::span<const std::byte> image)
      : types_(HostTypes::of(handle.module)),
        result_(std::make_unique<LoadedGraph>(handle.module)),
        graph_(types_, types_[handle.type], image, result_->contents.resource) {}
  GraphReader(const GraphReader&) = delete;
  GraphReader& operator=(const GraphReader&) = delete;

  /// After a failure, undoes what took memory that the parts do not list.
  ~GraphReader() {
    if (!result_) return;
    for (const Construction* made : constructed_ | std::views::reverse)
      destroyTransient(types_.module(), made->type, made->at);
    for (const BuiltPart& part : graph_.parts)
      for (const auto& [at, type] : part.paths) {
        std::filesystem::path discarded;
        swapComponents(*type, at, discarded);
      }
  }

  std::unique_ptr<detail::GraphOwner> read() {
    graph_.input.readParts([&](std::size_t part) { Decoder(graph_, part).readPart(); });
    for (const BuiltPart& part : graph_.parts) std::ranges::for_each(part.unlinked, linkNodes);
    const LinkedRoot root = linkPointers(graph_);
    countReferences(root.owner);
    for (const BuiltPart& part : graph_.parts) construct(part);
    // A key may hold containers, which are in the same part or in later ones.
    for (const BuiltPart& part : graph_.parts | std::views::reverse) std::ranges::for_each(part.unordered, orderNodes);
    handOver(root);
    return std::move(result_);
  }

 private:
  /// The `Graph` has a weak reference to every control block, so that it can find cycles, and a strong one where a live
  /// object would otherwise have no owner.
  void countReferences(std::uint32_t rootOwner) {
    const std::span<const SharedObjectEntry> objects = graph_.sharedObjects();
    PooledVector<ExternalOwner>& owners = result_->contents.externalOwners;
    owners.resize(objects.size());
    inParallelRuns(objects.size(), 1 << 14, [&](std::uint64_t first, std::uint64_t end) {
      for (; first < end; ++first) {
        const SharedObjectEntry& entry = objects[first];
        if (constexpr std::uint64_t ahead = 8; first + ahead < end)
          __builtin_prefetch(hostBytes(objects[first + ahead].controlBlock), 1);
        if (entry.controlBlock == 0) continue;
        const bool isAlive = entry.type != nullptr;
        owners[first] = {entry.controlBlock, {isAlive && (entry.counts.strong == 0 || first == rootOwner) ? 1 : 0, 1}};
        countsAt(entry.controlBlock) = entry.counts + owners[first].counts + Counts{0, isAlive ? 1 : 0};
      }
    });
  }

  void construct(const BuiltPart& part) {
    for (const auto& [at, type] : part.paths) {
      std::filesystem::path parsed(stateAt<StringState>(at + type->members[0].offset).text());
      swapComponents(*type, at, parsed);
    }
    for (const Construction& next : part.constructions) {
      if (constructed_.size() == constructed_.capacity()) constructed_.reserve(2 * constructed_.size() + 1);
      if (constructTransient(types_.module(), next.type, next.at)) {
        constructed_.push_back(&next);
        continue;
      }
      const std::string& name = types_[next.type].type->name;
      const auto [owner, member] = next.added;
      throw FormatError(
          owner ? fmt::format("member '{}' of '{}' is new, and a '{}' cannot be value-initialized",
                              member->stored->name, owner->stored->name, name)
                : "a transient member of type '" + name +
                      "' cannot be value-initialized; give it a default constructor, or keep it in a std::optional");
    }
  }

  void handOver(const LinkedRoot& root) {
    OwnedObjects& contents = result_->contents;
    std::size_t blockCount = 0;
    std::size_t objectCount = 0;
    for (const BuiltPart& part : graph_.parts) objectCount += part.looseObjects.size();
    contents.objects.reserve(objectCount);
    for (const BuiltPart& part : graph_.parts) {
      contents.objects.insert(contents.objects.end(), part.looseObjects.begin(), part.looseObjects.end());
      for (const auto& [at, type] : part.destructibles) result_->noteLoaded(at, type);
      for (const Block& block : part.looseBlocks)
        if (block.address != root.address) result_->watch(block.address);
      blockCount += part.looseBlocks.size();
    }
    result_->startWatching();
    contents.blocks.reserve(blockCount);
    // Nothing can fail from here on.
    for (BuiltPart& part : graph_.parts) {
      for (const Block& block : part.looseBlocks) contents.blocks.adopt(block);
      part.releaseBlocks();
    }
    result_->root = hostBytes(root.address);
  }

  const HostTypes& types_;
  std::unique_ptr<LoadedGraph> result_;
  GraphUnderConstruction graph_;
  std::vector<const Construction*> constructed_;
};

}  // namespace
}  // namespace rhizome::runtime::image

std::unique_ptr<rhizome::detail::GraphOwner> rhizome::detail::deserialize(const Root& root, const Image& image) {
  const runtime::TypeHandle handle = runtime::findType(&root);
  try {
    return runtime::image::GraphReader(handle, image.bytes()).read();
  } catch (const runtime::image::FormatError& error) {
    throw GraphError(fmt::format("cannot read the image as a '{}': {}",
                                 handle.module->catalog().types[handle.type].name, error.what()));
  }
}
