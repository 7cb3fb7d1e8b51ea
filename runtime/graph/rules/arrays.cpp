// Rules for containers that own one block of elements.
#include "runtime/graph/rules/rules.hpp"

namespace rhizome::graph {
namespace {

class VectorRule final : public Rule {
 public:
  explicit VectorRule(PlanBuilder& builder)
      : Rule(Shape::Sequence),
        element_(builder.planOf(builder.argument(0).type)),
        start_(builder.member("_M_start").offset),
        finish_(builder.member("_M_finish").offset),
        limit_(builder.member("_M_end_of_storage").offset) {
    for (const std::uint64_t word : {start_, finish_, limit_}) builder.addPointer(word, start_);
  }

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    const Address start = memory.read(at + start_);
    const Address finish = memory.read(at + finish_);
    const Address limit = memory.read(at + limit_);
    if (limit == 0) return;
    if (element_.size == 0) throw Obstacle("its elements have an incomplete type");
    if (start == 0 || start > finish || finish > limit) throw Obstacle("it is not a valid vector");
    tracer.reach({.address = start,
                  .plan = &element_,
                  .count = (finish - start) / element_.size,
                  .spare = limit - finish,
                  .hold = Hold::Storage});
  }

 private:
  const Plan& element_;
  std::uint64_t start_;
  std::uint64_t finish_;
  std::uint64_t limit_;
};

}  // namespace

void describeVector(PlanBuilder& builder) {
  builder.requireStandardAllocator(1);
  if (builder.type(builder.argument(0).type).name == "bool") throw Obstacle("std::vector<bool> is not supported");
  builder.setRule(std::make_unique<VectorRule>(builder));
}

}  // namespace rhizome::graph
