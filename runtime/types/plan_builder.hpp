// Fills in one plan from the type tables. The rules for library classes describe their types through it.
#pragma once

#include <string>

#include "runtime/types/members.hpp"
#include "runtime/types/plans.hpp"

namespace rhizome::runtime {

/// How much a raw pointer or a reference gives access to.
enum class PointerReach : std::uint8_t {
  Object,
  Allocation,
  Interior,  ///< The allocation too, but it need not point to an object: an iterator.
};

class PlanBuilder {
 public:
  /// The finished plan of `type`.
  static const Plan& compile(Plans& plans, format::TypeId type);

  [[nodiscard]] const Plans& plans() const { return plans_; }
  [[nodiscard]] std::span<const format::Type> types() const { return plans_.module().catalog().types; }
  [[nodiscard]] const format::Type& type() const { return *plan_.type; }
  /// Where to look for its members and template arguments.
  [[nodiscard]] Member self() const { return {types(), plan_.typeId}; }

  /// A plan to keep for later. It may not be filled in yet, since types can contain pointers to themselves.
  [[nodiscard]] const Plan& planOf(format::TypeId id) const { return plans_.of(id); }
  /// The finished plan of something that lies inside this type.
  [[nodiscard]] const Plan& innerPlanOf(format::TypeId id) { return compile(plans_, id); }
  /// A plan for something that the tables do not describe. `fill` runs when every type's plan is finished.
  const Plan& synthesize(std::uint64_t size, std::uint32_t alignment, std::function<void(PlanBuilder&)> fill = {});
  /// A plan for one pointer of a container's own, such as a hash table's bucket.
  const Plan& synthesizePointer();

  void addWord(std::uint64_t offset, Word::Kind kind) { plan_.words.push_back({offset, offset, kind}); }
  /// These four return the member's offset.
  std::uint64_t addPointer(const Member& pointer) { return addPointer(pointer, pointer.offset()); }
  std::uint64_t addPointer(const Member& pointer, std::uint64_t anchor);
  std::uint64_t addControlBlockPointer(const Member& pointer);
  std::uint64_t addSelector(const Member& number);
  void addSelector(Selector selector) { plan_.selectors.push_back(selector); }
  void addPart(const Subobject& part);
  /// Adds the part whose type is a template argument, such as a comparator, unless it is an empty class.
  void addFunctor(std::size_t argument);
  /// Says which template argument is the allocator. Call it before `setRule`, which adds the allocator's state.
  void useAllocator(std::size_t argument);
  /// Unlike `setRule`, this leaves the type a plain class to comparisons and paths.
  void addSlot(std::unique_ptr<Rule> rule);
  /// A rule whose contents are all inline and flat needs no slot.
  void setRule(std::unique_ptr<Rule> rule, bool needsSlot = true);
  /// Takes the arguments of `makeRule`.
  template <class Trace>
  void setRule(const Rule::Traits& traits, const Trace& trace) {
    setRule(makeRule(traits, trace));
  }
  void setMarkedTarget(format::TargetId target) { plan_.markedTarget = target; }
  void setOpaque() { plan_.isOpaque = true; }

 private:
  PlanBuilder(Plans& plans, Plan& plan) : plans_(plans), plan_(plan) {}

  void build();
  void buildRecord(bool isComplete);
  void buildUnion();
  void buildArray();
  [[nodiscard]] bool skips(const format::Field& field) const;
  void addTransient(const format::Field& field);
  /// Null for a member that is left as opaque bytes.
  const Plan* fieldPlan(std::uint32_t index);
  const Plan& basePlan(format::TypeId base);
  const Plan& pointerPlan(format::TypeId pointer, PointerReach reach);
  void addAllocator();
  const Rule* keep(std::unique_ptr<Rule> rule);
  void refuse(const std::string& reason);

  Plans& plans_;
  Plan& plan_;
  std::uint64_t denseBytes_ = 0;
  std::optional<Member> allocator_;
};

}  // namespace rhizome::runtime
