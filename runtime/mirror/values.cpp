#include "runtime/mirror/values.hpp"

namespace rhizome::runtime::mirror {
namespace {

void addValues(const Plan& plan, AddressRange objects, AddressRange bounds, bool withNumbers,
               std::vector<Value>& values) {
  const AddressRange wanted = objects.within(bounds);
  if (wanted.empty() || (!withNumbers && plan.isFlat())) return;
  if (plan.typeId == format::none && plan.size == 1) return values.push_back({wanted});
  const bool isEmptyClass = plan.type->kind == format::Kind::Record && plan.parts.empty();
  for (Address at = wanted.start - (wanted.start - objects.start) % plan.size; at < wanted.end; at += plan.size) {
    if (plan.rule || (plan.parts.empty() && !isEmptyClass)) {
      values.push_back({AddressRange::of(at, plan.size), &plan});
      continue;
    }
    for (const Subobject& part : plan.parts) {
      const AddressRange bytes = AddressRange::of(at + part.offset, part.size());
      if (part.bitWidth == 0)
        addValues(*part.plan, bytes, bounds, withNumbers, values);
      else if (withNumbers && bytes.meets(bounds))
        values.push_back({bytes});
    }
  }
}

/// A class may share its pointer with its bases.
void addVtablePointers(const Plan& plan, AddressRange objects, AddressRange bounds, std::set<Address>& found) {
  if (plan.isFlat() || plan.rule || !objects.meets(bounds)) return;
  for (Address at = objects.start; at < objects.end; at += plan.size) {
    if (plan.type->hasVtablePointer && bounds.meets(AddressRange::of(at, sizeof(Address)))) found.insert(at);
    for (const Subobject& part : plan.parts)
      addVtablePointers(*part.plan, AddressRange::of(at + part.offset, part.size()), bounds, found);
  }
}

class TargetList final : private Tracer {
 public:
  TargetList(const Memory& memory, const Region& objects) : memory_(memory) {
    trace(objects);
    // NOLINTNEXTLINE(modernize-loop-convert): tracing adds targets.
    for (std::size_t next = 0; next < targets.size(); ++next)
      if (targets[next].ownership == Ownership::Inline && objects.bytes().contains(targets[next].bytes()))
        trace(Region(targets[next]));
  }

  TargetList(const Memory& memory, const Rule& rule, Address slot) : memory_(memory) { trace(rule, slot); }

  std::vector<Region> targets;

 private:
  void trace(const Region& objects) {
    forEachSlot(objects, [&](const Rule& rule, Address slot) { trace(rule, slot); });
  }

  void trace(const Rule& rule, Address slot) {
    slot_ = slot;
    try {
      rule.trace(memory_, slot, *this);
    } catch (const CopyError&) {  // NOLINT(bugprone-empty-catch): a traversal that needs it will refuse it.
    }
  }

  void reach(const Region& region) override { targets.emplace_back(region).from = slot_; }

  const Memory& memory_;
  Address slot_ = 0;
};

}  // namespace

std::vector<Value> valuesOf(const Region& objects, AddressRange bounds) {
  std::vector<Value> values;
  addValues(*objects.plan, objects.bytes(), bounds, /*withNumbers=*/true, values);
  for (const Address word : vtablePointersOf(objects, bounds))
    values.push_back({AddressRange::of(word, sizeof(Address))});
  return values;
}

std::vector<Value> linksOf(const Region& objects, AddressRange bounds) {
  std::vector<Value> links;
  addValues(*objects.plan, objects.bytes(), bounds, /*withNumbers=*/false, links);
  return links;
}

std::set<Address> vtablePointersOf(const Region& objects, AddressRange bounds) {
  std::set<Address> found;
  addVtablePointers(*objects.plan, objects.bytes(), bounds, found);
  return found;
}

std::vector<Region> targetsOf(const Memory& memory, const Region& objects) {
  return TargetList(memory, objects).targets;
}

std::vector<Region> targetsOf(const Memory& memory, const Rule& rule, Address slot) {
  return TargetList(memory, rule, slot).targets;
}

}  // namespace rhizome::runtime::mirror
