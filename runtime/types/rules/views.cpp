// Rules for what points without owning: raw pointers, references and spans.
#include "runtime/types/rules/rules.hpp"

namespace rhizome::runtime {
namespace {

/// `const` spares the way back only while no kernel writes through it. Such memory may really be read-only.
Region withConstness(Region region, const format::Type& pointer, const Plans& plans) {
  const bool mayBeWritten = plans.program() && plans.program()->pointers.writesConst;
  region.isConst = pointer.elementIsConst && !mayBeWritten;
  region.isDiffed = pointer.elementIsConst && mayBeWritten;
  return region;
}

Region elementsOfView(PlanBuilder& builder, const Member& data, std::uint64_t count) {
  const format::TypeId element = builder.self().argument(0).type;
  const format::Program* const program = builder.plans().program();
  return withConstness({.plan = &builder.planOf(element),
                        .count = count,
                        .ownership = builder.plans().isOwnedOnly() ? Ownership::UnusedView : Ownership::View,
                        .isIndexed = program && program->pointers.mayLeaveView(element)},
                       data.type(), builder.plans());
}

class RawPointerRule final : public Rule {
 public:
  RawPointerRule(Shape shape, const Region& target) : Rule(shape), target_(target) {}

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    Region target = target_;
    target.address = memory.read(at);
    if (target.address != 0) tracer.reach(target);
  }

 private:
  Region target_;
};

class ViewRule final : public Rule {
 public:
  /// Without a `length`, the view has `fixedCount` elements.
  ViewRule(PlanBuilder& builder, const Member& data, const std::optional<Member>& length, std::uint64_t fixedCount = 0)
      : Rule(Shape::Sequence), elements_(elementsOfView(builder, data, fixedCount)), data_(builder.addPointer(data)) {
    if (length) length_ = builder.addSelector(*length);
    const format::Program* const program = builder.plans().program();
    isExposed_ = program && program->pointers.exposes(elements_.plan->typeId);
  }

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    Region elements = elementsAt(memory, at);
    // An empty view may still be used for its position, or for the one element that `data()` points to.
    if (elements.count == 0 && !elements.isIndexed && isExposed_ && elements.address != 0) {
      elements.count = 1;
      elements.ownership = Ownership::Pointee;
      elements.mayBeUninitialized = true;
    }
    if ((elements.count == 0 && !elements.isIndexed) || (elements.address == 0 && (!length_ || elements.count == 0)))
      return;
    if (elements.address == 0 && elements.ownership == Ownership::View)
      throw InvalidObject("it has elements but its data is null");
    tracer.reach(elements);
  }

  void normalize(Address at, ImageEditor& image) const override {
    if (elementsAt(Memory(), at).count == 0) image.set(at + data_, 0);
  }

 private:
  [[nodiscard]] Region elementsAt(const Memory& memory, Address at) const {
    Region elements = elements_;
    elements.address = memory.read(at + data_);
    if (length_) elements.count = memory.read(at + *length_);
    return elements;
  }

  Region elements_;
  std::uint64_t data_;
  std::optional<std::uint64_t> length_;
  bool isExposed_ = false;
};

}  // namespace

Region targetOf(PlanBuilder& builder, const format::Type& pointer) {
  const Plans& plans = builder.plans();
  // `void` has no size, so anything encloses it.
  if (pointer.element == format::none)
    return withConstness({.plan = &builder.synthesize(0, 1), .ownership = Ownership::Interior}, pointer, plans);
  Region target =
      withConstness({.plan = &builder.planOf(pointer.element), .ownership = Ownership::Pointee}, pointer, plans);
  if (const format::Program* program = plans.program(); !program)
    target.isIndexed = plans.isWhole() && pointer.kind == format::Kind::Pointer;
  else if (program->pointers.castsDown(pointer.element))
    target.ownership = Ownership::Interior;
  else
    target.isIndexed = program->pointers.indexes(pointer.element);
  return target;
}

void describeRawPointer(PlanBuilder& builder) { describePointer(builder, PointerReach::Allocation); }

void describePointer(PlanBuilder& builder, PointerReach reach) {
  Region target = targetOf(builder, builder.type());
  target.isIndexed = target.isIndexed && reach == PointerReach::Allocation;
  if (reach == PointerReach::Interior) target.ownership = Ownership::Interior;
  builder.addPointer(builder.self());
  if (builder.plans().isOwnedOnly()) return;
  const bool isReference = builder.type().kind == format::Kind::Reference;
  builder.setRule(
      std::make_unique<RawPointerRule>(isReference ? Rule::Shape::Reference : Rule::Shape::Pointer, target));
}

void describeSpan(PlanBuilder& builder) {
  const Member self = builder.self();
  const std::uint64_t extent = self.argument(1).value;
  const auto length = extent == std::dynamic_extent ? std::optional(self["_M_extent_value"]) : std::nullopt;
  builder.setRule(std::make_unique<ViewRule>(builder, self["_M_ptr"], length, extent));
}

void describeStringView(PlanBuilder& builder) {
  builder.setRule(std::make_unique<ViewRule>(builder, builder.self()["_M_str"], builder.self()["_M_len"]));
}

void describeInitializerList(PlanBuilder& builder) {
  builder.setRule(std::make_unique<ViewRule>(builder, builder.self()["_M_array"], builder.self()["_M_len"]));
}

}  // namespace rhizome::runtime
