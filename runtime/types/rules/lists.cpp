// Rules for `std::list` and `std::forward_list`.
#include "runtime/types/rules/nodes.hpp"

namespace rhizome::runtime {
namespace {

/// Follows links from the container's own until they end, or lead back to it.
class ListRule final : public Rule {
 public:
  ListRule(PlanBuilder& builder, const Member& head)
      : Rule(Shape::Sequence),
        node_(nodePlan(builder, head["_M_next"].type().element, builder.self().argument(0).type)),
        head_(head.offset()),
        next_(head["_M_next"].offset() - head_) {
    addLinks(builder, head);
  }

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    const Address head = at + head_;
    for (Address node = memory.read(head + next_); node != 0 && node != head; node = memory.read(node + next_))
      tracer.reach({.address = node, .plan = &node_, .ownership = Ownership::Storage});
  }

 private:
  const Plan& node_;
  std::uint64_t head_;
  std::uint64_t next_;
};

}  // namespace

void describeList(PlanBuilder& builder) {
  builder.self().requireStandardAllocator(1);
  builder.setRule(std::make_unique<ListRule>(builder, builder.self()["_M_node"]));
}

void describeForwardList(PlanBuilder& builder) {
  builder.self().requireStandardAllocator(1);
  builder.setRule(std::make_unique<ListRule>(builder, builder.self()["_M_head"]));
}

}  // namespace rhizome::runtime
