#include "runtime/types/plans.hpp"

#include "runtime/types/plan_builder.hpp"

namespace rhizome::runtime {

Plans::Plans(const Module& module, const Plans* ownedOnly, const format::Program* program)
    : module_(module), ownedOnly_(ownedOnly), program_(program), isStarted_(module.catalog().types.size()) {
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
}

Region Plans::adopt(Region region) const {
  const format::TypeId type = region.plan->typeId;
  if (type == format::none) region.count = region.size();
  region.plan = type == format::none ? byte_ : &of(type);
  return region;
}

Plan& Plans::add(const format::Type& type, format::TypeId id) {
  Plan& plan = plans_.emplace_back();
  plan.id = plans_.size() + (ownedOnly_ ? ownedOnly_->plans_.size() : 0);
  plan.typeId = id;
  plan.type = &type;
  plan.size = type.size;
  plan.alignment = type.alignment;
  return plan;
}

}  // namespace rhizome::runtime
