#include "runtime/types/plan_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "runtime/types/allocators.hpp"
#include "runtime/types/rules/rules.hpp"

namespace rhizome::runtime {
namespace {

using format::Field;

bool isVirtualBase(const Field& field) { return field.role == Field::Role::VirtualBase; }

/// The name that a path gives to `field` of `owner`. Users do not write the names of a library's private members.
std::string_view visibleName(const format::Type& owner, const Field& field) {
  const bool isPrivate = !owner.libraryName.empty() && field.name.starts_with('_');
  // Of an algorithm's kernel, only what stands for the user's data has a name.
  const bool standsForData =
      field.name == "result" || (field.name == "elements" && owner.libraryName.ends_with("View"));
  const bool isOurs =
      owner.libraryName.starts_with("rhizome::detail::") ? !standsForData : owner.libraryName == "rhizome::Monitor";
  return isPrivate || isOurs ? std::string_view() : field.name;
}

/// For an offset at which an object starts: a pointer there may mean that object, so it is no longer just an end.
void dropArrayEnds(Plan& plan, std::uint64_t offset) {
  std::erase_if(plan.arrayEnds, [&](const ArrayEnd& end) { return end.offset == offset; });
}

void addArrayEnds(Plan& plan, const Subobject& part) {
  if (std::ranges::find(part.plan->words, 0U, &Word::offset) == part.plan->words.end())
    dropArrayEnds(plan, part.offset);
  if (part.objectCount() == 0) return;
  const std::uint64_t last = part.offset + (part.objectCount() - 1) * part.plan->size;
  for (const ArrayEnd& end : part.plan->arrayEnds) plan.arrayEnds.push_back({last + end.offset, end.element});
  if (part.kind == Subobject::Kind::Elements && part.plan->isFlat())
    plan.arrayEnds.push_back({part.offset + part.size(), part.plan});
}

}  // namespace

const Plan& PlanBuilder::compile(Plans& plans, format::TypeId type) {
  Plan& plan = plans.plans_[type];
  if (plans.isStarted_[type]) return plan;
  plans.isStarted_[type] = true;
  PlanBuilder builder(plans, plan);
  try {
    builder.build();
  } catch (const CopyError& error) {
    builder.refuse(error.what());
  }
  return plan;
}

const Plan& PlanBuilder::synthesize(std::uint64_t size, std::uint32_t alignment,
                                    std::function<void(PlanBuilder&)> fill) {
  Plan& plan = plans_.add(plans_.blockType_, format::none);
  plan.size = size;
  plan.alignment = alignment;
  if (fill)
    plans_.deferred_.emplace_back(
        [builder = PlanBuilder(plans_, plan), fill = std::move(fill)]() mutable { fill(builder); });
  return plan;
}

const Plan& PlanBuilder::synthesizePointer() {
  return synthesize(sizeof(Address), alignof(Address), [](PlanBuilder& plan) { plan.addWord(0, Word::Kind::Object); });
}

std::uint64_t PlanBuilder::addPointer(const Member& pointer, std::uint64_t anchor) {
  plan_.words.push_back({pointer.offset(), anchor, Word::Kind::Object});
  return pointer.offset();
}

std::uint64_t PlanBuilder::addControlBlockPointer(const Member& pointer) {
  plan_.words.push_back({.offset = pointer.offset(), .anchor = pointer.offset(), .anchorBias = 1});
  return pointer.offset();
}

std::uint64_t PlanBuilder::addSelector(const Member& number) {
  addSelector({number.offset(), number.type().size});
  return number.offset();
}

void PlanBuilder::addPart(const Subobject& part) {
  plan_.parts.push_back(part);
  addArrayEnds(plan_, part);
  if (part.bitWidth == 0 && part.plan->isDense) denseBytes_ += part.size();
  plan_.isDense = denseBytes_ == plan_.size;
  plan_.isOpaque = plan_.isOpaque || part.plan->isOpaque;
  if (part.kind == Subobject::Kind::Elements || part.plan->isFlat()) return;

  for (const Word& word : part.plan->words) {
    const bool isOwnVtable =
        word.kind == Word::Kind::Vtable && part.offset + word.offset == 0 && type().hasVtablePointer;
    if (!isOwnVtable)
      plan_.words.push_back({part.offset + word.offset, part.offset + word.anchor, word.kind, word.anchorBias});
  }
  for (const auto& [offset, list] : part.plan->arrayListers) plan_.arrayListers.push_back({part.offset + offset, list});
  for (const Slot& slot : part.plan->slots) plan_.slots.push_back({part.offset + slot.offset, slot.rule});
  for (const Selector& selector : part.plan->selectors) addSelector({part.offset + selector.offset, selector.size});
}

void PlanBuilder::addFunctor(std::size_t argument) {
  const format::TypeId id = self().argument(argument).type;
  const auto functor = self().find([&](const Field& field, const format::Type&) { return field.type == id; });
  if (functor && (functor->type().kind != format::Kind::Record || !functor->type().fields.empty()))
    addPart({.offset = functor->offset(), .plan = &innerPlanOf(id)});
}

void PlanBuilder::useAllocator(std::size_t argument) {
  if (self().hasStandardAllocator(argument)) return;
  allocator_ = stateOfAllocator(self(), self().argumentType(argument));
  plan_.allocator = Allocator{allocator_ ? resourcePointerIn(*allocator_) : std::nullopt};
}

void PlanBuilder::addAllocator() {
  addPart({.offset = allocator_->offset(), .plan = &innerPlanOf(allocator_->typeId()), .isBookkeeping = true});
  for (const format::Field& field : allocator_->type().fields)
    if (const format::TypeId arena = types()[field.type].element; arena != format::none)
      plans_.deferred_.emplace_back([&plan = plans_.plans_[arena]] { markBuffers(plan); });
}

void PlanBuilder::addSlot(std::unique_ptr<Rule> rule) {
  rule->plan_ = &plan_;
  plan_.slots.push_back({0, keep(std::move(rule))});
}

void PlanBuilder::setRule(std::unique_ptr<Rule> rule, bool needsSlot) {
  if (plan_.allocator) rule = withAllocator(std::move(rule), *plan_.allocator, plans_);
  rule->plan_ = &plan_;
  plan_.rule = keep(std::move(rule));
  if (needsSlot) plan_.slots.push_back({0, plan_.rule});
  if (allocator_) addAllocator();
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
    case format::Kind::Reference:
      if (const Describe describe = ruleForPointer(types(), type())) return describe(*this);
      return describePointer(*this, PointerReach::Allocation);
    case format::Kind::FunctionPointer: return addWord(0, Word::Kind::Function);
    case format::Kind::MemberFunctionPointer:
      addSelector({sizeof(Address), sizeof(Address)});  // What the call adds to `this`.
      return addWord(0, Word::Kind::MemberFunction);
    case format::Kind::Record:
      if (const Describe describe = ruleFor(type().libraryName)) return describe(*this);
      return buildRecord(true);
    case format::Kind::Unsupported:
      throw CopyError(fmt::format("its type '{}' {}", type().name,
                                  type().size == 0 ? "is incomplete" : "has no counterpart on a device"));
  }
}

void PlanBuilder::buildRecord(bool isComplete) {
  if (type().hasVtablePointer) addWord(0, Word::Kind::Vtable);
  if (void* const list = plans_.module().address(type().arrays); list && !plans_.isOwnedOnly())
    plan_.arrayListers.push_back({0, reinterpret_cast<format::ListArrays*>(list)});
  const bool isTupleElement = type().libraryName == "std::_Head_base";
  for (std::uint32_t index = 0; index < type().fields.size(); ++index) {
    const Field& field = type().fields[index];
    if (isVirtualBase(field) && !isComplete) continue;
    if (skips(field)) {
      addTransient(field);
      continue;
    }
    const Plan* plan = fieldPlan(index);
    if (!plan) {
      setOpaque();
      dropArrayEnds(plan_, field.offset);
      continue;
    }
    addPart({.kind = isTupleElement ? Subobject::Kind::TupleElement : Subobject::Kind::Member,
             .name = visibleName(type(), field),
             .offset = field.offset,
             .plan = plan,
             .count = isTupleElement ? self().argument(0).value : 1,
             .bitOffset = field.bitOffset,
             .bitWidth = field.bitWidth,
             .isTransient = field.isTransient});
  }
}

bool PlanBuilder::skips(const Field& field) const {
  if (!field.isTransient || !plans_.skipsTransients()) return false;
  // Freeing a graph must see these, or it would miss the cycles that they close.
  return !plans_.isOwnedOnly() || types()[field.type].libraryName != "std::shared_ptr";
}

void PlanBuilder::addTransient(const Field& field) {
  dropArrayEnds(plan_, field.offset);
  if (field.bitWidth != 0) return;  // Zeros are its value.
  const Rule::Traits traits{.shape = Shape::Reference, .transientType = field.type};
  plan_.slots.push_back({field.offset, keep(makeRule(traits, [](const Memory&, Address, Tracer&) {}))});
}

const Plan* PlanBuilder::fieldPlan(std::uint32_t index) {
  const Field& field = type().fields[index];
  const Plan& plan = field.role == Field::Role::Member ? innerPlanOf(field.type) : basePlan(field.type);
  const bool isPointer = plan.type->kind == format::Kind::Pointer;
  if (isPointer && isArrayIterator(type().libraryName)) return &pointerPlan(field.type, PointerReach::Interior);
  if (isPointer && isNodeIterator(type().libraryName)) {
    PlanBuilder builder(plans_, plans_.add(types()[field.type], field.type));
    describeNodePosition(builder, nodeTypeOf(type(), *plan.type));
    return &builder.plan_;
  }
  if ((isPointer || plan.isRefused) && !isTransparent(type().libraryName))
    throw CopyError(fmt::format("Rhizome cannot see what a '{}' holds", type().name));
  if (isPointer && plans_.isWhole() && type().libraryName == "std::reference_wrapper")
    return &pointerPlan(field.type, PointerReach::Object);

  const format::Program* program = plans_.program();
  if (!program || field.role != Field::Role::Member || plan.isPlain()) return &plan;
  const format::FieldId id{plan_.typeId, index};
  // A mirror tells by a container's first byte whether it has been sent, so no member there may be left out.
  if (!type().libraryName.empty() || std::ranges::binary_search(program->usedFields, id) ||
      (field.offset == 0 && plan.type->hasTrivialDestructor && mayStartContainer(types(), type()))) {
    const bool isNeverIndexed = (isPointer || plan.type->kind == format::Kind::Reference) &&
                                program->pointers.indexes(plan.type->element) && !program->pointers.indexes(id) &&
                                !ruleForPointer(types(), *plan.type);
    return isNeverIndexed ? &pointerPlan(field.type, PointerReach::Object) : &plan;
  }
  // The kernel may fill a trivial member from a constant without naming it, so its pointers are still translated.
  return plan.type->hasTrivialDestructor ? &plans_.ownedOnly().of(field.type) : nullptr;
}

/// Nothing says which member is active, so a union is copied as bytes. If one member fills it, paths use its name.
void PlanBuilder::buildUnion() {
  Subobject whole{.kind = Subobject::Kind::Elements, .plan = &plans_.byte(), .count = plan_.size};
  for (const Field& field : type().fields | std::views::reverse) {
    const Plan& plan = innerPlanOf(field.type);
    if (!plan.isPlain())
      throw CopyError(
          fmt::format("'{}' is a union, and nothing says whether its member '{}', which is not plain data, is active",
                      type().name, field.name));
    if (plan.size == plan_.size && plan.isDense && field.bitWidth == 0)
      whole = {.name = visibleName(type(), field), .plan = &plan};
  }
  addPart(whole);
}

void PlanBuilder::buildArray() {
  const Plan& element = innerPlanOf(type().element);
  addPart({.kind = Subobject::Kind::Elements, .plan = &element, .count = type().count});
  if (element.isFlat()) return;
  // One slot for all the elements keeps the plan of a long array as short as that of its element.
  Region elements = inlineAt(0, &element, type().count);
  elements.isMemberArray = true;
  const auto trace = [elements](const Memory&, Address at, Tracer& tracer) { tracer.reach(placedAt(at, elements)); };
  plan_.slots.push_back({0, keep(makeRule({.shape = Shape::Sequence}, trace))});
}

/// As a base, a class leaves its virtual bases to the complete object.
const Plan& PlanBuilder::basePlan(format::TypeId base) {
  const Plan& complete = innerPlanOf(base);
  if (complete.rule || complete.isRefused || std::ranges::none_of(types()[base].fields, isVirtualBase)) return complete;
  PlanBuilder builder(plans_, plans_.add(types()[base], base));
  builder.buildRecord(false);
  return builder.plan_;
}

const Plan& PlanBuilder::pointerPlan(format::TypeId pointer, PointerReach reach) {
  PlanBuilder builder(plans_, plans_.add(types()[pointer], pointer));
  describePointer(builder, reach);
  return builder.plan_;
}

const Rule* PlanBuilder::keep(std::unique_ptr<Rule> rule) {
  rule->id_ = plans_.rules_.size() + (plans_.isOwnedOnly() ? 0 : plans_.ownedOnly().rules_.size());
  plans_.hasKeyOrders_ = plans_.hasKeyOrders_ || rule->keyOrder();
  return plans_.rules_.emplace_back(std::move(rule)).get();
}

void PlanBuilder::refuse(const std::string& reason) {
  plan_.words.clear();
  plan_.slots.clear();
  plan_.selectors.clear();
  plan_.arrayEnds.clear();
  plan_.arrayListers.clear();
  plan_.parts.clear();
  plan_.allocator.reset();
  allocator_.reset();
  plan_.isDense = false;
  plan_.isRefused = plan_.isOpaque = true;
  if (!plans_.isOwnedOnly())
    setRule({.shape = Shape::Reference}, [reason](const Memory&, Address, Tracer&) { throw CopyError(reason); });
}

}  // namespace rhizome::runtime
