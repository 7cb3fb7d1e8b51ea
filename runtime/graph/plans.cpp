#include "runtime/graph/plans.hpp"

#include "runtime/graph/plan_builder.hpp"

namespace rhizome::graph {
namespace {

const format::Type& byteType() {
  static const format::Type type = [] {
    format::Type byte;
    byte.name = "std::byte";
    byte.kind = format::Kind::Unsigned;
    byte.size = 1;
    return byte;
  }();
  return type;
}

}  // namespace

Plans::Plans(const Module& module, const format::Program* program)
    : module_(module), program_(program), isStarted_(module.catalog().types.size()) {
  for (const format::Type& type : module.catalog().types) add(type);
  Plan& byte = add(byteType());
  byte.isDense = true;
  byte_ = &byte;
  for (format::TypeId type = 0; type < isStarted_.size(); ++type) PlanBuilder::compile(*this, type);
}

Plan& Plans::add(const format::Type& type) {
  Plan& plan = plans_.emplace_back();
  plan.id = plans_.size() - 1;
  plan.type = &type;
  plan.size = type.size;
  plan.alignment = type.alignment;
  return plan;
}

}  // namespace rhizome::graph
