#include "runtime/traverse/added_objects.hpp"

#include <ranges>

namespace rhizome::runtime {
namespace {

/// An optional or a variant of plain data has no slot that would lead to its contents.
bool hasHiddenContents(const Plan& plan) { return plan.rule && plan.isFlat(); }

/// An array whose elements have pointers has a slot for them.
bool isBehindSlot(const Subobject& part) { return part.kind == Subobject::Kind::Elements && !part.plan->isFlat(); }

}  // namespace

bool AddedObjects::mayBeIn(const Plan& plan) {
  if (plan.id >= mayBeIn_.size()) mayBeIn_.resize(plan.id + 1);
  if (const std::optional<bool> known = mayBeIn_[plan.id]) return *known;
  const bool result = plan.type->hasUsersDestructor || (hasHiddenContents(plan) && !plan.type->hasTrivialDestructor) ||
                      std::ranges::any_of(plan.parts, [&](const Subobject& part) {
                        return !isBehindSlot(part) && mayBeIn(*part.plan);
                      });
  mayBeIn_[plan.id] = result;
  return result;
}

void AddedObjects::destroyIn(const Plan& plan, Address object) {
  if (!mayBeIn(plan)) return;
  if (plan.type->hasUsersDestructor && provenance_.isAdded(object, plan.typeId) && destroy(plan, object)) {
    for (const auto& [offset, rule] : plan.slots) finishedSlots_.insert(object + offset, rule->id());
    return;
  }
  if (hasHiddenContents(plan))
    for (const Contents contents(*plan.rule, Memory(), object); const Region& active : contents.regions())
      destroyIn(*active.plan, active.address);
  for (const Subobject& part : plan.parts | std::views::reverse)
    for (std::uint64_t index = isBehindSlot(part) || !mayBeIn(*part.plan) ? 0 : part.objectCount(); index-- > 0;)
      destroyIn(*part.plan, object + part.offset + index * part.plan->size);
}

/// The file that loads a graph may not see a class, but only its base.
bool AddedObjects::destroy(const Plan& plan, Address object) const {
  if (void* const destructor = plans_.module().address(plan.type->destructor))
    if (reinterpret_cast<format::Destroy*>(destructor)(hostBytes(object))) return true;
  return std::ranges::any_of(plan.type->fields, [&](const format::Field& base) {
    const Plan& inner = plans_.of(base.type);
    return base.role == format::Field::Role::Base && inner.type->hasVirtualDestructor &&
           destroy(inner, object + base.offset);
  });
}

}  // namespace rhizome::runtime
