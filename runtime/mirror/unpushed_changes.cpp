// Compares the residents with the record. Only if some differ does it traverse the device's objects, to learn whether
// the kernel reaches those bytes, whether they hold a value, and what that is called.
#include "runtime/mirror/unpushed_changes.hpp"

#include "runtime/mirror/values.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime::mirror {
namespace {

constexpr const char* destroyedWithoutPush =
    "the host has freed or destroyed it while a mirror held it; forget it first, or push what points to it";

/// The device's objects as one kernel sees them, without the members that only the mirror's other kernels name.
class KernelView final : public MirrorView {
 public:
  KernelView(MirrorState& state, const Plans& own) : MirrorView(state), own_(own) {}

  [[nodiscard]] bool admit(Region& region) const override {
    const Region pointer = region;
    if (!MirrorView::admit(region)) return false;
    if (pointer.ownership == Ownership::Interior && region.ownership == Ownership::View)
      region = arrayBehind(pointer, region);
    return true;
  }

  /// A span counts as reaching only its own elements, since the host may be at work on their neighbours.
  void reachArray(const Region& pointer, Tracer& tracer) const override {
    struct Arrays final : Tracer {
      void reach(const Region& region) override { found.push_back(region); }
      std::vector<Region> found;
    } arrays;
    if (pointer.ownership != Ownership::View) MirrorView::reachArray(pointer, arrays);
    for (const Region& array : arrays.found)
      tracer.reach(array.ownership == Ownership::Interior ? array : arrayBehind(pointer, array));
  }

 private:
  /// The mirror knows a plain array only as bytes, so the pointer's type says what its elements are.
  [[nodiscard]] Region arrayBehind(const Region& pointer, Region array) const {
    array = own_.adopt(array);
    array.isIncludedByPointer = true;
    const std::uint64_t stride = pointer.plan->size;
    if (array.plan == &own_.byte() && pointer.plan->isPlain() && stride != 0 && array.size() % stride == 0 &&
        (pointer.address - array.address) % stride == 0) {
      array.count /= stride;
      array.plan = pointer.plan;
    }
    return array;
  }

  const Plans& own_;
};

/// Where a value starts, as `Paths::to` takes it.
struct ValueStart {
  Address address;
  unsigned bit = 0;
};

class ChangeFinder {
 public:
  ChangeFinder(MirrorState& state, const CachedLaunch& launch)
      : state_(state),
        launch_(launch),
        plans_(launch.handle.module->plans(state.view.narrowed(launch.handle).program)),
        device_(state, plans_) {}

  void run() {
    ResidentSet suspects;
    for (Resident* resident : state_.residents.listOnHost())
      if (resident->isHeld() && resident->ownership != Ownership::Constant &&
          (launch_.isStale || launch_.graph->mayReach(resident->onDevice())) && isSuspect(*resident))
        suspects.insert(resident);
    if (suspects.list().empty()) return;
    traverseDevice();
    for (std::uint32_t index = 0; index < regions_.size(); ++index) {
      const Resident* const home = state_.residents.atDevice(regions_[index].address);
      if (home && suspects.contains(home)) examine(index, *home);
    }
  }

 private:
  /// Null if the memory is gone. The result lives until the next call.
  const std::byte* readHost(const Resident& home, AddressRange host) {
    if (home.isKnownAlive() || home.isStatic() || home.ownership == Ownership::Shared) return hostBytes(host.start);
    peeked_.resize(std::max<std::uint64_t>(host.size(), 1));
    return peek(host.start, {peeked_.data(), host.size()}) ? peeked_.data() : nullptr;
  }

  [[nodiscard]] static bool hasDiedOnHost(const Resident& resident) {
    return resident.ownership == Ownership::Shared && hostCounts(resident).strong == 0;
  }

  /// Other threads may be using a reference count, or a member that stays on the host, so neither is read.
  template <class Test>
  bool anySentPart(const Resident& home, AddressRange device, Test test) {
    for (AddressRange part : state_.residents.unsent.gaps(device)) {
      if (home.ownership == Ownership::Shared) part.start = std::max(part.start, home.device + controlHeaderBytes);
      if (!part.empty() && test(part.movedBy(-home.shift()))) return true;
    }
    return false;
  }

  bool isSuspect(const Resident& resident) {
    if (hasDiedOnHost(resident)) return !resident.hasExpired;
    return anySentPart(resident, resident.onDevice(), [&](AddressRange host) {
      const std::byte* const now = readHost(resident, host);
      return !now || state_.record->hasChange(host, now, [](Address, std::byte) { return true; });
    });
  }

  void traverseDevice() {
    std::vector<Region> roots = rootsOf(plans_, launch_.handle.type, nullptr);
    std::erase_if(roots, [](const Region& root) { return root.ownership == Ownership::Constant; });
    for (Region& root : roots)
      root.address =
          root.ownership == Ownership::Root ? launch_.self : plans_.module().catalog().statics[root.from].address;
    try {
      regions_ = traverse(plans_, device_, roots, Follow::KnownArrays).regions;
    } catch (const GraphError&) {
      return;  // Kernels have left something that could not be pulled, which does not keep them from running.
    }
    for (std::uint32_t index = 0, count = regions_.size(); index < count; ++index) addElementsOfDeques(index);
  }

  /// A traversal lists those only if they have pointers.
  void addElementsOfDeques(std::uint32_t index) {
    forEachSlot(Region(regions_[index]), [&](const Rule& rule, Address slot) {
      if (rule.shape() != Rule::Shape::Sequence || rule.rowForm().element || rule.chain() ||
          state_.residents.unsent.contains(slot))
        return;
      for (Region elements : targetsOf(device_, rule, slot)) {
        elements.parent = index;
        if (elements.ownership == Ownership::Inline && elements.plan->isFlat()) regions_.push_back(elements);
      }
    });
  }

  void examine(std::uint32_t index, const Resident& home) {
    const Region& region = regions_[index];
    if (hasDiedOnHost(home)) {
      // An owner is either the kernel's own, or a pointer that the host has changed.
      if (region.isWeak && state_.deviceCounts(home).strong <= home.counted.strong)
        refuse(region.parent, {region.from}, destroyedWithoutPush);
      return;
    }
    std::optional<ValueStart> changed;
    anySentPart(home, region.bytes().within(home.onDevice()), [&](AddressRange host) {
      const std::byte* const now = readHost(home, host);
      if (!now) refuse(index, {host.start + home.shift()}, destroyedWithoutPush);
      return state_.record->hasChange(host, now, [&](Address address, std::byte bits) {
        return (changed = valueIn(*region.plan, region.address, address + home.shift(), bits)).has_value();
      });
    });
    if (changed) refuse(index, *changed, changedWithoutPush);
  }

  /// The value that has some `bits` of the byte at `address`, in an array at `start`. Nothing for padding, for bytes
  /// that a container is not using, and for members that the kernel does not name.
  [[nodiscard]] std::optional<ValueStart> valueIn(const Plan& plan, Address start, Address address,
                                                  std::byte bits) const {
    const Address object = address - (address - start) % plan.size;
    if (plan.isDense && plan.parts.empty()) return ValueStart{object};
    for (const Subobject& part : plan.parts) {
      const Address first = object + part.offset;
      if (address - first >= part.size()) continue;
      if (isOwnedOnlyPart(plans_, *part.plan)) return std::nullopt;
      if (part.bitWidth == 0) {
        if (const std::optional<ValueStart> value = valueIn(*part.plan, first, address, bits)) return value;
      } else if (meetsBitField(part, address - first, bits)) {
        return ValueStart{first, part.bitOffset};
      }
    }
    bool isShape = false;
    forEachShapePart(plan, object, [&](AddressRange part) { isShape = isShape || address - part.start < part.size(); });
    if (isShape) return ValueStart{object};
    using enum Rule::Shape;
    if (!plan.rule || std::ranges::count(std::array{Text, Optional, Variant, Holder}, plan.rule->shape()) == 0)
      return std::nullopt;
    for (const Region& inner : targetsOf(device_, *plan.rule, object))
      if (inner.ownership == Ownership::Inline && address - inner.address < inner.size() &&
          valueIn(*inner.plan, inner.address, address, bits))
        return ValueStart{object};
    return std::nullopt;
  }

  static bool meetsBitField(const Subobject& field, std::uint64_t byte, std::byte bits) {
    for (unsigned bit = 0; bit < 8; ++bit)
      if ((bits >> bit & std::byte{1}) != std::byte() && byte * 8 + bit - field.bitOffset < field.bitWidth) return true;
    return false;
  }

  [[noreturn]] void refuse(std::uint32_t region, ValueStart value, const char* reason) const {
    throw Conflict(Paths(plans_, device_, regions_).to(region, value.address, value.bit).text(), reason);
  }

  MirrorState& state_;
  const CachedLaunch& launch_;
  const Plans& plans_;
  KernelView device_;
  Regions regions_;
  std::vector<std::byte> peeked_;
};

}  // namespace

void refuseUnpushedChanges(MirrorState& state, const CachedLaunch& launch) {
  state.record->trim([&](AddressRange page) { return !state.residents.overlapping(page).empty(); });
  ChangeFinder(state, launch).run();
}

}  // namespace rhizome::runtime::mirror
