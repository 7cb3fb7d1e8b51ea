#include "runtime/mirror/sending.hpp"

#include "runtime/graph/path.hpp"
#include "runtime/graph/symbols.hpp"

namespace rhizome::mirror {
namespace {

using graph::Hold;
using graph::Region;
using graph::Segment;
using graph::Word;

class Sender {
 public:
  Sender(Store& store, const Arrival& arrival, Send what)
      : store_(store),
        ledger_(store.ledger),
        arrival_(arrival),
        layout_(arrival.layout),
        isPush_(what == Send::Everything) {}

  bool run() {
    findOmissions();
    const std::vector<std::byte> shapeBefore = heldShape();
    std::vector<graph::Counts> counts = countsBefore();
    isTouched_.resize(layout_.segments().size());
    needsAnchor_.resize(layout_.segments().size());
    for (std::size_t index = 0; index < layout_.segments().size(); ++index)
      if (arrival_.homes[index]) sendSegment(index);
    refreshViews();
    layout_.forEachPointer([&](const graph::Pointer& pointer) { translate(pointer); });
    noteRegions(counts);
    noteUntyped();
    std::ranges::sort(direct_, {}, &graph::Upload::address);
    store_.replica.upload(direct_);
    return isPush_ ? hasChanged_ || heldShape() != shapeBefore : hasChanged_;
  }

 private:
  [[nodiscard]] const Resident* homeOf(std::size_t region) const { return arrival_.homes[layout_.segmentOf(region)]; }

  /// A member that its object leaves out is sent after all if a pointer leads to it.
  void findOmissions() {
    for (const Region& region : layout_.regions()) omitted_.add(store_.plans(), region);
    bypassed_ = omitted_.all;
    for (const Region& region : layout_.regions()) {
      if (!region.isBorrowed() || !bypassed_.meets(bytesOf(region))) continue;
      Omissions own;
      own.add(store_.plans(), region);
      for (const Interval& part : own.all.gaps(bytesOf(region))) omitted_.all.remove(part);
      for (const Interval& part : own.opaque.gaps(bytesOf(region))) omitted_.opaque.remove(part);
    }
  }

  /// The device's pointers and selectors, for a push to compare.
  [[nodiscard]] std::vector<std::byte> heldShape() const {
    std::vector<std::byte> shape;
    for (std::size_t index = 0; isPush_ && index < layout_.regions().size(); ++index) {
      const Region& region = layout_.regions()[index];
      if (region.plan->isFlat() || region.count == 0 || arrival_.isNew[layout_.segmentOf(index)]) continue;
      const std::byte* object = store_.replica.read(bytesOf(region).movedBy(homeOf(index)->shift()));
      const auto add = [&](std::uint64_t offset, std::uint64_t size) {
        shape.insert(shape.end(), object + offset, object + offset + size);
      };
      for (std::uint64_t left = region.count; left > 0; --left, object += region.plan->size) {
        for (const Word& word : region.plan->words) add(word.offset, sizeof(Address));
        for (const graph::Selector& selector : region.plan->selectors) add(selector.offset, selector.size);
      }
    }
    return shape;
  }

  /// Of the control blocks, in the order of their regions.
  [[nodiscard]] std::vector<graph::Counts> countsBefore() const {
    std::vector<graph::Counts> counts;
    for (std::size_t index = 0; index < layout_.regions().size(); ++index)
      if (layout_.regions()[index].hold == Hold::Shared)
        counts.push_back(isCounted(*homeOf(index)) ? store_.deviceCounts(*homeOf(index)) : graph::Counts{});
    return counts;
  }

  [[nodiscard]] bool isCounted(const Resident& block) const {
    return !ledger_.unsent.contains(block.device + graph::countsOffset);
  }

  void sendSegment(std::size_t index) {
    const Segment& segment = layout_.segments()[index];
    const std::uint64_t shift = arrival_.homes[index]->shift();
    const Interval device = Interval::of(segment.address + shift, segment.size);
    const std::vector<Interval> missing = ledger_.unsent.inside(device);
    if (arrival_.homes[index]->hold == Hold::Constant) {
      // Its bytes come from the catalog.
      for (Intervals* set : {&ledger_.unsent, &ledger_.alone}) set->remove(device);
      return;
    }
    for (const Interval& part : isPush_ ? std::vector{device} : missing) {
      const Interval host = part.movedBy(-shift);
      if (!isPush_ && omitted_.all.contains(host) && !arrival_.isNew[index] &&
          ledger_.alone.contains(part) == omitted_.opaque.contains(host))
        continue;
      copy(host.within(Interval::of(segment.address, segment.used)), *arrival_.homes[index], segment);
      for (Intervals* set : {&ledger_.written, &ledger_.unsent, &ledger_.alone}) set->remove(part);
      for (const Interval& member : omitted_.all.inside(host)) ledger_.unsent.add(member.movedBy(shift));
      for (const Interval& member : omitted_.opaque.inside(host)) ledger_.alone.add(member.movedBy(shift));
      sent_.add(host);
      isTouched_[index] = true;
    }
    if (!isTouched_[index]) return;
    hasChanged_ = hasChanged_ || (isPush_ ? ledger_.unsent.inside(device) != missing : !arrival_.isNew[index]);
    const auto keeps = [&](Interval anchor, format::TypeId type) {
      if (segment.isPlain) return type != format::none && !store_.plans().of(type).isPlain();
      return !isPush_ && bypassed_.meets(anchor.movedBy(-shift));
    };
    const bool hadAnchor = ledger_.removeAnchors(device, keeps);
    needsAnchor_[index] = hadAnchor || ledger_.unsent.inside(device) != missing || arrival_.isNew[index];
  }

  /// A new view may cover a part of an allocation that was sent only because another view lay in it.
  void refreshViews() {
    for (std::size_t index = 0; !isPush_ && index < layout_.regions().size(); ++index) {
      const Region& view = layout_.regions()[index];
      const Resident* const home = homeOf(index);
      if (view.hold != Hold::View || !view.isIndexed || !home || !home->baseline || !home->isPlain) continue;
      const std::span now(graph::hostBytes(view.address), view.size());
      const Interval device = bytesOf(view).movedBy(home->shift());
      if (isTouched_[layout_.segmentOf(index)] ||
          std::memcmp(now.data(), home->baselineAt(view.address), now.size()) == 0)
        continue;
      std::byte* const held = store_.replica.read(device);
      graph::writeChanges(held, home->baselineAt(view.address), now.data(), now.size());
      std::ignore = store_.replica.edit(device);
      std::ranges::copy(now, home->baselineAt(view.address));
    }
  }

  void copy(Interval host, const Resident& home, const Segment& segment) {
    if (host.start >= host.end) return;
    const std::uint64_t shift = home.shift();
    const std::byte* const from = graph::hostBytes(host.start);
    if (home.baseline) std::memcpy(home.baselineAt(host.start), from, host.size());
    if (segment.isPlain && host.size() >= largeBytes)
      return direct_.push_back({host.start + shift, {from, host.size()}});
    std::byte* const to = store_.replica.edit(host.movedBy(shift));
    const bool hasCounts =
        segment.hold == Hold::Shared && host.contains(Interval::of(segment.address, graph::controlHeaderBytes));
    const std::uint64_t done = hasCounts ? graph::copyControlHeader(to, from) : 0;
    std::memcpy(to + done, from + done, host.size() - done);
  }

  void translate(const graph::Pointer& pointer) {
    const Address word = layout_.segments()[pointer.segment].address + pointer.offset;
    const bool checksVtable = pointer.kind == Word::Kind::Vtable && store_.plans().program()->readsVtables;
    if (!checksVtable && !(isTouched_[pointer.segment] && sent_.contains(word))) return;
    const Resident* target = pointer.target == format::none ? nullptr : arrival_.homes[pointer.target];
    if (!target && pointer.kind == Word::Kind::Object) target = ledger_.targetOf(pointer.value);
    const Address value =
        target ? pointer.value + target->shift() : store_.view.module().symbols().toDevice(pointer.kind, pointer.value);
    if (checksVtable && graph::Symbols::isForeign(value))
      graph::Paths(store_.plans(), graph::Memory(), layout_.regions())
          .refuse(pointer.region, word,
                  graph::Obstacle("no translated file defines the virtual functions of its class; call "
                                  "rhizome_add_kernels() on the target that does"));
    if (!sent_.contains(word)) return;
    const Address device = word + arrival_.homes[pointer.segment]->shift();
    store_.replica.write(device, value);
    // Only a launch knows the whole graph, in which to look for the array that it leads into.
    if (isPush_ && !target && pointer.kind == Word::Kind::Object)
      ledger_.unsent.add(Interval::of(device, sizeof value));
  }

  void noteRegions(std::span<const graph::Counts> counts) {
    for (std::size_t index = 0; index < layout_.regions().size(); ++index) {
      Region region = layout_.regions()[index];
      const std::uint32_t segment = layout_.segmentOf(index);
      Resident* const home = arrival_.homes[segment];
      if (!home || home->hold == Hold::Constant) continue;
      const bool isOwned = region.isBlock() && (region.parent != format::none || region.hold == Hold::Shared);
      if (isOwned && !home->isStatic()) noteOwner(ledger_, *home, region.hold, region.from);
      if (region.hold == Hold::Shared) {
        recount(*home, counts.front());
        counts = counts.subspan(1);
      }
      if (region.hold == Hold::Storage || region.hold == Hold::Inline) continue;
      const bool standsAlone = needsAnchor_[segment] && layout_.isOutermost(index) && home->hold != Hold::Storage;
      const bool isBypassed = isTouched_[segment] && region.isBorrowed() && bypassed_.meets(bytesOf(region));
      // Nothing else says that objects lie in an array of bytes.
      const bool isInBytes =
          region.isAwakened && !region.plan->isFlat() && needsAnchor_[segment] &&
          (home->hold != Hold::Storage || layout_.regions()[layout_.segments()[segment].owner].plan->size == 1);
      region.address += home->shift();
      if (isOwned || standsAlone || isBypassed || isInBytes) ledger_.addAnchor(region);
    }
  }

  /// An indexed pointer brings its whole allocation along, whatever else lies in it.
  void noteUntyped() {
    for (std::size_t index = 0; index < layout_.regions().size(); ++index) {
      const Region& region = layout_.regions()[index];
      if (!region.isAwakened || !region.plan->isPlain() || !homeOf(index) || homeOf(index)->isPlain) continue;
      for (const Interval& part : sent_.inside(bytesOf(region)))
        ledger_.untyped.add(part.movedBy(homeOf(index)->shift()));
    }
    for (std::size_t index = 0; !ledger_.untyped.empty() && index < layout_.regions().size(); ++index) {
      const Region& region = layout_.regions()[index];
      if (region.plan->isFlat() || !homeOf(index)) continue;
      const std::uint64_t shift = homeOf(index)->shift();
      if (!ledger_.untyped.meets(bytesOf(region).movedBy(shift))) continue;
      Omissions own;
      own.add(store_.plans(), region);
      for (const Interval& part : own.all.gaps(bytesOf(region))) ledger_.untyped.remove(part.movedBy(shift));
    }
  }

  /// The device's counts follow the host's, and keep what kernels have added or taken.
  void recount(Resident& block, graph::Counts before) {
    const graph::Counts host = hostCounts(block);
    if (before.weak == 0) {
      block.counted = {};
      block.hasExpired = host.strong == 0;
    } else if (before.strong == 0 || store_.isFreed(block)) {
      block.counted.strong = host.strong;
    }
    const graph::Counts after{before.strong + host.strong - block.counted.strong,
                              before.weak + host.weak - block.counted.weak};
    block.counted = host;
    if (sent_.contains(block.host + graph::countsOffset) || after.strong != before.strong || after.weak != before.weak)
      store_.setDeviceCounts(block, after);
  }

  Store& store_;
  Ledger& ledger_;
  const Arrival& arrival_;
  const graph::Layout& layout_;
  bool isPush_;
  bool hasChanged_ = false;
  // These three have host addresses.
  Omissions omitted_;
  Intervals bypassed_;  ///< What some object leaves out, whether or not a pointer leads to it.
  Intervals sent_;
  std::vector<bool> isTouched_;  ///< By segment, like the next.
  std::vector<bool> needsAnchor_;
  std::vector<graph::Upload> direct_;
};

}  // namespace

bool send(Store& store, const Arrival& arrival, Send what) { return Sender(store, arrival, what).run(); }

}  // namespace rhizome::mirror
