// A device's memory after a launch, whichever way the host gets at it.
#pragma once

#include "runtime/graph/made_block.hpp"
#include "runtime/graph/rule.hpp"

namespace rhizome::graph {

class Aftermath : public Memory {
 public:
  /// The block that the device made which holds `address` or ends there; null if there is none.
  [[nodiscard]] virtual MadeBlock* madeAt(Address address) const = 0;
  /// A pointer to what has died with the launch, such as a local variable, comes back null.
  [[nodiscard]] virtual Address toHost(Word::Kind kind, Address value, Address anchor) const = 0;

  [[nodiscard]] Address hostVtable(Address value) const override { return toHost(Word::Kind::Vtable, value, value); }
  [[nodiscard]] std::optional<std::uint64_t> arrayLength(Address address, const Plan& element) const override {
    const MadeBlock* const block = madeAt(address);
    return block ? block->lengthAt(address, element) : std::nullopt;
  }
  /// A made block says for itself, in `admit`, whether it is an array.
  void reachArray(const Region& pointer, Tracer& tracer) const override {
    if (pointer.isPolymorphic() || !madeAt(pointer.address)) return;
    tracer.reach(
        {.address = pointer.address, .plan = pointer.plan, .hold = Hold::Interior, .isConst = pointer.isConst});
  }
};

}  // namespace rhizome::graph
