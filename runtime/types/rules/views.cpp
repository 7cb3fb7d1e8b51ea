// Rules for what points without owning: raw pointers, references and spans.
#include "runtime/types/rules/rules.hpp"

namespace rhizome::runtime {
namespace {

/// Memory behind a `const` pointer may be read-only, so it is not copied back, unless the kernel casts `const` away.
Region withConstness(Region region, const format::Type& pointer, const Plans& plans) {
  const bool mayBeWritten = plans.program() && plans.program()->pointers.writesConst;
  region.isConst = pointer.elementIsConst && !mayBeWritten;
  region.isDiffed = pointer.elementIsConst && mayBeWritten;
  return region;
}

/// Without a `length` member, the view has `fixedCount` elements.
void describeView(PlanBuilder& builder, const Member& data, const std::optional<Member>& length,
                  std::uint64_t fixedCount = 0) {
  const format::TypeId element = builder.self().argument(0).type;
  const format::Program* const program = builder.plans().program();
  Region prototype =
      withConstness({.plan = &builder.planOf(element), .count = fixedCount}, data.type(), builder.plans());
  prototype.ownership = builder.plans().isOwnedOnly() ? Ownership::UnusedView : Ownership::View;
  prototype.isIndexed = program && program->pointers.mayLeaveView(element);
  const bool isExposed = program && program->pointers.exposes(element);
  const Offset dataAt = builder.addPointer(data);
  const std::optional<Offset> lengthAt = length ? std::optional(builder.addSelector(*length)) : std::nullopt;

  const auto trace = [=](const Memory& memory, Address at, Tracer& tracer) {
    Region elements = placedAt(memory.read(at + dataAt), prototype);
    if (lengthAt) elements.count = memory.read(at + *lengthAt);
    // An empty view may still be used for its position, or for the one element that `data()` points to.
    if (elements.count == 0 && !elements.isIndexed && isExposed && elements.address != 0) {
      elements.count = 1;
      elements.ownership = Ownership::Pointee;
      elements.mayBeUninitialized = true;
    }
    if (elements.count == 0 && !elements.isIndexed) return;
    if (elements.address == 0 && (!lengthAt || elements.count == 0)) return;
    if (elements.address == 0 && elements.ownership == Ownership::View)
      throw InvalidObject("it has elements but its data is null");
    tracer.reach(elements);
  };
  builder.setRule({.shape = Shape::Sequence}, trace);
}

}  // namespace

Region targetOf(PlanBuilder& builder, const format::Type& pointer) {
  const Plans& plans = builder.plans();
  // `void` has no size, so a `void*` can only be a position inside something else.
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

void describePointer(PlanBuilder& builder, PointerReach reach) {
  if (describeStreamPointer(builder)) return;
  Region target = targetOf(builder, builder.type());
  target.isIndexed = target.isIndexed && reach == PointerReach::Allocation;
  if (reach == PointerReach::Interior) target.ownership = Ownership::Interior;
  builder.addPointer(builder.self());
  if (builder.plans().isOwnedOnly()) return;
  const Shape shape = builder.type().kind == format::Kind::Reference ? Shape::Reference : Shape::Pointer;
  builder.setRule({.shape = shape}, [target](const Memory& memory, Address at, Tracer& tracer) {
    if (const Address object = memory.read(at)) tracer.reach(placedAt(object, target));
  });
}

void describeSpan(PlanBuilder& builder) {
  const Member self = builder.self();
  const std::uint64_t extent = self.argument(1).value;
  const auto length = extent == std::dynamic_extent ? std::optional(self["_M_extent_value"]) : std::nullopt;
  describeView(builder, self["_M_ptr"], length, extent);
}

void describeStringView(PlanBuilder& builder) {
  describeView(builder, builder.self()["_M_str"], builder.self()["_M_len"]);
}

void describeInitializerList(PlanBuilder& builder) {
  describeView(builder, builder.self()["_M_array"], builder.self()["_M_len"]);
}

}  // namespace rhizome::runtime
