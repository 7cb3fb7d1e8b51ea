// Rules for smart pointers, and for the control blocks of the shared ones.
#include "runtime/types/allocation.hpp"
#include "runtime/types/control_block.hpp"
#include "runtime/types/numbers.hpp"
#include "runtime/types/rules/rules.hpp"

namespace rhizome::runtime {
namespace {

bool hasOwners(const Memory& memory, Address controlBlock) {
  return loadCounts(memory.at(controlBlock, controlHeaderBytes)).strong > 0;
}

/// A pointer and its deleter. What the user's own deleter would do is unknown, so its object is only borrowed.
class OwningPointer {
 public:
  OwningPointer(PlanBuilder& builder, const Member& pointer, const format::Type* deleter)
      : target_(targetOf(builder, pointer.type())), pointer_(builder.addPointer(pointer)) {
    const bool isDefault = !deleter || deleter->libraryName == "std::default_delete";
    isArray_ = deleter && (deleter->libraryName == "std::__sp_array_delete" ||
                           (isDefault && builder.types()[deleter->arguments.at(0).type].name.ends_with("[]")));
    if (!isDefault && !isArray_) return;
    target_ = {.plan = target_.plan, .ownership = Ownership::Owned};
    if (!isArray_) return;
    target_.form = format::BlockHeader::Form::Array;
    cookie_ = &builder.plans().byte();
    block_ = &builder.synthesize(1, target_.plan->alignment);
  }

  void trace(const Memory& memory, Address at, Tracer& tracer) const {
    const Address object = memory.read(at + pointer_);
    if (object == 0) return;
    if (isArray_) return traceArray(memory, placedAt(object, target_), tracer);
    tracer.reach(placedAt(object, target_));
  }

  [[nodiscard]] RowForm rowForm() const {
    return target_.ownership == Ownership::Owned && !isArray_ ? RowForm{target_.plan, 1, true} : RowForm{};
  }

  [[nodiscard]] bool isArray() const { return isArray_; }

 private:
  void traceArray(const Memory& memory, Region elements, Tracer& tracer) const {
    const std::optional<std::uint64_t> length = memory.arrayLength(elements.address, *elements.plan);
    if (!length) throw CopyError("the size of its array was not noted when it was allocated; use std::vector");
    elements.count = *length;
    elements.mayBeUninitialized = true;  // `new T[n]` may leave pointers uninitialized.
    if (const std::uint64_t cookie = cookieBytes(*elements.plan); cookie != 0) {
      const Address start = elements.address - cookie;
      Region block = asBookkeeping({.address = start, .plan = block_, .count = elements.end() - start});
      block.ownership = Ownership::Owned;
      block.form = elements.form;
      tracer.reach(block);
      tracer.reach(asBookkeeping(inlineAt(start, cookie_, cookie)));
      elements.ownership = Ownership::Inline;
    }
    tracer.reach(elements);
  }

  Region target_;
  std::uint64_t pointer_;
  bool isArray_ = false;
  // For an array that starts with a cookie: the count of its elements that `new[]` stores.
  const Plan* cookie_ = nullptr;
  const Plan* block_ = nullptr;
};

void addControlHeader(PlanBuilder& builder) {
  builder.addWord(0, Word::Kind::Vtable);
  if (builder.addSelector(builder.self()["_M_use_count"]) != countsOffset)
    throw CopyError("its control block is not the libstdc++ one that Rhizome knows");
  builder.addSelector(builder.self()["_M_weak_count"]);
}

}  // namespace

void describeUniquePointer(PlanBuilder& builder) {
  const Member self = builder.self();
  const OwningPointer owner(builder, self.tupleElement(0).asRawPointer(), &self.argumentType(1));
  builder.addFunctor(1);
  builder.setRule({.shape = owner.isArray() ? Shape::Sequence : Shape::Pointer, .rowForm = owner.rowForm()},
                  [owner](const Memory& memory, Address at, Tracer& tracer) { owner.trace(memory, at, tracer); });
}

/// The control block owns the object. The pointer beside it may lead anywhere, so it counts as a raw one.
void describeSharedPointer(PlanBuilder& builder) {
  const Member self = builder.self();
  const Region control{.plan = &builder.planOf(self["_M_pi"].type().element),
                       .ownership = Ownership::Shared,
                       .isBookkeeping = true,
                       .isWeak = builder.type().libraryName == "std::weak_ptr"};
  Region target = targetOf(builder, self["_M_ptr"].type());
  const Offset controlAt = builder.addControlBlockPointer(self["_M_pi"]);
  const Offset pointerAt = builder.addPointer(self["_M_ptr"]);
  // The library indexes the pointer of a `shared_ptr<T[]>`. Any other is indexed only if it escapes through `get()`.
  const format::Program* const program = builder.plans().program();
  if (target.isIndexed && !self.argumentType(0).name.ends_with(']'))
    target.isIndexed = program ? program->pointers.mayLeaveView(target.plan->typeId) : isNumber(*target.plan);

  const auto hasExpired = [isWeak = control.isWeak, controlAt](const Memory& memory, Address at) {
    if (!isWeak) return false;
    const Address block = memory.read(at + controlAt);
    return block == 0 || !hasOwners(memory, block);
  };
  const auto trace = [=](const Memory& memory, Address at, Tracer& tracer) {
    if (const Address block = memory.read(at + controlAt)) tracer.reach(placedAt(block, control));
    const Address object = memory.read(at + pointerAt);
    if (object != 0 && !hasExpired(memory, at)) tracer.reach(placedAt(object, target));
  };
  builder.setRule({.shape = Shape::Pointer}, trace);
}

/// From `make_shared`, which puts the object inside the control block.
void describeInplaceControlBlock(PlanBuilder& builder) {
  builder.useAllocator(1);
  addControlHeader(builder);
  const Plan* const object = &builder.planOf(builder.self().argument(0).type);
  const Offset objectAt = builder.self()["_M_storage"].offset();
  builder.setRule({.shape = Shape::Reference}, [=](const Memory& memory, Address at, Tracer& tracer) {
    if (hasOwners(memory, at)) tracer.reach(inlineAt(at + objectAt, object));
  });
}

/// From `make_shared<T[]>`, which puts the control block after the elements. The two travel as blocks of their own.
void describeArrayControlBlock(PlanBuilder& builder) {
  const Member self = builder.self();
  if (!self.hasStandardAllocator(0))
    throw CopyError("allocate_shared<T[]> made it with an allocator other than std::allocator; use a std::vector");
  addControlHeader(builder);
  const Plan* const element = &builder.planOf(self["_M_alloc_ptr"].type().element);
  const Offset firstAt = builder.addPointer(self["_M_alloc_ptr"]);
  const Offset countAt = builder.addSelector(self["_M_n"]);
  builder.addSelector(self["_M_overwrite"]);
  builder.setRule({.shape = Shape::Sequence}, [=](const Memory& memory, Address at, Tracer& tracer) {
    const std::uint64_t count = memory.read(at + countAt);
    if (count == 0) return;
    const std::uint64_t alive = hasOwners(memory, at) ? count : 0;
    Region elements = storageAt(memory.read(at + firstAt), element, alive, (count - alive) * element->size);
    elements.isSharedArray = true;
    tracer.reach(elements);
  });
}

/// From `shared_ptr(new T)`, with or without a deleter: the control block points to the object.
void describePointingControlBlock(PlanBuilder& builder) {
  const Member self = builder.self();
  const bool hasDeleter = builder.type().libraryName == "std::_Sp_counted_deleter";
  addControlHeader(builder);
  if (hasDeleter) {
    builder.useAllocator(2);
    builder.addFunctor(1);
  }
  const OwningPointer owner(builder, self["_M_ptr"].asRawPointer(), hasDeleter ? &self.argumentType(1) : nullptr);
  const auto trace = [owner](const Memory& memory, Address at, Tracer& tracer) {
    if (hasOwners(memory, at)) owner.trace(memory, at, tracer);
  };
  builder.setRule({.shape = Shape::Reference}, trace);
}

}  // namespace rhizome::runtime
