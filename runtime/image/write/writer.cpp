// `serialize`. A graph whose pointers all own is encoded as it is met. Any other is traversed first, to find the
// objects that nothing owns, and its pointers get their places last.
#include "rhizome/errors.hpp"
#include "runtime/image/equality.hpp"
#include "runtime/image/write/part_writer.hpp"
#include "runtime/support/parallel.hpp"
#include "runtime/traverse/traversal.hpp"
#include "runtime/types/key_order.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime::image {
namespace {

/// The types that an image needs, numbered in the order in which they are met.
class SchemaBuilder {
 public:
  explicit SchemaBuilder(const HostTypes& types) : types_(types) {}

  /// A reader must look for a type that `isNamedByValue`, so that keeps its key.
  TypeIndex add(const Codec& type, bool isNamedByValue) {
    const TypeIndex index = numberOf(type.index);
    if (isNamedByValue) schema[index].key = type.stored->key;
    for (; finished_ < schema.size(); ++finished_) {
      StoredType next = std::move(schema[finished_]);  // Numbering may grow the schema.
      if (next.element != format::none) next.element = numberOf(next.element);
      for (StoredMember& member : next.members) member.type = numberOf(member.type);
      schema[finished_] = std::move(next);
    }
    return index;
  }

  Schema schema;

 private:
  TypeIndex numberOf(TypeIndex hostIndex) {
    const auto [entry, isNew] = numbers_.try_emplace(hostIndex, schema.size());
    if (isNew) schema.emplace_back(*types_[hostIndex].stored).key.clear();
    return entry->second;
  }

  const HostTypes& types_;
  std::unordered_map<TypeIndex, TypeIndex> numbers_;
  std::size_t finished_ = 0;
};

class ImageWriter {
 public:
  ImageWriter(const TypeHandle& handle, Address root)
      : types_(HostTypes::of(handle.module)), rootType_(types_[handle.type]), root_(root) {}

  /// Nothing if the graph needs places, or has a value that is refused.
  [[nodiscard]] std::unique_ptr<PartWriter> writeOwners(PartWriter::Goal goal) const try {
    const Elements whole = types_.completeObject(rootType_, root_);
    if (!whole.type) return nullptr;
    LooseBlocks blocks;
    blocks.separate.push_back({{Run{whole.type, whole.at}}});
    auto parts = std::make_unique<PartWriter>(types_, root_, goal);
    parts->write(blocks);
    return parts;
  } catch (const NeedsPlaces&) {
    return nullptr;
  } catch (const Unwritable&) {
    return nullptr;
  }

  [[nodiscard]] Image write() const {
    if (const std::unique_ptr<PartWriter> parts = writeOwners(PartWriter::Goal::OwnersOnly))
      return finish(*parts, {0, root_ - parts->parts().front().regions.front().at}, /*hasPlaces=*/false);
    const Plans& plans = types_.plans();
    const Layout layout(traverse(plans, Memory(), rootsOf(plans, rootType_.typeId, hostBytes(root_))).regions);
    try {
      return writeWithPlaces(layout);
    } catch (const Unwritable& value) {
      refuse(layout, value);
    }
  }

 private:
  [[nodiscard]] Image writeWithPlaces(const Layout& layout) const {
    requireKeyOrders(types_.plans(), layout.regions());
    refuseLonePooledBlocks(layout);
    PartWriter parts(types_, root_, PartWriter::Goal::WithPlaces);
    for (const Region& region : layout.regions())
      if (region.ownership == Ownership::Shared) parts.include(region.address);
    const LooseBlocks blocks = findLooseBlocks(types_, layout);
    parts.write(blocks);

    const PlaceIndex index = parts.indexRegions();
    inParallel(parts.parts().size(), [&](std::uint64_t part) { writePlaces(parts.parts()[part], index, layout); });
    const std::optional<Place> root = index.find(root_, {&rootType_}, {PlaceKind::Object, PlaceKind::Bytes});
    if (!root) throw Unwritable{root_, "it owns itself"};
    return finish(parts, *root, /*hasPlaces=*/true);
  }

  /// The copy's allocator could not take back a block from a pool that is not copied with it.
  static void refuseLonePooledBlocks(const Layout& layout) {
    for (std::uint32_t index = 0; index < layout.regions().size(); ++index) {
      const Region& block = layout.regions()[index];
      if (!block.isPooled || block.isWhole) continue;
      const Segment& segment = layout.segments()[layout.segmentOf(index)];
      if (layout.regions()[segment.owner].isPooled || segment.ownership == Ownership::Inline)
        throw Unwritable{
            block.from,
            "its allocator aligns blocks by hand, or takes them from memory that is not part of the graph; "
            "use aligned_alloc or a std::pmr resource"};
    }
  }

  static void writePlaces(OutputPart& part, const PlaceIndex& index, const Layout& layout) {
    for (const PointerNote& note : part.pointers) {
      const std::optional<Place> place = placeOf(note, index, layout);
      if (!place) continue;
      if (note.type->kind == Kind::Pointer) part.values.written()[note.tagAt] = std::byte{1};
      if (place->kind == PlaceKind::End || place->kind == PlaceKind::Position) ++part.irregularCount;
      place->write(part.places);
    }
    part.stored.places = part.places.written();
  }

  /// Nothing for a pointer or an iterator that dangles, which becomes null.
  static std::optional<Place> placeOf(const PointerNote& note, const PlaceIndex& index, const Layout& layout) {
    using enum PlaceKind;
    const Codec& type = *note.type;
    if (type.variety == Variety::NodeIterator) return index.findIterator(type, note.at);
    const std::uint32_t segment = layout.find(note.target);
    const Wanted wanted = Wanted::by(type, note.count);
    std::optional<Place> place;
    if (type.variety == Variety::DequeIterator) {
      place = index.findIterator(type, note.at);
    } else if (type.needsObject || type.kind == Kind::View || type.kind == Kind::Name) {
      place = index.find(note.target, wanted, {Object, Bytes});
    } else {
      place = index.find(note.target, wanted, {Object, End, Bytes, Position});
      if (!place && segment == format::none && type.kind == Kind::Pointer) return std::nullopt;
      if (!place && segment != format::none)
        place = index.findEndBefore(layout.segments()[segment].address, note.target, wanted);
    }
    if (place) return place;
    throw Unwritable{
        note.at,
        "it leads to no object of its type that an image holds, as when it points to a transient member or "
        "has been cast"};
  }

  [[noreturn]] void refuse(const Layout& layout, const Unwritable& value) const {
    const Memory host;
    const Paths paths(types_.plans(), host, layout.regions());
    const std::optional<std::string> path = paths.find(value.at, PathEnd::Value);
    throwRefusal(path.value_or(""), CopyError(value.reason));
  }

  [[nodiscard]] Image finish(PartWriter& parts, Place root, bool hasPlaces) const {
    SchemaBuilder types(types_);
    types.add(rootType_, /*isNamedByValue=*/false);
    ImageFile file{.schema = {}, .root = root, .hasPlaces = hasPlaces, .parts = {}};
    std::uint64_t reservedBytes = 0;
    for (const OutputPart& part : parts.parts()) {
      StoredPart& stored = file.parts.emplace_back(part.stored);
      for (const Codec* type : part.types) stored.types.push_back(types.add(*type, /*isNamedByValue=*/true));
      file.irregularCount += part.irregularCount;
      reservedBytes += part.reservedBytes;
    }
    file.schema = std::move(types.schema);
    return assemble(file, reservedBytes);
  }

  const HostTypes& types_;
  const Codec& rootType_;
  Address root_;
};

}  // namespace

bool haveEqualImages(const TypeHandle& handle, Address first, Address second) {
  std::array<std::optional<std::array<std::uint64_t, 2>>, 2> digests;
  inParallel(digests.size(), [&](std::uint64_t side) {
    if (const auto parts = ImageWriter(handle, side == 0 ? first : second).writeOwners(PartWriter::Goal::Digest))
      digests.at(side) = parts->digest();
  });
  return digests[0] && digests[0] == digests[1];
}

}  // namespace rhizome::runtime::image

rhizome::Image rhizome::detail::serialize(const Root& root, const void* object) {
  const runtime::TypeHandle handle = runtime::findType(&root);
  return runtime::image::ImageWriter(handle, runtime::addressOf(object)).write();
}
