#include "runtime/types/plans.hpp"

#include "runtime/types/plan_builder.hpp"

namespace rhizome::runtime {
namespace {

void addValues(const Plan& plan, std::uint64_t offset, std::vector<AddressRange>& values) {
  if (plan.rule && plan.rule->shape() == Rule::Shape::Text)
    return values.push_back({offset + plan.words.front().offset + sizeof(Address), offset + plan.size});
  if (plan.isDense || (plan.isFlat() && plan.rule)) return values.push_back(AddressRange::of(offset, plan.size));
  for (const Subobject& part : plan.parts) {
    if (part.bitWidth != 0 || (part.kind == Subobject::Kind::Elements && part.plan->isPlain()))
      values.push_back(AddressRange::of(offset + part.offset, part.size()));
    else if (part.kind != Subobject::Kind::Elements || part.plan->isFlat())
      for (std::uint64_t index = 0; index < part.objectCount(); ++index)
        addValues(*part.plan, offset + part.offset + index * part.plan->size, values);
  }
}

void listValues(Plan& plan) {
  std::vector<AddressRange> all;
  addValues(plan, 0, all);
  std::ranges::sort(all);
  for (const AddressRange& value : all) appendRange(plan.values, value);
}

}  // namespace

Plans::Plans(const Module& module, const Plans* ownedOnly, const format::Program* program, bool skipsTransients)
    : module_(module),
      ownedOnly_(ownedOnly),
      program_(program),
      skipsTransients_(skipsTransients),
      isStarted_(module.catalog().types.size()) {
  byId_ = ownedOnly ? ownedOnly->byId_ : std::vector<const Plan*>{nullptr};
  byteType_.name = "std::byte";
  byteType_.kind = format::Kind::Unsigned;
  byteType_.size = 1;
  blockType_.name = "a container's block";
  blockType_.kind = format::Kind::Record;
  for (const format::Type& type : module.catalog().types) add(type, plans_.size());
  Plan& byte = add(byteType_, format::none);
  byte.isDense = true;
  byte_ = &byte;
  for (format::TypeId type = 0; type < isStarted_.size(); ++type) PlanBuilder::compile(*this, type);
  for (; !deferred_.empty(); deferred_.pop_front()) deferred_.front()();
  std::ranges::for_each(plans_, listValues);
}

Region Plans::adopt(Region region) const {
  const format::TypeId type = region.plan->typeId;
  if (type == format::none) region.count = region.size();
  region.plan = type == format::none ? byte_ : &of(type);
  return region;
}

Plan& Plans::add(const format::Type& type, format::TypeId id) {
  Plan& plan = plans_.emplace_back();
  plan.id = byId_.size();
  byId_.push_back(&plan);
  plan.typeId = id;
  plan.type = &type;
  plan.size = type.size;
  plan.alignment = type.alignment;
  return plan;
}

}  // namespace rhizome::runtime
