// Rules for what points without owning: raw pointers, references and spans.
#include <algorithm>

#include "runtime/graph/rules/rules.hpp"

namespace rhizome::graph {
namespace {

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
      : Rule(Shape::Sequence),
        elements_{.plan = &builder.planOf(builder.self().argument(0).type),
                  .count = fixedCount,
                  .hold = builder.plans().isIdle() ? Hold::Mention : Hold::View,
                  .isConst = data.type().elementIsConst},
        data_(builder.addPointer(data)) {
    if (length) length_ = builder.addSelector(*length);
  }

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    Region elements = elementsAt(memory, at);
    if (elements.count == 0 || (elements.address == 0 && !length_)) return;
    if (elements.address == 0 && elements.hold == Hold::View) throw Obstacle("it has elements but its data is null");
    tracer.reach(elements);
  }

  void tidy(Address at, Draft& draft) const override {
    if (elementsAt(Memory(), at).count == 0) draft.set(at + data_, 0);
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
};

/// Whether the kernel may use a pointer to `pointee` to reach beyond that one object.
bool reachesFurther(const format::Program& program, const format::Type& pointer, const format::Type& pointee) {
  if (std::ranges::binary_search(program.downcastTypes, pointer.element)) return true;
  const bool isClass = pointee.kind == format::Kind::Record || pointee.kind == format::Kind::Union;
  return pointer.kind == format::Kind::Pointer &&
         std::ranges::binary_search(program.indexedSizes, isClass ? pointee.size : 1);
}

void describePointerTo(PlanBuilder& builder, const Region& target) {
  builder.addPointer(builder.self());
  if (builder.plans().isIdle()) return;
  const bool isReference = builder.type().kind == format::Kind::Reference;
  builder.setRule(
      std::make_unique<RawPointerRule>(isReference ? Rule::Shape::Reference : Rule::Shape::Pointer, target));
}

}  // namespace

Region targetOf(PlanBuilder& builder, const format::Type& pointer) {
  // `void` has no size, so anything encloses it.
  if (pointer.element == format::none)
    return {.plan = &builder.synthesize(0, 1), .hold = Hold::Interior, .isConst = pointer.elementIsConst};
  const Plan& pointee = builder.planOf(pointer.element);
  const format::Program* program = builder.plans().program();
  const bool isDowncast = program && std::ranges::binary_search(program->downcastTypes, pointer.element);
  return {.plan = &pointee, .hold = isDowncast ? Hold::Interior : Hold::Pointee, .isConst = pointer.elementIsConst};
}

void describeRawPointer(PlanBuilder& builder) {
  Region target = targetOf(builder, builder.type());
  const format::Program* program = builder.plans().program();
  if (program && reachesFurther(*program, builder.type(), *target.plan->type)) target.hold = Hold::Interior;
  describePointerTo(builder, target);
}

void describeInteriorPointer(PlanBuilder& builder) {
  Region target = targetOf(builder, builder.type());
  target.hold = Hold::Interior;
  describePointerTo(builder, target);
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

}  // namespace rhizome::graph
