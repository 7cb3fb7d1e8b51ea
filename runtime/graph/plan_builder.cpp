#include "runtime/graph/plan_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "runtime/graph/rules/rules.hpp"

namespace rhizome::graph {
namespace {

using format::Field;

class RefusalRule final : public Rule {
 public:
  explicit RefusalRule(std::string reason) : Rule(Shape::Reference), reason_(std::move(reason)) {}

  void trace(const Memory& /*memory*/, Address /*at*/, Tracer& /*tracer*/) const override { throw Obstacle(reason_); }

 private:
  std::string reason_;
};

/// Keeps the plan of a long array as short as that of its element.
class InlineArrayRule final : public Rule {
 public:
  InlineArrayRule(const Plan& element, std::uint64_t count) : Rule(Shape::Sequence), element_(element), count_(count) {}

  void trace(const Memory& /*memory*/, Address at, Tracer& tracer) const override {
    tracer.reach({.address = at, .plan = &element_, .count = count_, .hold = Hold::Inline, .isMemberArray = true});
  }

 private:
  const Plan& element_;
  std::uint64_t count_;
};

bool isVirtualBase(const Field& field) { return field.role == Field::Role::VirtualBase; }

std::optional<Member> findMemberIn(const std::vector<format::Type>& types, const format::Type& type,
                                   std::string_view name) {
  for (const Field& field : type.fields) {
    if (field.name == name) return Member{field.offset, field.type};
    const format::Type& inner = types[field.type];
    const bool isAnonymous = field.name.empty() && field.role == Field::Role::Member;
    if (inner.libraryName.empty() && !isAnonymous) continue;
    if (const auto found = findMemberIn(types, inner, name)) return Member{field.offset + found->offset, found->type};
  }
  return std::nullopt;
}

/// The name that a path gives to `field` of `owner`. Users do not write the names of a library's private members.
std::string_view visibleName(const format::Type& owner, const Field& field) {
  const bool isPrivate = !owner.libraryName.empty() && field.name.starts_with('_');
  return isPrivate || owner.libraryName == "rhizome::detail::Each" ? std::string_view() : field.name;
}

}  // namespace

const Plan& PlanBuilder::compile(Plans& plans, format::TypeId type) {
  Plan& plan = plans.plans_[type];
  if (plans.isStarted_[type]) return plan;
  plans.isStarted_[type] = true;
  PlanBuilder builder(plans, plan);
  try {
    builder.build();
  } catch (const Obstacle& obstacle) {
    builder.refuse(obstacle.what());
  }
  return plan;
}

const format::Type& PlanBuilder::type(format::TypeId id) const { return plans_.module().catalog().types[id]; }

std::optional<Member> PlanBuilder::findMember(std::string_view name) const {
  return findMemberIn(plans_.module().catalog().types, type(), name);
}

Member PlanBuilder::member(std::string_view name) const {
  if (const auto found = findMember(name)) return *found;
  throw Obstacle(
      fmt::format("'{}' has no member '{}', so it is not the libstdc++ class that Rhizome knows", type().name, name));
}

const format::TemplateArgument& PlanBuilder::argument(std::size_t index) const {
  if (index < type().arguments.size()) return type().arguments[index];
  throw Obstacle(fmt::format("'{}' is not the libstdc++ template that Rhizome knows", type().name));
}

void PlanBuilder::requireStandardAllocator(std::size_t index) const {
  const format::Type& allocator = type(argument(index).type);
  if (allocator.libraryName != "std::allocator")
    throw Obstacle(fmt::format("its allocator is '{}', and only std::allocator is supported", allocator.name));
}

void PlanBuilder::addPointer(std::uint64_t offset, std::uint64_t anchor) {
  plan_.words.push_back({offset, anchor, Word::Kind::Object});
}

void PlanBuilder::setRule(std::unique_ptr<Rule> rule) {
  plan_.rule = rule.get();
  addSlot(std::move(rule));
}

void PlanBuilder::build() {
  switch (type().kind) {
    case format::Kind::Bool:
    case format::Kind::Signed:
    case format::Kind::Unsigned:
    case format::Kind::Float: plan_.isDense = true; return;
    case format::Kind::Array: return buildArray();
    case format::Kind::Union: return buildUnion();
    case format::Kind::Pointer:
    case format::Kind::Reference: return describeRawPointer(*this);
    case format::Kind::FunctionPointer: return plan_.words.push_back({0, 0, Word::Kind::Function});
    case format::Kind::MemberFunctionPointer: return plan_.words.push_back({0, 0, Word::Kind::MemberFunction});
    case format::Kind::Record:
      if (const Describe describe = ruleFor(type().libraryName)) return describe(*this);
      return buildRecord(true);
    case format::Kind::Unsupported:
      throw Obstacle(fmt::format("its type '{}' {}", type().name,
                                 type().size == 0 ? "is incomplete" : "has no counterpart on a device"));
  }
}

void PlanBuilder::buildRecord(bool isComplete) {
  if (type().hasVtablePointer) plan_.words.push_back({0, 0, Word::Kind::Vtable});
  for (const Field& field : type().fields) {
    if (isVirtualBase(field) && !isComplete) continue;
    const Plan& plan = field.role == Field::Role::Member ? compile(plans_, field.type) : basePlan(field.type);
    const bool holdsPointer = type(field.type).kind == format::Kind::Pointer;
    if (holdsPointer && !pointsToOneObject(type().libraryName))
      throw Obstacle(fmt::format("Rhizome cannot see what a '{}' holds", type().name));
    addPart({.name = visibleName(type(), field),
             .offset = field.offset,
             .plan = &plan,
             .bitOffset = field.bitOffset,
             .bitWidth = field.bitWidth});
  }
}

/// Nothing says which member is active, so a union is bytes. If one member fills it, that names them better.
void PlanBuilder::buildUnion() {
  Part whole{.kind = Part::Kind::Elements, .name = {}, .plan = &bytePlan(), .count = plan_.size};
  for (const Field& field : type().fields | std::views::reverse) {
    const Plan& plan = compile(plans_, field.type);
    if (!plan.isFlat())
      throw Obstacle(
          fmt::format("'{}' is a union, and nothing says whether its member '{}', which is not plain data, is active",
                      type().name, field.name));
    if (plan.size == plan_.size && plan.isDense && field.bitWidth == 0)
      whole = {.name = visibleName(type(), field), .plan = &plan};
  }
  addPart(whole);
}

void PlanBuilder::buildArray() {
  const Plan& element = compile(plans_, type().element);
  addPart({.kind = Part::Kind::Elements, .name = {}, .plan = &element, .count = type().count});
  if (!element.isFlat()) addSlot(std::make_unique<InlineArrayRule>(element, type().count));
}

void PlanBuilder::addPart(const Part& part) {
  plan_.parts.push_back(part);
  if (part.bitWidth == 0 && part.plan->isDense) denseBytes_ += part.size();
  plan_.isDense = denseBytes_ == plan_.size;
  if (part.kind == Part::Kind::Elements) return;
  for (const Word& word : part.plan->words) {
    const bool isOwnVtable =
        word.kind == Word::Kind::Vtable && part.offset + word.offset == 0 && type().hasVtablePointer;
    if (!isOwnVtable) plan_.words.push_back({part.offset + word.offset, part.offset + word.anchor, word.kind});
  }
  for (const Slot& slot : part.plan->slots) plan_.slots.push_back({part.offset + slot.offset, slot.rule});
}

void PlanBuilder::addSlot(std::unique_ptr<Rule> rule) {
  rule->id_ = plans_.rules_.size();
  plan_.slots.push_back({0, rule.get()});
  plans_.rules_.push_back(std::move(rule));
}

void PlanBuilder::refuse(std::string reason) {
  plan_.words.clear();
  plan_.slots.clear();
  plan_.parts.clear();
  plan_.isDense = false;
  setRule(std::make_unique<RefusalRule>(std::move(reason)));
}

/// As a base, a class leaves its virtual bases to the complete object.
const Plan& PlanBuilder::basePlan(format::TypeId base) {
  const Plan& complete = compile(plans_, base);
  if (complete.rule || std::ranges::none_of(type(base).fields, isVirtualBase)) return complete;
  PlanBuilder builder(plans_, plans_.add(type(base)));
  builder.buildRecord(false);
  return builder.plan_;
}

}  // namespace rhizome::graph
