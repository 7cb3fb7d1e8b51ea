// Rules for smart pointers, and for the control blocks of the shared ones.
#include "runtime/types/allocation.hpp"
#include "runtime/types/control_block.hpp"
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
    Region target = target_;
    target.address = memory.read(at + pointer_);
    if (target.address == 0) return;
    if (isArray_) return traceArray(memory, target, tracer);
    tracer.reach(target);
  }

  [[nodiscard]] RowForm rowForm() const {
    return target_.ownership == Ownership::Owned && !isArray_ ? RowForm{target_.plan, 1, true} : RowForm{};
  }

  [[nodiscard]] bool isArray() const { return isArray_; }
  [[nodiscard]] std::uint64_t offset() const { return pointer_; }

 private:
  void traceArray(const Memory& memory, Region elements, Tracer& tracer) const {
    const std::optional<std::uint64_t> length = memory.arrayLength(elements.address, *elements.plan);
    if (!length) throw CopyError("the size of its array was not noted when it was allocated; use std::vector");
    elements.count = *length;
    elements.mayBeUninitialized = true;  // `new T[n]` may leave pointers uninitialized.
    if (const std::uint64_t cookie = cookieBytes(*elements.plan); cookie != 0) {
      const Address start = elements.address - cookie;
      tracer.reach({.address = start,
                    .plan = block_,
                    .count = elements.end() - start,
                    .ownership = Ownership::Owned,
                    .form = elements.form,
                    .isBookkeeping = true});
      tracer.reach(
          {.address = start, .plan = cookie_, .count = cookie, .ownership = Ownership::Inline, .isBookkeeping = true});
      elements.ownership = Ownership::Inline;
    }
    tracer.reach(elements);
  }

  Region target_;
  std::uint64_t pointer_;
  bool isArray_ = false;
  // For an array that starts with a count of its elements.
  const Plan* cookie_ = nullptr;
  const Plan* block_ = nullptr;
};

class UniquePointerRule final : public Rule {
 public:
  explicit UniquePointerRule(const OwningPointer& owner)
      : Rule(owner.isArray() ? Shape::Sequence : Shape::Pointer), owner_(owner) {}
  void trace(const Memory& memory, Address at, Tracer& tracer) const override { owner_.trace(memory, at, tracer); }
  [[nodiscard]] RowForm rowForm() const override { return owner_.rowForm(); }

 private:
  OwningPointer owner_;
};

/// The control block owns the object. The pointer beside it may lead anywhere, so it counts as a raw one.
class SharedPointerRule final : public Rule {
 public:
  explicit SharedPointerRule(PlanBuilder& builder)
      : Rule(Shape::Pointer),
        control_{.plan = &builder.planOf(builder.self()["_M_pi"].type().element),
                 .ownership = Ownership::Shared,
                 .isBookkeeping = true,
                 .isWeak = builder.type().libraryName == "std::weak_ptr"},
        target_(targetOf(builder, builder.self()["_M_ptr"].type())),
        controlPointer_(builder.addControlBlockPointer(builder.self()["_M_pi"])),
        pointer_(builder.addPointer(builder.self()["_M_ptr"])) {
    const format::TypeId element = target_.plan->typeId;
    const format::Program* const program = builder.plans().program();
    // An array's own pointer is indexed by the library. Of any other, only `get()` can be.
    if (!builder.self().argumentType(0).name.ends_with(']'))
      target_.isIndexed = target_.isIndexed && (program ? program->pointers.mayLeaveView(element)
                                                        : target_.plan->type->kind <= format::Kind::Float);
  }

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    Region control = control_;
    control.address = memory.read(at + controlPointer_);
    if (control.address != 0) tracer.reach(control);
    Region target = target_;
    target.address = memory.read(at + pointer_);
    if (target.address != 0 && !hasExpired(memory, at)) tracer.reach(target);
  }

  void normalize(Address at, ImageEditor& image) const override {
    if (hasExpired(Memory(), at)) image.set(at + pointer_, 0);
  }

 private:
  [[nodiscard]] bool hasExpired(const Memory& memory, Address at) const {
    if (!control_.isWeak) return false;
    const Address control = memory.read(at + controlPointer_);
    return control == 0 || !hasOwners(memory, control);
  }

  Region control_;
  Region target_;
  std::uint64_t controlPointer_;
  std::uint64_t pointer_;
};

/// From `make_shared`.
class InplaceControlRule final : public Rule {
 public:
  explicit InplaceControlRule(PlanBuilder& builder)
      : Rule(Shape::Reference),
        object_(builder.planOf(builder.self().argument(0).type)),
        storage_(builder.self()["_M_storage"].offset()) {}

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    if (hasOwners(memory, at))
      tracer.reach({.address = at + storage_, .plan = &object_, .ownership = Ownership::Inline});
  }

 private:
  const Plan& object_;
  std::uint64_t storage_;
};

/// From `make_shared<T[]>`, which puts the control block after the elements. The two travel as blocks of their own.
class ArrayControlRule final : public Rule {
 public:
  explicit ArrayControlRule(PlanBuilder& builder)
      : Rule(Shape::Sequence),
        element_(builder.planOf(builder.self()["_M_alloc_ptr"].type().element)),
        first_(builder.addPointer(builder.self()["_M_alloc_ptr"])),
        count_(builder.addSelector(builder.self()["_M_n"])) {
    builder.addSelector(builder.self()["_M_overwrite"]);
  }

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    const std::uint64_t count = memory.read(at + count_);
    if (count == 0) return;
    const bool isAlive = hasOwners(memory, at);
    tracer.reach({.address = memory.read(at + first_),
                  .plan = &element_,
                  .count = isAlive ? count : 0,
                  .spare = isAlive ? 0 : count * element_.size,
                  .ownership = Ownership::Storage,
                  .isSharedArray = true});
  }

 private:
  const Plan& element_;
  std::uint64_t first_;
  std::uint64_t count_;
};

class PointingControlRule final : public Rule {
 public:
  explicit PointingControlRule(const OwningPointer& owner) : Rule(Shape::Reference), owner_(owner) {}

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    if (hasOwners(memory, at)) owner_.trace(memory, at, tracer);
  }

  void normalize(Address at, ImageEditor& image) const override {
    if (!hasOwners(Memory(), at)) image.set(at + owner_.offset(), 0);
  }

 private:
  OwningPointer owner_;
};

void addControlHeader(PlanBuilder& builder) {
  builder.addWord(0, Word::Kind::Vtable);
  if (builder.addSelector(builder.self()["_M_use_count"]) != countsOffset)
    throw CopyError("its control block is not the libstdc++ one that Rhizome knows");
  builder.addSelector(builder.self()["_M_weak_count"]);
}

Member rawPointer(const Member& pointer) {
  if (pointer.type().kind != format::Kind::Pointer)
    throw CopyError("it holds a '" + pointer.type().name + "' in place of a raw pointer");
  return pointer;
}

}  // namespace

void describeUniquePointer(PlanBuilder& builder) {
  const Member self = builder.self();
  const OwningPointer owner(builder, rawPointer(self.tupleElement(0)), &self.argumentType(1));
  builder.addFunctor(1);
  builder.setRule(std::make_unique<UniquePointerRule>(owner));
}

void describeSharedPointer(PlanBuilder& builder) { builder.setRule(std::make_unique<SharedPointerRule>(builder)); }

void describeInplaceControlBlock(PlanBuilder& builder) {
  builder.self().requireStandardAllocator(1);
  addControlHeader(builder);
  builder.setRule(std::make_unique<InplaceControlRule>(builder));
}

void describeArrayControlBlock(PlanBuilder& builder) {
  builder.self().requireStandardAllocator(0);
  addControlHeader(builder);
  builder.setRule(std::make_unique<ArrayControlRule>(builder));
}

void describePointingControlBlock(PlanBuilder& builder) {
  const Member self = builder.self();
  const bool hasDeleter = builder.type().libraryName == "std::_Sp_counted_deleter";
  addControlHeader(builder);
  if (hasDeleter) {
    self.requireStandardAllocator(2);
    builder.addFunctor(1);
  }
  const OwningPointer owner(builder, rawPointer(self["_M_ptr"]), hasDeleter ? &self.argumentType(1) : nullptr);
  builder.setRule(std::make_unique<PointingControlRule>(owner));
}

}  // namespace rhizome::runtime
