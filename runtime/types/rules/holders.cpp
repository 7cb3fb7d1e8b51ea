// The rule for `std::function` and `std::any`. The address of the manager says what the target is
// ("format/targets.hpp").
#include <dlfcn.h>

#include <unordered_map>

#include "runtime/types/rules/rules.hpp"

namespace rhizome::runtime {
namespace {

/// The pointer in a holder whose target is on the heap.
const Plan& ownerOfTarget(PlanBuilder& builder, const Plan& target) {
  return builder.synthesize(sizeof(Address), alignof(Address), [&target](PlanBuilder& owner) {
    owner.addWord(0, Word::Kind::Object);
    owner.setRule({.shape = Shape::Reference}, [&target](const Memory& memory, Address at, Tracer& tracer) {
      if (const Address object = memory.read(at))
        tracer.reach({.address = object, .plan = &target, .ownership = Ownership::Owned});
    });
  });
}

/// Null unless the view wants to be told of the target. It has a slot, since a traversal skips what is inline and flat.
const Plan* markerOfTarget(PlanBuilder& builder, format::TargetId target) {
  const format::Program* const program = builder.plans().program();
  if (!program || !std::ranges::binary_search(program->targetUses, target, {}, &format::TargetUse::target))
    return nullptr;
  return &builder.synthesize(1, 1, [target](PlanBuilder& marker) {
    marker.setMarkedTarget(target);
    marker.setRule({.shape = Shape::Reference}, [](const Memory&, Address, Tracer&) {});
  });
}

class HolderRule final : public Rule {
 public:
  HolderRule(PlanBuilder& builder, Offset managerAt, Offset storageAt)
      : Rule(Traits{.shape = Shape::Holder}), managerAt_(managerAt), storageAt_(storageAt) {
    const Module& module = builder.plans().module();
    const std::vector<format::Target>& targets = module.catalog().targets;
    for (format::TargetId id = 0; id < targets.size(); ++id) {
      const format::Target& target = targets[id];
      const Address manager = addressOf(module.address(target.manager));
      if (target.holder != builder.self().typeId() || manager == 0) continue;
      const auto [known, isNew] = byManager_.try_emplace(manager, Known{id, nullptr, nullptr, target.refusal});
      if (isNew && target.refusal.empty()) {
        const Plan& plan = builder.planOf(target.type);
        known->second.contents = target.isInline ? &plan : &ownerOfTarget(builder, plan);
        known->second.marker = markerOfTarget(builder, id);
      } else if (!isNew) {
        known->second.refusal =
            "its target cannot be told from another, since the linker has given them the same "
            "code; link without --icf=all, and let one file define each lambda";
      }
    }
  }

  void trace(const Memory& memory, Address at, Tracer& tracer) const override {
    const Address value = memory.read(at + managerAt_);
    if (value == 0) return;
    const Address manager = memory.hostFunction(value);
    const auto found = byManager_.find(manager);
    if (found == byManager_.end()) refuseUnknown(manager);
    const Known& target = found->second;
    if (!target.refusal.empty()) throw CopyError(target.refusal);
    tracer.reach(inlineAt(at + storageAt_, target.contents));
    if (target.marker) tracer.reach(asBookkeeping(inlineAt(at + managerAt_, target.marker)));
  }

  [[nodiscard]] std::uint64_t selection(const Memory& memory, Address at) const override {
    const auto found = byManager_.find(memory.hostFunction(memory.read(at + managerAt_)));
    return found == byManager_.end() ? format::none : found->second.id;
  }

 private:
  struct Known {
    format::TargetId id;
    const Plan* contents;  ///< Of the holder's storage.
    const Plan* marker;
    std::string refusal;
  };

  [[noreturn]] static void refuseUnknown(Address manager) {
    if (manager == 0)
      throw CopyError(
          "a kernel gave it a target that is not known on the host; let the host's code make that target too, with "
          "each lambda on a line of its own");
    const char* const reason =
        "its target was made in code that was not translated, or is a lambda that cannot be told from another; call "
        "rhizome_add_kernels() on the target that makes it, and give each lambda a line of its own, outside macros";
    // What is not even in a program's image was never a function.
    if (Dl_info place; dladdr(hostBytes(manager), &place) == 0) throw InvalidObject(reason);
    throw CopyError(reason);
  }

  Offset managerAt_;
  Offset storageAt_;
  std::unordered_map<Address, Known> byManager_;
};

void describeHolder(PlanBuilder& builder, const Member& storage) {
  const Offset managerAt = builder.self()["_M_manager"].offset();
  builder.addWord(managerAt, Word::Kind::Function);
  builder.setRule(std::make_unique<HolderRule>(builder, managerAt, storage.offset()));
}

}  // namespace

void describeFunction(PlanBuilder& builder) {
  describeHolder(builder, builder.self()["_M_functor"]);
  builder.addWord(builder.self()["_M_invoker"].offset(), Word::Kind::Function);
}

void describeAny(PlanBuilder& builder) { describeHolder(builder, builder.self()["_M_storage"]); }

}  // namespace rhizome::runtime
