// Goes through each segment by rising address. A borrowed region is a part of a larger one, or extends the one before,
// or lies in the bytes of one, or else starts a run.
#include "runtime/image/write/loose_blocks.hpp"

#include <ranges>
#include <unordered_set>

#include "runtime/image/places.hpp"
#include "runtime/image/write/part.hpp"
#include "runtime/types/rules/rules.hpp"

namespace rhizome::runtime::image {
namespace {

bool isLoneNode(const Region& region) { return ruleFor(region.plan->type->libraryName) == describeLoneNode; }
bool isLoneHeader(const Region& region) { return ruleFor(region.plan->type->libraryName) == describeLinks; }
bool isOfLoneChain(const Region& region) {
  return region.isIncludedByPointer && !region.plan->type->libraryName.empty() &&
         (isLoneNode(region) || isLoneHeader(region));
}
bool isTakenFromArena(const Region& region) { return region.hasAllocator && region.ownership == Ownership::Inline; }

/// The objects of one region.
struct Objects {
  Run run;
  bool isBorrowed = false;  ///< No owner will write them.
  bool isEmbedded = false;
  std::uint32_t region = 0;
  bool mayHost = true;
  bool isGuessed = false;  ///< Only a guessed element leads to them, so they are likely to be something else.

  [[nodiscard]] bool has(const Run& inner, PlaceKind kind, const Wanted& wanted) const {
    return run.bytes().contains(inner.bytes()) &&
           locate({run.type, run.at, run.count}, inner.at - run.at, kind, wanted);
  }
};

/// Sorts the borrowed objects of one segment into runs and embedded blocks.
class SegmentPlan {
 public:
  /// `objects` are in order of address, the outer first. If it is not owned, the segment may have runs.
  SegmentPlan(std::span<Objects> objects, bool isOwned, std::optional<Objects> allBytes) : isOwned_(isOwned) {
    if (allBytes) open_.push_back(runs.emplace_back(&(allBytes_ = *allBytes)));
    for (Objects& next : objects) {
      std::erase_if(open_, [&](const Objects* earlier) { return earlier->run.end() <= next.run.at; });
      if (next.isBorrowed && isCovered(next.run)) continue;
      if (!next.isBorrowed || accept(next)) open_.push_back(&next);
    }
  }

  std::vector<Objects*> runs;
  std::vector<Objects*> embedded;
  std::vector<const Objects*> dropped;  ///< They fit nowhere, as after a cast. Their pointers keep only a position.
  bool hasConflict = false;             ///< Objects of different types overlap in part.

 private:
  [[nodiscard]] bool isCovered(const Run& run) const {
    const Wanted wanted{run.type, run.count, /*isConst=*/true};
    const auto covers = [&](const Objects* outer) {
      return outer->has(run, PlaceKind::Object, wanted) || outer->has(run, PlaceKind::Bytes, wanted);
    };
    return std::ranges::any_of(open_, covers);
  }

  bool drop(const Objects& objects) {
    if (!objects.isGuessed) dropped.push_back(&objects);
    return false;
  }

  /// Returns whether they must be written in their own right.
  bool accept(Objects& next) {
    const Run& run = next.run;
    for (Objects* outer : open_ | std::views::reverse) {
      if (outer->isBorrowed && outer->run.type == run.type && (run.at - outer->run.at) % run.type->size == 0) {
        outer->run.count = (run.end() - outer->run.at) / run.type->size;
        return false;
      }
      if (outer->mayHost && !next.isGuessed && outer->has(run, PlaceKind::Bytes, Wanted::storage(run.bytes().size()))) {
        embedded.push_back(&next);
        return next.isEmbedded = true;
      }
      if (outer->isEmbedded) return drop(next);
    }
    if (isOwned_) return drop(next);
    if (!runs.empty() && runs.back()->run.end() > run.at) {
      hasConflict = hasConflict || runs.back()->run.end() < run.end();
      return drop(next);
    }
    runs.push_back(&next);
    return true;
  }

  bool isOwned_;
  Objects allBytes_;
  std::vector<Objects*> open_;  ///< Those that reach the current address.
};

class LooseBlockFinder {
 public:
  LooseBlockFinder(const HostTypes& types, const Layout& layout)
      : types_(types), layout_(layout), regions_(layout.regions()) {}

  LooseBlocks find() && {
    for (const Region& region : regions_)
      isGuessed_.push_back(region.parent != format::none &&
                           (isGuessed_[region.parent] || regions_[region.parent].isGuessed));
    found_.separate.reserve(layout_.segments().size());
    std::vector<bool> isDone(layout_.segments().size());
    for (std::uint32_t index = 0; index < regions_.size(); ++index) {
      const Region& region = regions_[index];
      if (isTakenFromArena(region)) found_.embeddedBytes.push_back({region.address, region.limit()});
      if (isOfLoneChain(region)) lone_.push_back(&region);
      const bool isLoose = region.ownership == Ownership::Root || region.isBorrowed();
      if (!isLoose || isDone[layout_.segmentOf(index)]) continue;
      isDone[layout_.segmentOf(index)] = true;
      addSegment(layout_.segmentOf(index));
    }
    addLoneChains();
    return std::move(found_);
  }

 private:
  /// Its type is null if it has none of the user's values.
  [[nodiscard]] Run runOf(const Region& region) const {
    const Plan& plan = *region.plan;
    if (region.isNode || (isOfLoneChain(region) && isLoneNode(region)))
      return {&types_[plan.parts[0].plan->typeId], region.address + plan.parts[0].offset};
    const bool isResource = plan.typeId != format::none && types_[plan.typeId].variety == Variety::Resource;
    const bool isValue = !region.isBookkeeping || isResource || region.ownership == Ownership::Shared;
    if (!isValue || plan.size == 0 || region.count == 0 || isOfLoneChain(region)) return {};
    if (plan.typeId == format::none) return {plan.isDense ? &types_.byte() : nullptr, region.address, region.count};
    return {&types_[plan.typeId], region.address, region.count};
  }

  [[nodiscard]] bool isTextOrBits(const Region& region) const {
    if (region.isBorrowed() || region.parent == format::none || !region.plan->isDense) return false;
    const Region& holder = regions_[region.parent];
    return std::ranges::any_of(holder.plan->slots, [&](const Slot& slot) {
      return slot.offset == (region.from - holder.address) % holder.plan->size &&
             (slot.rule->shape() == Rule::Shape::Text || slot.rule->shape() == Rule::Shape::Bits);
    });
  }

  /// An object that is not written in its own right must not hold an address where the objects around it have none.
  void refuseLostPointers(std::uint32_t segment, std::span<const Objects* const> dropped) const {
    if (dropped.empty()) return;
    std::unordered_set<std::uint32_t> isDropped;
    for (const Objects* objects : dropped) isDropped.insert(objects->region);
    AddressSet written;
    for (const std::uint32_t index : layout_.regionsOf(segment))
      if (!isDropped.contains(index))
        forEachWordOffset(regions_[index],
                          [&](std::uint64_t offset) { written.insert(regions_[index].address + offset, 0); });
    for (const Objects* objects : dropped) {
      const Region& region = regions_[objects->region];
      forEachWord(
          region, hostBytes(region.address), [&](std::uint64_t offset, Word::Kind kind, Address value, Address) {
            const bool isAddress = value != 0 && (kind != Word::Kind::Object || layout_.find(value) != format::none);
            if (isAddress && !written.contains(region.address + offset, 0))
              throw Unwritable{region.from,
                               "it leads to an object with pointers that lies in a transient member, or overlaps one "
                               "of another type"};
          });
    }
  }

  [[nodiscard]] std::vector<Objects> objectsIn(std::uint32_t segment) const {
    std::vector<Objects> objects;
    for (const std::uint32_t index : layout_.regionsOf(segment)) {
      const Region& region = regions_[index];
      const bool isBorrowed = (region.ownership == Ownership::Root || region.isBorrowed()) && !isOfLoneChain(region);
      if (const Run run = runOf(region); run.type)
        objects.push_back({run, isBorrowed, isTakenFromArena(region), index, !isTextOrBits(region), isGuessed_[index]});
    }
    std::ranges::sort(objects, {}, [](const Objects& one) {
      return std::tuple(one.run.at, ~one.run.end(), one.isBorrowed, ~one.run.type->nesting, one.region);
    });
    return objects;
  }

  template <class Test>
  [[nodiscard]] bool hasRegion(std::uint32_t segment, Test test) const {
    return std::ranges::any_of(layout_.regionsOf(segment), [&](std::uint32_t index) { return test(regions_[index]); });
  }

  /// Whether a pointer may read the padding of plain data, as it does past a last member `char text[1]`.
  [[nodiscard]] bool needsPadding(std::uint32_t segment, const Objects& objects) const {
    const Run& run = objects.run;
    return run.type->isFlat && !run.type->isDense && hasRegion(segment, [&](const Region& region) {
             const AddressRange common = region.bytes().within(run.bytes());
             return region.isBookkeeping && region.isIncludedByPointer && !common.empty() && common.size() > 2;
           });
  }

  void addSegment(std::uint32_t number) {
    const Segment& segment = layout_.segments()[number];
    const Region& owner = regions_[segment.owner];
    const bool isOwned = owner.isBlock() || hasRegion(number, isOfLoneChain);
    if (!isOwned && layout_.regionsOf(number).size() == 1 && runOf(owner).type) {
      Objects only{runOf(owner)};
      return addBlock(number, std::array{&only});
    }
    std::vector<Objects> objects = objectsIn(number);
    std::optional<SegmentPlan> plan(std::in_place, objects, isOwned, std::nullopt);
    if (plan->hasConflict ||
        std::ranges::any_of(plan->runs, [&](const Objects* one) { return needsPadding(number, *one); })) {
      objects = objectsIn(number);
      plan.emplace(objects, isOwned, Objects{{&types_.byte(), segment.address, segment.used}, true});
    }
    refuseLostPointers(number, plan->dropped);
    if (!isOwned) addBlock(number, plan->runs);
    std::ranges::sort(plan->embedded, {}, &Objects::region);
    for (const Objects* guest : plan->embedded) {
      found_.embedded.push_back({{guest->run}});
      found_.embeddedBytes.push_back(guest->run.bytes());
    }
  }

  void addBlock(std::uint32_t number, std::span<Objects* const> runs) {
    const Segment& segment = layout_.segments()[number];
    const Region& owner = regions_[segment.owner];
    LooseBlock& block = found_.separate.emplace_back();
    const bool hasPool = hasRegion(number, [](const Region& region) { return region.isPooled; });
    // What lies between the elements of one type is taken for more of them, so that it grows as they do.
    const bool isOfOneType = !runs.empty() && !hasPool && std::ranges::all_of(runs, [&](const Objects* one) {
      return one->run.type == runs[0]->run.type;
    });
    const auto addGap = [&](Address from, Address to, RunKind kind) {
      if (isOfOneType && from < to && (to - from) % runs[0]->run.type->size == 0)
        block.runs.push_back({runs[0]->run.type, from, (to - from) / runs[0]->run.type->size, kind});
      else if (from < to)
        block.runs.push_back({&types_.byte(), from, to - from, kind == RunKind::Stale ? RunKind::Objects : kind});
    };
    Address next = segment.address;
    for (const Objects* objects : runs) {
      addGap(next, objects->run.at, RunKind::Stale);
      next = block.runs.emplace_back(objects->run).end();
    }
    Address used = next;
    for (const std::uint32_t index : layout_.regionsOf(number))
      if (regions_[index].count != 0) used = std::max(used, regions_[index].end());
    addGap(next, used, RunKind::Stale);
    const bool isArray = owner.isPooled || owner.isIncludedByPointer;
    addGap(used, isArray ? segment.end() : segment.address + segment.used, RunKind::Reserved);
    if (block.runs.empty()) block.runs.push_back({&types_.byte(), segment.address, 0});

    if (isArray) block.source.origin = static_cast<BlockSource::Origin>(owner.form);
    // An arena's blocks keep whatever alignment their addresses have, unless its class declares one.
    const Codec& first = *block.runs[0].type;
    const bool isAlignedByType = block.runs.size() == 1 && &first != &types_.byte() &&
                                 (first.alignment >= alignof(std::max_align_t) || !hasPool);
    // An array must start its block, since its class may free it.
    if (!isAlignedByType && !isArray) block.skew = segment.skew();
    if (isArray || !isAlignedByType)
      block.source.alignmentBits = isArray && !owner.isPooled ? arrayAlignmentBits(segment) : segment.alignmentBits;
  }

  /// Nodes that only iterators reach are written as a container of their own.
  void addLoneChains() {
    std::unordered_set<Address> followers;
    for (const Region* links : lone_) followers.insert(load(hostBytes(links->address)));
    for (std::size_t index = 0; index < lone_.size(); ++index) {
      const Region& links = *lone_[index];
      const bool isFirstOfChain = index == 0 || lone_[index - 1]->from != links.from;
      const bool hasNext = index + 1 < lone_.size() && lone_[index + 1]->from == links.from;
      const Codec* const chain =
          types_.loneNodes((isLoneHeader(links) && hasNext ? *lone_[index + 1] : links).plan->typeId);
      if (!chain) continue;
      Address header = links.address;
      if (chain->variety == Variety::ForwardList && isLoneNode(links)) {
        if (followers.contains(links.address)) continue;
        header = addressOf(&found_.heads.emplace_back(links.address));
      } else if (isLoneNode(links)) {
        // The list's header looks like a node whose value is the length, so any such node will do.
        if (!isFirstOfChain) continue;
        const auto length = static_cast<std::uint64_t>(std::ranges::count(lone_, links.from, &Region::from) - 1);
        while (stateAt<ListState>(header)._M_size != length) header = load(hostBytes(header));
      }
      found_.separate.push_back({{Run{chain, header}}});
    }
  }

  const HostTypes& types_;
  const Layout& layout_;
  std::span<const Region> regions_;
  std::vector<bool> isGuessed_;
  std::vector<const Region*> lone_;
  LooseBlocks found_;
};

}  // namespace

LooseBlocks findLooseBlocks(const HostTypes& types, const Layout& layout) {
  return LooseBlockFinder(types, layout).find();
}

}  // namespace rhizome::runtime::image
