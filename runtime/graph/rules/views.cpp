// Rules for what points without owning: raw pointers, references and spans.
#include <span>

#include "runtime/graph/rules/rules.hpp"

namespace rhizome::graph {
namespace {

class RawPointerRule final : public Rule {
 public:
  RawPointerRule(Shape shape, const Plan& pointee, bool isConst) : Rule(shape), pointee_(pointee), isConst_(isConst) {}

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    if (const Address target = memory.read(at))
      tracer.reach({.address = target, .plan = &pointee_, .hold = Hold::Pointee, .isConst = isConst_});
  }

 private:
  const Plan& pointee_;
  bool isConst_;
};

class ViewRule final : public Rule {
 public:
  explicit ViewRule(PlanBuilder& builder)
      : Rule(Shape::Sequence),
        element_(builder.planOf(builder.argument(0).type)),
        isConst_(builder.argument(0).isConst),
        data_(builder.member("_M_ptr").offset),
        fixedCount_(builder.argument(1).value),
        count_(fixedCount_ == std::dynamic_extent ? builder.member("_M_extent_value").offset : 0) {
    builder.addPointer(data_);
  }

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    const Address data = memory.read(at + data_);
    const std::uint64_t count = fixedCount_ == std::dynamic_extent ? memory.read(at + count_) : fixedCount_;
    if (count == 0) return;
    if (data == 0) throw Obstacle("it has elements but its data is null");
    tracer.reach({.address = data, .plan = &element_, .count = count, .hold = Hold::View, .isConst = isConst_});
  }

 private:
  const Plan& element_;
  bool isConst_;
  std::uint64_t data_;
  std::uint64_t fixedCount_;
  std::uint64_t count_;
};

}  // namespace

void describeRawPointer(PlanBuilder& builder) {
  const format::Type& type = builder.type();
  if (type.element == format::none) throw Obstacle("nothing says what a 'void*' points to");
  const Rule::Shape shape = type.kind == format::Kind::Reference ? Rule::Shape::Reference : Rule::Shape::Pointer;
  builder.addPointer(0);
  builder.setRule(std::make_unique<RawPointerRule>(shape, builder.planOf(type.element), type.elementIsConst));
}

void describeSpan(PlanBuilder& builder) { builder.setRule(std::make_unique<ViewRule>(builder)); }

}  // namespace rhizome::graph
