// `serialize`: copies the values of a graph, and nothing of their addresses, padding or history, into an image.
#include <boost/unordered_map.hpp>
#include <climits>
#include <utility>

#include "rhizome/image.hpp"
#include "runtime/graph/image_format.hpp"
#include "runtime/graph/layout.hpp"
#include "runtime/graph/path.hpp"
#include "runtime/graph/survey.hpp"
#include "runtime/graph/symbols.hpp"

namespace rhizome::graph {
namespace {

void copyBits(const Part& part, const std::byte* from, std::byte* to) {
  for (unsigned bit = part.bitOffset; bit < unsigned{part.bitOffset} + part.bitWidth; ++bit)
    to[bit / CHAR_BIT] |= from[bit / CHAR_BIT] & std::byte{1} << bit % CHAR_BIT;
}

/// Copies the numbers in `count` objects, and leaves the bytes between them as they are.
void copyValues(const Plan& plan, std::uint64_t count, const std::byte* from, std::byte* to) {
  if (plan.isDense) {
    std::memcpy(to, from, count * plan.size);
    return;
  }
  for (; count > 0; --count, from += plan.size, to += plan.size) {
    for (const auto& [offset, size] : plan.selectors) std::memcpy(to + offset, from + offset, size);
    for (const Part& part : plan.parts) {
      if (part.bitWidth != 0)
        copyBits(part, from + part.offset, to + part.offset);
      else
        copyValues(*part.plan, part.objectCount(), from + part.offset, to + part.offset);
    }
    if (!plan.rule || !plan.isFlat()) continue;
    // An optional or a variant of plain data, whose contents are no region of their own.
    const Contents contents(*plan.rule, Memory(), addressOf(from));
    for (const Region& active : contents.regions()) copyValues(*active.plan, 1, from, to);
  }
}

template <class Record>
void appendRecords(std::vector<std::byte>& image, std::span<const Record> records) {
  image.insert(image.end(), std::as_bytes(records).begin(), std::as_bytes(records).end());
}

class ImageWriter final : private Draft {
 public:
  ImageWriter(const Plans& plans, Survey found)
      : plans_(plans), shares_(std::move(found.shares)), layout_(std::move(found.regions)) {}

  std::vector<std::byte> write(format::TypeId rootType, Address root) && {
    placeBlocks();
    for (std::size_t index = 0; index < regions().size(); ++index) copy(index);
    for (const Region& region : regions())
      forEachSlot(region, [&](const Rule& rule, Address slot) { rule.tidy(slot, *this); });
    recount();
    relocate();
    listObjects();
    return assemble(rootType, root);
  }

 private:
  /// Where a segment's first byte goes.
  struct Place {
    std::uint32_t block = format::none;
    std::uint64_t offset = 0;  ///< In the block.
  };

  [[nodiscard]] std::span<const Region> regions() const { return layout_.regions(); }

  /// In the order of the survey, which does not depend on addresses.
  void placeBlocks() {
    places_.resize(layout_.segments().size());
    blocks_.reserve(places_.size());
    starts_.reserve(places_.size());
    std::uint64_t size = 0;
    for (std::size_t index = 0; index < regions().size(); ++index) {
      const Segment& segment = layout_.segments()[layout_.segmentOf(index)];
      const Region& owner = regions()[segment.owner];
      Place& place = places_[layout_.segmentOf(index)];
      if (place.block != format::none || owner.isNeedless) continue;
      place.block = blocks_.size();
      blocks_.push_back(owner.isBlock() ? BlockRecord{segment.used, 0, owner.alignmentBits(), 1}
                                        : BlockRecord{segment.used, static_cast<std::uint32_t>(segment.skew()),
                                                      segment.alignmentBits, 0});
      starts_.push_back(std::exchange(size, size + segment.used));
    }
    data_.resize(size);
  }

  [[nodiscard]] Place placeOf(std::uint32_t segment, Address address) const {
    return {places_[segment].block, places_[segment].offset + (address - layout_.segments()[segment].address)};
  }
  [[nodiscard]] Place placeOfRegion(std::size_t index) const {
    return placeOf(layout_.segmentOf(index), regions()[index].address);
  }
  [[nodiscard]] std::byte* bytesAt(Place place) { return data_.data() + starts_[place.block] + place.offset; }

  void copy(std::size_t index) {
    const Region& region = regions()[index];
    const Place place = placeOfRegion(index);
    if (place.block == format::none || region.size() == 0) return;
    std::byte* const to = bytesAt(place);
    copyValues(*region.plan, region.count, hostBytes(region.address), to);
    forEachWord(region, hostBytes(region.address),
                [&](std::uint64_t offset, Word::Kind, Address value, Address) { store(to + offset, value); });
  }

  std::byte* at(Address address) override { return bytesAt(placeOf(layout_.find(address), address)); }

  void fold(Address block, Address home) override {
    const std::uint32_t segment = layout_.find(block);
    places_[segment] = placeOf(layout_.find(home), home);
    std::memcpy(at(home), hostBytes(block), regions()[layout_.segments()[segment].owner].size());
  }

  /// Counts the pointers in the graph alone. The `Graph` watches every control block, so that it can find cycles,
  /// and owns those that would otherwise lose an object that is in use.
  void recount() {
    boost::unordered_map<Address, Counts> inside;
    for (const Share& share : shares_) {
      Counts& counts = inside[share.controlBlock];
      ++(share.isWeak ? counts.weak : counts.strong);
    }
    for (std::size_t index = 0; index < regions().size(); ++index) {
      const Region& region = regions()[index];
      if (region.hold != Hold::Shared) continue;
      const Counts counts = inside[region.address];
      const bool isAlive = Memory().read<Counts>(region.address + countsOffset).strong > 0;
      const bool holdsRoot = layout_.segmentOf(index) == layout_.segmentOf(0);
      const Counts held{.strong = isAlive && (counts.strong == 0 || holdsRoot) ? 1 : 0, .weak = 1};
      set<Counts>(region.address + countsOffset,
                  {counts.strong + held.strong, counts.weak + held.weak + (isAlive ? 1 : 0)});
      retainers_.push_back({placeOfRegion(index).block, region.plan->typeId, held});
    }
  }

  /// Regions overlap, and words depend on their anchors, so all are read before any is written.
  void relocate() {
    std::size_t mostWords = 0;
    for (const Region& region : regions()) mostWords += region.count * region.plan->words.size();
    std::vector<std::pair<std::byte*, std::uint64_t>> words;
    words.reserve(mostWords);
    relocations_.reserve(mostWords);
    for (std::size_t index = 0; index < regions().size(); ++index) {
      const Region& region = regions()[index];
      const Place start = placeOfRegion(index);
      if (start.block == format::none || region.plan->words.empty()) continue;
      forEachWord(region, bytesAt(start), [&](std::uint64_t offset, Word::Kind kind, Address value, Address anchor) {
        if (value == 0 || isVirtualCall(kind, value)) return;
        const Place target =
            kind == Word::Kind::Object ? objectAt(value, anchor) : symbolAt(index, offset, kind, value);
        if (target.block != format::none) relocations_.push_back({start.offset + offset, start.block, target.block});
        words.emplace_back(bytesAt(start) + offset, target.block == format::none ? 0 : target.offset);
      });
    }
    for (const auto& [word, value] : words) store(word, value);
  }

  [[nodiscard]] Place objectAt(Address value, Address anchor) const {
    const std::uint32_t segment = layout_.find(anchor);
    return segment == format::none ? Place() : placeOf(segment, value);
  }

  [[nodiscard]] Place symbolAt(std::size_t region, std::uint64_t offset, Word::Kind kind, Address value) const {
    const Module& module = plans_.module();
    const format::SymbolId symbol = module.symbols().symbolOf(kind, value);
    if (symbol == format::none)
      Paths(plans_, Memory(), regions())
          .refuse(region, regions()[region].address + offset,
                  Obstacle(kind == Word::Kind::Vtable ? "no translated file describes its dynamic class"
                                                      : "no translated file takes the address of its function"));
    return {static_cast<std::uint32_t>(blocks_.size() + symbol), value - addressOf(module.address(symbol))};
  }

  void listObjects() {
    for (std::size_t index = 0; index < regions().size(); ++index) {
      const Region& region = regions()[index];
      const Place place = placeOfRegion(index);
      if (place.block == format::none || blocks_[place.block].isOwned || region.hold == Hold::Inline) continue;
      if (!plans_.idle().of(region.plan->typeId).slots.empty())
        objects_.push_back({place.offset, region.count, place.block, region.plan->typeId});
    }
  }

  [[nodiscard]] std::vector<std::byte> assemble(format::TypeId rootType, Address root) const {
    const Place rootPlace = placeOf(layout_.segmentOf(0), root);
    const ImageHeader header{imageMagic,
                             0,
                             plans_.module().buildId(),
                             rootPlace.offset,
                             rootPlace.block,
                             rootType,
                             blocks_.size(),
                             relocations_.size(),
                             objects_.size(),
                             retainers_.size()};
    std::vector<std::byte> image;
    image.reserve(sizeof header + std::span(blocks_).size_bytes() + std::span(relocations_).size_bytes() +
                  std::span(objects_).size_bytes() + std::span(retainers_).size_bytes() + data_.size());
    appendRecords(image, std::span(&header, 1));
    appendRecords(image, std::span(blocks_));
    appendRecords(image, std::span(relocations_));
    appendRecords(image, std::span(objects_));
    appendRecords(image, std::span(retainers_));
    appendRecords(image, std::span(data_));
    store(&image[offsetof(ImageHeader, checksum)], checksumOf(image));
    return image;
  }

  const Plans& plans_;
  std::vector<Share> shares_;
  Layout layout_;
  std::vector<Place> places_;          ///< For each segment.
  std::vector<std::uint64_t> starts_;  ///< Of each block in `data_`.
  std::vector<BlockRecord> blocks_;
  std::vector<Relocation> relocations_;
  std::vector<ObjectRecord> objects_;
  std::vector<RetainerRecord> retainers_;
  std::vector<std::byte> data_;
};

}  // namespace
}  // namespace rhizome::graph

rhizome::Image rhizome::detail::serialize(const Root& root, const void* object) {
  const graph::Subject subject = graph::findSubject(&root);
  const graph::Plans& plans = subject.module->plans(nullptr);
  graph::ImageWriter writer(plans, graph::survey(plans, graph::Memory(), graph::rootsOf(plans, subject.type, object)));
  return Image(std::move(writer).write(subject.type, graph::addressOf(object)));
}
