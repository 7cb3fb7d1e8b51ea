// Fills in one plan from the type tables. The rules for library classes use it to find libstdc++'s members by name.
#pragma once

#include <optional>

#include "runtime/graph/plans.hpp"

namespace rhizome::graph {

/// A member of a library class, however deep in its bases and helper classes.
struct Member {
  std::uint64_t offset = 0;
  format::TypeId type = format::none;
};

class PlanBuilder {
 public:
  /// The finished plan of `type`.
  static const Plan& compile(Plans& plans, format::TypeId type);

  [[nodiscard]] const format::Type& type() const { return *plan_.type; }
  [[nodiscard]] const format::Type& type(format::TypeId id) const;
  /// A plan to keep for later. It may not be filled in yet, since types can contain pointers to themselves.
  [[nodiscard]] const Plan& planOf(format::TypeId id) const { return plans_.of(id); }
  [[nodiscard]] const Plan& bytePlan() const { return plans_.byte(); }

  [[nodiscard]] std::optional<Member> findMember(std::string_view name) const;
  /// Throws `Obstacle` if there is none.
  [[nodiscard]] Member member(std::string_view name) const;
  [[nodiscard]] const format::TemplateArgument& argument(std::size_t index) const;
  /// Throws `Obstacle` unless the template argument is `std::allocator`.
  void requireStandardAllocator(std::size_t index) const;

  void addPointer(std::uint64_t offset) { addPointer(offset, offset); }
  void addPointer(std::uint64_t offset, std::uint64_t anchor);
  void setRule(std::unique_ptr<Rule> rule);

 private:
  PlanBuilder(Plans& plans, Plan& plan) : plans_(plans), plan_(plan) {}

  void build();
  void buildRecord(bool isComplete);
  void buildUnion();
  void buildArray();
  void addPart(const Part& part);
  void addSlot(std::unique_ptr<Rule> rule);
  void refuse(std::string reason);
  const Plan& basePlan(format::TypeId base);

  Plans& plans_;
  Plan& plan_;
  std::uint64_t denseBytes_ = 0;
};

}  // namespace rhizome::graph
