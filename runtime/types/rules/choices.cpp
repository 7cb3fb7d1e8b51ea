// The rule for `std::optional` and `std::variant`: an index says which alternative, if any, lies at the start.
#include "runtime/types/rules/rules.hpp"

namespace rhizome::runtime {
namespace {

class ChoiceRule final : public Rule {
 public:
  /// A null alternative has no object, as in an empty optional.
  ChoiceRule(Shape shape, const Member& index, std::vector<const Plan*> alternatives)
      : Rule(Traits{.shape = shape}),
        index_{index.offset(), index.type().size},
        alternatives_(std::move(alternatives)) {}

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    const std::uint64_t index = selection(memory, at);
    if (index < alternatives_.size() && alternatives_[index]) tracer.reach(inlineAt(at, alternatives_[index]));
  }

  [[nodiscard]] std::uint64_t selection(const Memory& memory, Address at) const override {
    std::uint64_t index = 0;
    std::memcpy(&index, memory.at(at + index_.offset, index_.size), index_.size);
    return index;
  }

 private:
  Selector index_;
  std::vector<const Plan*> alternatives_;
};

void describeChoice(PlanBuilder& builder, Shape shape, const Member& index, std::vector<const Plan*> alternatives) {
  bool isFlat = true;
  for (const format::TemplateArgument& argument : builder.type().arguments) {
    const Plan* plan = alternatives.emplace_back(&builder.innerPlanOf(argument.type));
    isFlat = isFlat && plan->isFlat();
    if (plan->isOpaque) builder.setOpaque();
  }
  builder.addSelector(index);
  builder.setRule(std::make_unique<ChoiceRule>(shape, index, std::move(alternatives)), !isFlat);
}

}  // namespace

void describeOptional(PlanBuilder& builder) {
  describeChoice(builder, Shape::Optional, builder.self()["_M_engaged"], {nullptr});
}

void describeVariant(PlanBuilder& builder) { describeChoice(builder, Shape::Variant, builder.self()["_M_index"], {}); }

}  // namespace rhizome::runtime
