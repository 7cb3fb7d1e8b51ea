#include "runtime/mirror/type_view.hpp"

#include <utility>

#include "runtime/traverse/traversal.hpp"

namespace rhizome::runtime::mirror {
namespace {

/// Returns whether that added anything. Both lists are sorted.
template <class T>
bool unite(std::vector<T>& all, const std::vector<T>& more) {
  std::vector<T> both;
  std::ranges::set_union(all, more, std::back_inserter(both));
  all.swap(both);
  return all.size() != both.size();
}

bool isChoice(const Plan& plan) {
  using Shape = Rule::Shape;
  return plan.rule && (plan.rule->shape() == Shape::Optional || plan.rule->shape() == Shape::Variant);
}

bool omitsAnything(const Plans& plans, const Plan& plan) {
  if (plan.isPlain()) return false;
  const auto isOmitting = [&](const format::TemplateArgument& choice) {
    return omitsAnything(plans, plans.of(choice.type));
  };
  return plan.isOpaque || isOwnedOnlyPart(plans, plan) ||
         (isChoice(plan) && std::ranges::any_of(plan.type->arguments, isOmitting)) ||
         std::ranges::any_of(plan.parts, [&](const Subobject& part) { return omitsAnything(plans, *part.plan); });
}

bool omitsByValue(const Plans& plans, const Plan& plan) {
  return (isChoice(plan) && omitsAnything(plans, plan)) ||
         std::ranges::any_of(plan.parts, [&](const Subobject& part) { return omitsByValue(plans, *part.plan); });
}

void addOpaque(AddressRange member, OmittedMembers& omitted) {
  omitted.all.add(member);
  omitted.opaque.add(member);
}

/// The members that have no part in the plan.
void addMissingMembers(const Plans& plans, const Plan& plan, Address at, OmittedMembers& omitted) {
  for (const format::Field& field : plan.type->fields) {
    const auto isIt = [&](const Subobject& part) {
      return part.offset == field.offset && part.plan->typeId == field.type;
    };
    if (field.role == format::Field::Role::Member && std::ranges::none_of(plan.parts, isIt))
      addOpaque(AddressRange::of(at + field.offset, plans.of(field.type).size), omitted);
  }
}

void addOmitted(const Plans& plans, const Plan& plan, Address at, std::uint64_t count, OmittedMembers& omitted) {
  if (!omitsAnything(plans, plan)) return;
  if (isOwnedOnlyPart(plans, plan)) omitted.all.add(AddressRange::of(at, count * plan.size));
  for (; count > 0; --count, at += plan.size) {
    if (plan.isRefused) {
      addOpaque(AddressRange::of(at, plan.size), omitted);
    } else if (isChoice(plan)) {
      const Contents contents(*plan.rule, Memory(), at);
      for (const Region& inner : contents.regions())
        addOmitted(plans, *inner.plan, inner.address, inner.count, omitted);
    } else if (plan.isOpaque && !plan.rule) {
      addMissingMembers(plans, plan, at, omitted);
    }
    for (const Subobject& part : plan.parts)
      addOmitted(plans, *part.plan, at + part.offset, part.objectCount(), omitted);
  }
}

}  // namespace

TypeView::TypeView(std::shared_ptr<const Module> module) : module_(std::move(module)) {
  // Traversals must report each target that matters to any kernel, since that one may run here later.
  TargetSet marked;
  for (const format::Program& program : module_->catalog().programs)
    for (const format::TargetUse& use : program.targetUses) marked.insert(use.target);
  for (const format::TargetId target : marked) all_.targetUses.push_back({target, {}, {}, {}});
}

TypeHandle TypeView::narrowed(TypeHandle kernel) const {
  kernel.program = &module_->narrowed(*kernel.program, targets_);
  return kernel;
}

bool TypeView::addTargets(const TargetSet& targets) {
  const std::size_t before = targets_.size();
  for (const format::TargetId target : targets)
    if (std::ranges::binary_search(all_.targetUses, target, {}, &format::TargetUse::target)) targets_.insert(target);
  return targets_.size() != before;
}

bool TypeView::include(const format::Program& program) {
  if (!included_.insert(&program).second) return false;
  mayFree_ = mayFree_ || program.allocates;
  needsHeaders_ = needsHeaders_ || mayStorePointers(program);
  all_.readsVtables = all_.readsVtables || program.readsVtables;
  all_.isSanitized = program.isSanitized;
  all_.storageUse.add(program.storageUse);
  format::PointerUses& pointers = all_.pointers;
  const format::PointerUses& more = program.pointers;
  const std::array grown{unite(all_.addressKeyedTypes, program.addressKeyedTypes),
                         unite(all_.usedFields, program.usedFields),
                         unite(pointers.indexedTypes, more.indexedTypes),
                         unite(pointers.indexedFields, more.indexedFields),
                         unite(pointers.exposedTypes, more.exposedTypes),
                         unite(pointers.downcastTypes, more.downcastTypes),
                         more.writesConst && !std::exchange(pointers.writesConst, true)};
  if (hasPlans() && std::ranges::count(grown, true) == 0) return false;
  plans_.emplace_back(module_->plans(nullptr).ownedOnly(), &all_);
  return true;
}

std::vector<Region> TypeView::rootsOf(const TypeHandle& kernel, const void* object) const {
  std::vector<Region> roots = runtime::rootsOf(module_->plans(kernel.program), kernel.type, object);
  for (Region& root : roots) root = plans().adopt(root);
  return roots;
}

bool isOwnedOnlyPart(const Plans& plans, const Plan& plan) {
  return !plan.isPlain() && plan.typeId != format::none && &plan == &plans.ownedOnly().of(plan.typeId);
}

bool mayStorePointers(const format::Program& program) {
  return program.allocates || !program.effects.isKnown ||
         std::ranges::any_of(program.effects.accesses, [](const format::Access& access) {
           return access.kind == format::Access::Kind::Write && !access.isTyped;
         });
}

void OmittedMembers::add(const Plans& plans, const Region& region) {
  addOmitted(plans, *region.plan, region.address, region.count, *this);
}

std::optional<OmittedOffsets> omittedOffsetsOf(const Plans& plans, const Plan& plan) {
  if (omitsByValue(plans, plan)) return std::nullopt;
  OmittedMembers members;
  addOmitted(plans, plan, 0, 1, members);
  return OmittedOffsets{members.all.list(), members.opaque.list()};
}

bool ownsMemory(const format::Catalog& catalog, format::TypeId id) {
  const format::Type& type = catalog.types[id];
  if (type.hasTrivialDestructor) return false;
  if (type.kind == format::Kind::Array) return ownsMemory(catalog, type.element);
  return !type.libraryName.empty() ||
         std::ranges::any_of(type.fields, [&](const format::Field& field) { return ownsMemory(catalog, field.type); });
}

bool mayBorrow(const format::Catalog& catalog, format::TypeId first) {
  std::set<format::TypeId> seen{format::none};
  for (std::vector<format::TypeId> pending{first}; !pending.empty();) {
    const format::TypeId id = pending.back();
    pending.pop_back();
    if (!seen.insert(id).second) continue;
    const format::Type& type = catalog.types[id];
    // A derived class or a target may have any members, and a `shared_ptr` may point anywhere.
    if (type.kind == format::Kind::Pointer || type.kind == format::Kind::Reference || type.hasVtablePointer ||
        type.libraryName == "std::shared_ptr" || type.libraryName == "std::weak_ptr" ||
        type.libraryName == "std::function" || type.libraryName == "std::any")
      return true;
    pending.push_back(type.element);
    // A container's own pointers do not count; its elements do.
    if (!type.libraryName.empty() && !type.hasTrivialDestructor && !type.arguments.empty())
      for (const format::TemplateArgument& argument : type.arguments) pending.push_back(argument.type);
    else
      for (const format::Field& field : type.fields) pending.push_back(field.type);
  }
  return false;
}

}  // namespace rhizome::runtime::mirror
