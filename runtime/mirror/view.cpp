#include "runtime/mirror/view.hpp"

#include <utility>

#include "runtime/graph/survey.hpp"

namespace rhizome::mirror {
namespace {

using graph::Part;
using graph::Plan;

/// Returns whether that added anything. Both lists are sorted.
template <class T>
bool unite(std::vector<T>& all, const std::vector<T>& more) {
  std::vector<T> both;
  std::ranges::set_union(all, more, std::back_inserter(both));
  all.swap(both);
  return all.size() != both.size();
}

bool isIdlePart(const graph::Plans& plans, const Plan& plan) {
  return !plan.isPlain() && plan.typeId != format::none && &plan == &plans.idle().of(plan.typeId);
}

bool isChoice(const Plan& plan) {
  using Shape = graph::Rule::Shape;
  return plan.rule && (plan.rule->shape() == Shape::Optional || plan.rule->shape() == Shape::Variant);
}

bool omitsAnything(const graph::Plans& plans, const Plan& plan) {
  if (plan.isPlain()) return false;
  const auto isOmitting = [&](const format::TemplateArgument& choice) {
    return omitsAnything(plans, plans.of(choice.type));
  };
  return plan.isOpaque || isIdlePart(plans, plan) ||
         (isChoice(plan) && std::ranges::any_of(plan.type->arguments, isOmitting)) ||
         std::ranges::any_of(plan.parts, [&](const Part& part) { return omitsAnything(plans, *part.plan); });
}

void addOpaque(Interval member, Omissions& omissions) {
  omissions.all.add(member);
  omissions.opaque.add(member);
}

/// The members that have no part in the plan.
void addMissingMembers(const graph::Plans& plans, const Plan& plan, Address at, Omissions& omissions) {
  for (const format::Field& field : plan.type->fields) {
    const auto isIt = [&](const Part& part) { return part.offset == field.offset && part.plan->typeId == field.type; };
    if (field.role == format::Field::Role::Member && std::ranges::none_of(plan.parts, isIt))
      addOpaque(Interval::of(at + field.offset, plans.of(field.type).size), omissions);
  }
}

void addOmitted(const graph::Plans& plans, const Plan& plan, Address at, std::uint64_t count, Omissions& omissions) {
  if (!omitsAnything(plans, plan)) return;
  if (isIdlePart(plans, plan)) omissions.all.add(Interval::of(at, count * plan.size));
  for (; count > 0; --count, at += plan.size) {
    if (plan.isRefused) {
      addOpaque(Interval::of(at, plan.size), omissions);
    } else if (isChoice(plan)) {
      const graph::Contents contents(*plan.rule, graph::Memory(), at);
      for (const graph::Region& inner : contents.regions())
        addOmitted(plans, *inner.plan, inner.address, inner.count, omissions);
    } else if (plan.isOpaque && !plan.rule) {
      addMissingMembers(plans, plan, at, omissions);
    }
    for (const Part& part : plan.parts) addOmitted(plans, *part.plan, at + part.offset, part.objectCount(), omissions);
  }
}

}  // namespace

View::View(std::shared_ptr<const graph::Module> module) : module_(std::move(module)) {}

bool View::include(const format::Program& program) {
  if (!included_.insert(&program).second) return false;
  all_.readsVtables = all_.readsVtables || program.readsVtables;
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
  if (plans_ && std::ranges::count(grown, true) == 0) return false;
  plans_ = std::make_unique<graph::Plans>(module_->plans(nullptr).idle(), &all_);
  return true;
}

std::vector<graph::Region> View::rootsOf(const graph::Subject& kernel, const void* object) const {
  std::vector<graph::Region> roots = graph::rootsOf(module_->plans(kernel.program), kernel.type, object);
  for (graph::Region& root : roots) root = plans_->adopt(root);
  return roots;
}

void Omissions::add(const graph::Plans& plans, const graph::Region& region) {
  addOmitted(plans, *region.plan, region.address, region.count, *this);
}

bool ownsMemory(const format::Catalog& catalog, format::TypeId id) {
  const format::Type& type = catalog.types[id];
  if (type.hasTrivialDestructor) return false;
  if (type.kind == format::Kind::Array) return ownsMemory(catalog, type.element);
  return !type.libraryName.empty() ||
         std::ranges::any_of(type.fields, [&](const format::Field& field) { return ownsMemory(catalog, field.type); });
}

}  // namespace rhizome::mirror
