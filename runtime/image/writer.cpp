// `serialize`: copies the values of a graph, and nothing of their addresses, padding or history, into an image.
#include <atomic>
#include <climits>
#include <utility>

#include "rhizome/image.hpp"
#include "runtime/image/format.hpp"
#include "runtime/traverse/layout.hpp"
#include "runtime/traverse/restoring.hpp"
#include "runtime/traverse/traversal.hpp"
#include "runtime/types/key_order.hpp"
#include "runtime/types/library_objects.hpp"
#include "runtime/types/path.hpp"
#include "runtime/types/symbols.hpp"

namespace rhizome::runtime {
namespace {

void copyBits(const Subobject& part, const std::byte* from, std::byte* to) {
  for (unsigned bit = part.bitOffset; bit < unsigned{part.bitOffset} + part.bitWidth; ++bit)
    to[bit / CHAR_BIT] |= from[bit / CHAR_BIT] & std::byte{1} << bit % CHAR_BIT;
}

/// Copies the numbers in `count` objects, and leaves the bytes between them as they are. A control block's counts are
/// not read, since other threads may be changing them.
void copyValues(const Plan& plan, std::uint64_t count, const std::byte* from, std::byte* to,
                bool isControlBlock = false) {
  if (plan.isDense) {
    std::memcpy(to, from, count * plan.size);
    return;
  }
  for (; count > 0; --count, from += plan.size, to += plan.size) {
    for (const auto& [offset, size] : plan.selectors)
      if (!isControlBlock || !isInCounts(offset)) std::memcpy(to + offset, from + offset, size);
    for (const Subobject& part : plan.parts) {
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

BlockRecord recordOf(const Segment& segment, const Region& owner) {
  if (owner.resource != 0) {
    const auto form = isNewDeleteResource(owner.resource) ? newDeleteResourceForm : copyResourceForm;
    return {segment.used, 0, owner.alignmentBits(), form, 1, 0};
  }
  if (owner.isPooled) return {segment.size, 0, owner.alignmentBits(), owner.form, 0, 1};
  if (owner.isBlock()) return {segment.used, 0, owner.alignmentBits(), owner.form, 1, 0};
  if (owner.isIncludedByPointer) return {segment.size, 0, arrayAlignmentBits(segment), owner.form, 0, 1};
  return {segment.used, static_cast<std::uint32_t>(segment.skew()), segment.alignmentBits, {}, 0, 0};
}

template <class Records>
void appendRecords(std::vector<std::byte>& image, const Records& records) {
  const std::span<const std::byte> bytes = std::as_bytes(std::span(records));
  image.insert(image.end(), bytes.begin(), bytes.end());
}

class ImageWriter final : private ImageEditor {
 public:
  ImageWriter(const Plans& plans, Traversal found)
      : plans_(plans), shares_(std::move(found.shares)), layout_(std::move(found.regions)) {}

  std::vector<std::byte> write(format::TypeId rootType, Address root) && {
    requireKeyOrders(plans_, regions());
    refuseLonePooledBlocks();
    placeBlocks();
    forEachRegion([&](std::uint32_t index) { copy(index); });
    forEachRegion([&](std::uint32_t index) {
      forEachSlot(regions()[index], [&](const Rule& rule, Address slot) {
        if (rule.breaksInImage() && Contents(rule, Memory(), slot).count() != 0) refuse(index, slot, keyedByAddress);
        rule.normalize(slot, *this);
      });
    });
    recount();
    relocate();
    listObjects();
    if (plans_.skipsTransients()) listTransients();
    for (const auto& [rule, slot, description] : listRestorations(plans_, regions())) {
      const Place place = placeOf(layout_.find(slot), slot);
      restorations_.push_back({place.offset, description, place.block, rule->id()});
    }
    return finish(rootType, root);
  }

 private:
  /// Where a segment's first byte goes.
  struct Place {
    std::uint32_t block = format::none;
    std::uint64_t offset = 0;  ///< In the block.
  };

  [[nodiscard]] std::span<const Region> regions() const { return layout_.regions(); }

  [[noreturn]] void refuse(std::uint32_t region, Address address, const char* reason) const {
    Paths(plans_, Memory(), regions()).refuse(region, address, CopyError(reason));
  }

  /// The copy's allocator could not take back a block from a pool that is not copied with it.
  void refuseLonePooledBlocks() const {
    for (std::uint32_t index = 0; index < regions().size(); ++index) {
      const Region& block = regions()[index];
      if (!block.isPooled || block.isWhole) continue;
      const Segment& segment = layout_.segments()[layout_.segmentOf(index)];
      if (regions()[segment.owner].isPooled || segment.ownership == Ownership::Inline)
        refuse(block.parent, block.from,
               "its allocator aligns blocks by hand, or takes them from memory that is not part of the graph; use "
               "aligned_alloc or a std::pmr resource");
    }
  }

  /// The regions of one block overlap, so one thread takes them all.
  template <class Visit>
  void forEachRegion(Visit visit) const {
    inParallelRuns(segments_.size(), recordsPerTask, [&](std::uint64_t first, std::uint64_t end) {
      for (; first < end; ++first) std::ranges::for_each(layout_.regionsOf(segments_[first]), visit);
    });
  }

  /// In the order of the traversal, which does not depend on addresses.
  void placeBlocks() {
    places_.resize(layout_.segments().size());
    blocks_.reserve(places_.size());
    starts_.reserve(places_.size());
    segments_.reserve(places_.size());
    std::uint64_t size = 0;
    std::uint64_t words = 0;
    for (std::size_t index = 0; index < regions().size(); ++index) {
      const Segment& segment = layout_.segments()[layout_.segmentOf(index)];
      const Region& owner = regions()[segment.owner];
      Place& place = places_[layout_.segmentOf(index)];
      words += regions()[index].count * regions()[index].plan->words.size();
      if (place.block != format::none || owner.isRedundant) continue;
      segments_.push_back(layout_.segmentOf(index));
      place.block = blocks_.size();
      blocks_.push_back(recordOf(segment, owner));
      starts_.push_back(std::exchange(size, size + blocks_.back().size));
    }
    // Capacity that is never touched costs nothing, so reserve the most that the tables could take.
    dataStart_ = sizeof(ImageHeader) + std::span(blocks_).size_bytes();
    image_.reserve(dataStart_ + size + words * sizeof(Relocation) + regions().size() * sizeof(ObjectRecord));
    expectHeavyUse(image_.data(), image_.capacity());
    image_.resize(sizeof(ImageHeader));
    appendRecords(image_, blocks_);
    image_.resize(dataStart_ + size);
  }

  [[nodiscard]] Place placeOf(std::uint32_t segment, Address address) const {
    return {places_[segment].block, places_[segment].offset + (address - layout_.segments()[segment].address)};
  }
  [[nodiscard]] Place placeOfRegion(std::size_t index) const {
    return placeOf(layout_.segmentOf(index), regions()[index].address);
  }
  [[nodiscard]] std::byte* bytesAt(Place place) {
    return image_.data() + dataStart_ + starts_[place.block] + place.offset;
  }

  void copy(std::size_t index) {
    const Region& region = regions()[index];
    const Place place = placeOfRegion(index);
    if (region.size() == 0) return;
    std::byte* const to = bytesAt(place);
    copyValues(*region.plan, region.count, hostBytes(region.address), to, region.ownership == Ownership::Shared);
    forEachWord(region, hostBytes(region.address),
                [&](std::uint64_t offset, Word::Kind, Address value, Address) { store(to + offset, value); });
  }

  std::byte* at(Address address) override { return bytesAt(placeOf(layout_.find(address), address)); }

  void moveInline(Address block, Address home) override {
    const std::uint32_t segment = layout_.find(block);
    places_[segment] = placeOf(layout_.find(home), home);
    std::memcpy(at(home), hostBytes(block), regions()[layout_.segments()[segment].owner].size());
  }

  /// Sets reference counts to those of the pointers in the graph alone. The `Graph` adds a weak reference to every
  /// control block, so that it can find cycles, and a strong one where a live object would otherwise have no owner.
  void recount() {
    if (shares_.empty()) return;
    PooledVector<Counts> inside(places_.size());
    inParallelRuns(shares_.size(), recordsPerTask, [&](std::uint64_t first, std::uint64_t end) {
      // An atomic waits for the loads before it, so those are all made first.
      std::vector<std::int32_t*> counters;
      for (const SharedPointer& share : std::span(shares_).subspan(first, end - first)) {
        Counts& counts = inside[layout_.find(share.controlBlock)];
        __builtin_prefetch(counters.emplace_back(share.isWeak ? &counts.weak : &counts.strong));
      }
      for (std::int32_t* counter : counters) ++std::atomic_ref(*counter);
    });
    for (std::size_t index = 0; index < regions().size(); ++index) {
      const Region& region = regions()[index];
      if (region.ownership != Ownership::Shared) continue;
      const Counts counts = inside[layout_.segmentOf(index)];
      const bool isAlive = loadCounts(hostBytes(region.address)).strong > 0;
      const bool holdsRoot = layout_.segmentOf(index) == layout_.segmentOf(0);
      const Counts held{.strong = isAlive && (counts.strong == 0 || holdsRoot) ? 1 : 0, .weak = 1};
      store(bytesAt(placeOfRegion(index)) + countsOffset, counts + held + Counts{0, isAlive ? 1 : 0});
      externalOwners_.push_back({placeOfRegion(index).block, region.plan->typeId, held});
    }
  }

  void relocate() {
    relocations_.resize(blocks_.size() / recordsPerTask + 1);
    inParallelRuns(blocks_.size(), recordsPerTask, [&](std::uint64_t first, std::uint64_t end) {
      std::vector<std::pair<std::byte*, std::uint64_t>> words;
      std::vector<Relocation>& relocations = relocations_[first / recordsPerTask];
      for (; first < end; ++first)
        for (const std::uint32_t index : layout_.regionsOf(segments_[first])) translate(index, words, relocations);
      // Regions overlap, and words depend on their anchors, so all are read before any is written.
      for (const auto& [word, value] : words) store(word, value);
      const auto placeOfWord = [](const Relocation& relocation) {
        return std::pair(relocation.block, relocation.offset);
      };
      if (!std::ranges::is_sorted(relocations, {}, placeOfWord)) std::ranges::stable_sort(relocations, {}, placeOfWord);
      relocations.erase(std::ranges::unique(relocations, {}, placeOfWord).begin(), relocations.end());
    });
  }

  void translate(std::uint32_t index, std::vector<std::pair<std::byte*, std::uint64_t>>& words,
                 std::vector<Relocation>& relocations) {
    const Place start = placeOfRegion(index);
    const auto translateWord = [&](std::uint64_t offset, Word::Kind kind, Address value, Address anchor) {
      if (value == 0 || isVirtualCall(kind, value)) return;
      const Place target = kind == Word::Kind::Object ? objectAt(value, anchor) : symbolAt(index, offset, kind, value);
      const bool isKnown = target.block != format::none;
      if (isKnown) relocations.push_back({start.offset + offset, start.block, target.block});
      words.emplace_back(bytesAt(start) + offset, isKnown ? target.offset : 0);
    };
    forEachWord(regions()[index], bytesAt(start), translateWord);
  }

  [[nodiscard]] Place objectAt(Address value, Address anchor) const {
    const std::uint32_t segment = layout_.targetOf(anchor);
    return segment == format::none ? Place() : placeOf(segment, value);
  }

  [[nodiscard]] Place symbolAt(std::size_t region, std::uint64_t offset, Word::Kind kind, Address value) const {
    const Module& module = plans_.module();
    const format::SymbolId symbol = module.symbols().symbolOf(kind, value);
    if (symbol == format::none)
      refuse(region, regions()[region].address + offset,
             kind == Word::Kind::Vtable   ? "no translated file describes its dynamic class"
             : kind == Word::Kind::Stream ? "it points to a file other than stdout or stderr"
                                          : "no translated file takes the address of its function");
    return {static_cast<std::uint32_t>(blocks_.size() + symbol), value - addressOf(module.address(symbol))};
  }

  void listObjects() {
    for (std::size_t index = 0; index < regions().size(); ++index) {
      const Region& region = regions()[index];
      const Place place = placeOfRegion(index);
      if (place.block == format::none || blocks_[place.block].isOwned || region.ownership == Ownership::Inline)
        continue;
      if (!region.plan->isFlat() && region.resource == 0 && !plans_.ownedOnly().of(region.plan->typeId).slots.empty())
        objects_.push_back({place.offset, region.count, place.block, region.plan->typeId});
    }
  }

  void listTransients() {
    for (std::size_t index = 0; index < regions().size(); ++index)
      forEachSlot(regions()[index], [&](const Rule& rule, Address slot) {
        if (rule.transientType() == format::none) return;
        const Place place = placeOf(layout_.segmentOf(index), slot);
        transients_.push_back({place.block, rule.transientType(), place.offset});
      });
    std::ranges::sort(transients_);
    transients_.erase(std::ranges::unique(transients_).begin(), transients_.end());
  }

  [[nodiscard]] std::vector<std::byte> finish(format::TypeId rootType, Address root) {
    const std::uint64_t byteCount = image_.size() - dataStart_;
    std::uint64_t relocationCount = 0;
    for (const std::vector<Relocation>& run : relocations_) {
      appendRecords(image_, run);
      relocationCount += run.size();
    }
    appendRecords(image_, objects_);
    appendRecords(image_, externalOwners_);
    appendRecords(image_, transients_);
    appendRecords(image_, restorations_);
    const Place rootPlace = placeOf(layout_.segmentOf(0), root);
    store(image_.data(), ImageHeader{imageMagic, 0, plans_.module().buildId(), rootPlace.offset, rootPlace.block,
                                     rootType, blocks_.size(), byteCount, relocationCount, objects_.size(),
                                     externalOwners_.size(), transients_.size(), restorations_.size()});
    store(&image_[offsetof(ImageHeader, checksum)], checksumOf(image_));
    return std::move(image_);
  }

  const Plans& plans_;
  PooledVector<SharedPointer> shares_;
  Layout layout_;
  PooledVector<Place> places_;            ///< For each segment.
  PooledVector<std::uint32_t> segments_;  ///< Of each block.
  PooledVector<std::uint64_t> starts_;    ///< Of each block, from `dataStart_`.
  PooledVector<BlockRecord> blocks_;
  std::vector<std::vector<Relocation>> relocations_;  ///< For each run of blocks.
  PooledVector<ObjectRecord> objects_;
  PooledVector<ExternalOwnerRecord> externalOwners_;
  std::vector<TransientRecord> transients_;
  std::vector<RestorationRecord> restorations_;
  std::vector<std::byte> image_;
  std::uint64_t dataStart_ = 0;
};

}  // namespace
}  // namespace rhizome::runtime

rhizome::Image rhizome::detail::serialize(const Root& root, const void* object) {
  const runtime::TypeHandle handle = runtime::findType(&root);
  const runtime::Plans& plans = handle.module->valuePlans();
  runtime::ImageWriter writer(
      plans, runtime::traverse(plans, runtime::Memory(), runtime::rootsOf(plans, handle.type, object)));
  return Image(std::move(writer).write(handle.type, runtime::addressOf(object)));
}
