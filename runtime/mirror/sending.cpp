// Copies a graph that has its places on the device there.
#include "runtime/mirror/upload.hpp"

#include "runtime/marshal/writer.hpp"
#include "runtime/mirror/fingerprints.hpp"
#include "runtime/types/symbols.hpp"

namespace rhizome::runtime::mirror {
namespace {

/// Within `host`, makes `onDevice` the same as `members`. It leaves alone what is right already, which keeps a pattern.
void setMembers(AddressRanges& onDevice, const AddressRanges& members, AddressRange host, std::uint64_t shift) {
  for (const AddressRange& part : members.gaps(host)) onDevice.remove(part.movedBy(shift));
  for (const AddressRange& part : members.inside(host)) onDevice.add(part.movedBy(shift));
}

class Sender final : private Writer {
 public:
  Sender(MirrorState& state, PlacedGraph& graph, Send what)
      : state_(state),
        residents_(state.residents),
        graph_(graph),
        layout_(graph.layout),
        isPush_(what == Send::Everything) {}

  bool run() {
    findOmittedMembers();
    const std::vector<std::byte> shapeBefore = heldShape();
    std::vector<Counts> counts = countsBefore();
    isTouched_.resize(layout_.segments().size());
    needsRoot_.resize(layout_.segments().size());
    const std::vector<PackedArray*> arrays = placePackedArrays();
    for (std::size_t index = 0; index < layout_.segments().size(); ++index)
      if (graph_.homes[index] && !layout_.regions()[layout_.segments()[index].owner].isPacked) sendSegment(index);
    refreshViews();
    relocatePointers(state_.plans(), layout_);
    for (PackedArray* array : arrays) {
      residents_.written.remove(array->allocation);
      array->send(state_.buffer);
    }
    noteRegions(counts);
    noteUntyped();
    return isPush_ ? hasChanged_ || heldShape() != shapeBefore : hasChanged_;
  }

 private:
  [[nodiscard]] const Resident* homeOf(std::size_t region) const { return graph_.homes[layout_.segmentOf(region)]; }

  /// A member that its object leaves out is sent after all if a pointer leads to it.
  void findOmittedMembers() {
    for (const Region& region : layout_.regions())
      if (!region.isPacked) omitted_.add(state_.plans(), region);
    bypassed_ = omitted_.all;
    for (const Region& region : layout_.regions()) {
      if (!region.isBorrowed() || !bypassed_.meets(region.bytes())) continue;
      OmittedMembers own;
      own.add(state_.plans(), region);
      for (const AddressRange& part : own.all.gaps(region.bytes())) omitted_.all.remove(part);
      for (const AddressRange& part : own.opaque.gaps(region.bytes())) omitted_.opaque.remove(part);
    }
  }

  /// The device's pointers and selectors, for a push to compare.
  [[nodiscard]] std::vector<std::byte> heldShape() const {
    std::vector<std::byte> shape;
    for (std::size_t index = 0; isPush_ && index < layout_.regions().size(); ++index) {
      const Region& region = layout_.regions()[index];
      if (region.plan->isFlat() || region.isPacked || region.count == 0 || graph_.isNew[layout_.segmentOf(index)])
        continue;
      const std::byte* const bytes = state_.buffer.read(region.bytes().movedBy(homeOf(index)->shift()));
      for (std::uint64_t object = 0; object < region.size(); object += region.plan->size)
        forEachShapePart(*region.plan, object,
                         [&](AddressRange part) { shape.insert(shape.end(), bytes + part.start, bytes + part.end); });
    }
    return shape;
  }

  /// Of the control blocks, in the order of their regions.
  [[nodiscard]] std::vector<Counts> countsBefore() const {
    std::vector<Counts> counts;
    for (std::size_t index = 0; index < layout_.regions().size(); ++index)
      if (layout_.regions()[index].ownership == Ownership::Shared)
        counts.push_back(isCounted(*homeOf(index)) ? state_.deviceCounts(*homeOf(index)) : Counts{});
    return counts;
  }

  [[nodiscard]] bool isCounted(const Resident& block) const {
    return !residents_.unsent.contains(block.device + countsOffset);
  }

  void sendSegment(std::size_t index) {
    const Segment& segment = layout_.segments()[index];
    const std::uint64_t shift = graph_.homes[index]->shift();
    const AddressRange device = AddressRange::of(segment.address + shift, segment.size);
    const AddressRanges::List missing = residents_.unsent.inside(device);
    if (graph_.homes[index]->ownership == Ownership::Constant) {
      // Its bytes come from the catalog.
      for (AddressRanges* set : {&residents_.unsent, &residents_.hostOnly}) set->remove(device);
      return;
    }
    for (const AddressRange& part : isPush_ ? AddressRanges::List{device} : missing) {
      const AddressRange host = part.movedBy(-shift);
      if (!isPush_ && omitted_.all.contains(host) && !graph_.isNew[index] &&
          residents_.hostOnly.contains(part) == omitted_.opaque.contains(host))
        continue;
      const Resident& home = *graph_.homes[index];
      const AddressRange used = host.within(AddressRange::of(segment.address, segment.used));
      if (home.baseline && !used.empty()) std::memcpy(home.baselineAt(used.start), hostBytes(used.start), used.size());
      copySegment(layout_, index, host);
      if (state_.record) record(host, used, shift);
      residents_.written.remove(part);
      residents_.vacated.remove(part);
      residents_.variables.refresh(used);
      setMembers(residents_.unsent, omitted_.all, host, shift);
      setMembers(residents_.hostOnly, omitted_.opaque, host, shift);
      for (const auto& array : residents_.packed())
        array->mayBeReshaped = array->mayBeReshaped || array->holder().meets(part);
      sent_.add(host);
      isTouched_[index] = true;
    }
    if (!isTouched_[index]) return;
    for (const AddressRange& part : sent_.inside(segment.bytes())) refreshFingerprint(*graph_.homes[index], part);
    hasChanged_ = hasChanged_ || (isPush_ ? residents_.unsent.inside(device) != missing : !graph_.isNew[index]);
    const auto keeps = [&](AddressRange root, format::TypeId type) {
      if (segment.isPlain) return type != format::none && !state_.plans().of(type).isPlain();
      return !isPush_ && bypassed_.meets(root.movedBy(-shift));
    };
    const bool hadRoot = residents_.removeRoots(device, keeps);
    needsRoot_[index] = hadRoot || residents_.unsent.inside(device) != missing || graph_.isNew[index];
  }

  /// A launch takes the host's value of a pointer whose target was freed, but only a push makes that the recorded one.
  void record(AddressRange host, AddressRange used, std::uint64_t shift) {
    if (isPush_) residents_.lostTargets.remove(host.movedBy(shift));
    for (const AddressRange& part : residents_.lostTargets.gaps(host.movedBy(shift))) {
      state_.record->drop(part.movedBy(-shift));
      state_.record->note(used.within(part.movedBy(-shift)));
    }
    for (const Variable* variable : residents_.variables.overlapping(host))
      state_.record->note(used.within(variable->bytes));
  }

  /// A new view may cover a part of an allocation that was sent only because another view lay in it.
  void refreshViews() {
    for (std::size_t index = 0; !isPush_ && index < layout_.regions().size(); ++index) {
      const Region& view = layout_.regions()[index];
      const Resident* const home = homeOf(index);
      if (view.ownership != Ownership::View || !view.isIndexed || !home || !home->baseline || !home->isPlain) continue;
      const std::span now(hostBytes(view.address), view.size());
      const AddressRange device = view.bytes().movedBy(home->shift());
      if (isTouched_[layout_.segmentOf(index)] ||
          std::memcmp(now.data(), home->baselineAt(view.address), now.size()) == 0)
        continue;
      std::byte* const held = state_.buffer.read(device);
      writeChanges(held, home->baselineAt(view.address), now.data(), now.size());
      std::ignore = state_.buffer.edit(device);
      std::ranges::copy(now, home->baselineAt(view.address));
      if (state_.record) state_.record->note(view.bytes());
    }
  }

  /// New arrays get their space first, so that the buffer grows only once.
  std::vector<PackedArray*> placePackedArrays() {
    std::vector<PackedArray*> arrays;
    for (PackedRows& rows : graph_.packed) {
      const Region holder = rows.holder();
      const std::uint32_t index = layout_.find(holder.address);
      const bool isArray = rows.isOfArray();
      const AddressRange device = layout_.segments()[index].bytes().movedBy(shiftOf(index));
      if (isArray) {
        residents_.written.remove(device);
        residents_.variables.refresh(holder.bytes());
        refreshFingerprint(*graph_.homes[index], holder.bytes());
      }
      if (arrays.emplace_back(residents_.packedAtHost(holder.address))) continue;
      const auto array = std::make_shared<PackedArray>(std::move(rows), holder.address + shiftOf(index), state_.plans(),
                                                       state_.buffer);
      residents_.addPacked(array);
      arrays.back() = array.get();
      hasChanged_ = hasChanged_ || isPush_;
      if (!isArray && residents_.variables.holding(holder.bytes())) array->noteSeen();
      if (!isArray) continue;
      for (AddressRanges* set : {&residents_.unsent, &residents_.hostOnly}) set->remove(device);
      residents_.unsent.assign(array->omitted);
      residents_.hostOnly.assign(array->opaque);
      needsRoot_[index] = residents_.removeRoots(device) || graph_.isNew[index];
    }
    state_.buffer.reserve();
    return arrays;
  }

  [[nodiscard]] std::uint64_t shiftOf(std::uint32_t segment) const override { return graph_.homes[segment]->shift(); }
  [[nodiscard]] std::byte* bytesFor(AddressRange copy) override { return state_.buffer.edit(copy); }
  bool sendDirectly(const Segment& /*segment*/, const Upload& upload) override {
    if (upload.bytes.size() >= largeBytes) state_.buffer.upload(upload);
    return upload.bytes.size() >= largeBytes;
  }

  [[nodiscard]] bool isSent(const Pointer& pointer) const {
    return isTouched_[pointer.segment] && sent_.contains(layout_.segments()[pointer.segment].address + pointer.offset);
  }
  /// A pointer out of the graph may still lead to something that the mirror holds.
  [[nodiscard]] const Resident* targetOf(const Pointer& pointer) const {
    const Resident* const home = pointer.target == format::none ? nullptr : graph_.homes[pointer.target];
    return home || pointer.kind != Word::Kind::Object ? home : residents_.targetOf(pointer.value);
  }

  [[nodiscard]] Address relocated(const Plans& plans, const Pointer& pointer) const override {
    const Resident* const target = isSent(pointer) ? targetOf(pointer) : nullptr;
    return target ? pointer.value + target->shift() : plans.module().symbols().toDevice(pointer.kind, pointer.value);
  }

  void writePointer(const Pointer& pointer, Address word, Address value) override {
    if (!isSent(pointer)) return;
    state_.buffer.write(word, value);
    // Only a launch knows the whole graph, in which to look for the array that it leads into.
    if (isPush_ && pointer.kind == Word::Kind::Object && !targetOf(pointer))
      residents_.unsent.add(AddressRange::of(word, sizeof value));
  }

  void noteRegions(std::span<const Counts> counts) {
    for (std::size_t index = 0; index < layout_.regions().size(); ++index) {
      Region region = layout_.regions()[index];
      const std::uint32_t segment = layout_.segmentOf(index);
      Resident* const home = graph_.homes[segment];
      if (!home || home->ownership == Ownership::Constant) continue;
      const bool isOwned = region.isBlock() && (region.parent != format::none || region.ownership == Ownership::Shared);
      // A container that was not sent has its old blocks on the device, whichever the host has put in it.
      if (isOwned && !home->isStatic() &&
          (sent_.contains(region.from) || (home->ownerSlot == 0 && home->isBlock()) ||
           region.ownership == Ownership::Shared))
        noteOwner(residents_, *home, region, region.from);
      if (region.ownership == Ownership::Shared) {
        recount(*home, counts.front());
        counts = counts.subspan(1);
      }
      if (region.ownership == Ownership::Storage || region.ownership == Ownership::Inline) continue;
      const bool standsAlone =
          needsRoot_[segment] && layout_.isOutermost(index) && home->ownership != Ownership::Storage;
      const bool isBypassed = isTouched_[segment] && region.isBorrowed() && bypassed_.meets(region.bytes());
      // Nothing else says that objects lie in an array of bytes.
      const bool isInBytes = region.isIncludedByPointer && !region.plan->isFlat() && needsRoot_[segment] &&
                             (home->ownership != Ownership::Storage ||
                              layout_.regions()[layout_.segments()[segment].owner].plan->size == 1);
      region.address += home->shift();
      if (isOwned || standsAlone || isBypassed || isInBytes) residents_.addRoot(region);
    }
  }

  /// An indexed pointer brings its whole allocation along, whatever else lies in it.
  void noteUntyped() {
    for (std::size_t index = 0; index < layout_.regions().size(); ++index) {
      const Region& region = layout_.regions()[index];
      if (!region.isIncludedByPointer || !region.plan->isPlain() || !homeOf(index) || homeOf(index)->isPlain) continue;
      for (const AddressRange& part : sent_.inside(region.bytes()))
        residents_.untyped.add(part.movedBy(homeOf(index)->shift()));
    }
    for (std::size_t index = 0; !residents_.untyped.empty() && index < layout_.regions().size(); ++index) {
      const Region& region = layout_.regions()[index];
      if (region.plan->isFlat() || !homeOf(index)) continue;
      const std::uint64_t shift = homeOf(index)->shift();
      if (!residents_.untyped.meets(region.bytes().movedBy(shift))) continue;
      OmittedMembers own;
      own.add(state_.plans(), region);
      for (const AddressRange& part : own.all.gaps(region.bytes())) residents_.untyped.remove(part.movedBy(shift));
    }
  }

  /// The device's counts follow the host's, and keep what kernels have added or taken.
  void recount(Resident& block, Counts before) {
    const Counts host = hostCounts(block);
    if (before.weak == 0) {
      block.counted = {};
      block.hasExpired = host.strong == 0;
    } else if (before.strong == 0 || state_.isFreed(block)) {
      block.counted.strong = host.strong;
    }
    const Counts after = before + host - block.counted;
    block.counted = host;
    if (sent_.contains(block.host + countsOffset) || after != before) state_.setDeviceCounts(block, after);
  }

  MirrorState& state_;
  ResidencyMap& residents_;
  PlacedGraph& graph_;
  const Layout& layout_;
  bool isPush_;
  bool hasChanged_ = false;
  // These three have host addresses.
  OmittedMembers omitted_;
  AddressRanges bypassed_;  ///< What some object leaves out, whether or not a pointer leads to it.
  AddressRanges sent_;
  std::vector<bool> isTouched_;  ///< By segment, like the next.
  std::vector<bool> needsRoot_;
};

}  // namespace

bool send(MirrorState& state, PlacedGraph& graph, Send what) { return Sender(state, graph, what).run(); }

}  // namespace rhizome::runtime::mirror
