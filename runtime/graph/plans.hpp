// Compiles a module's type tables into plans, all at once, so that walks share them without locks.
#pragma once

#include <deque>
#include <memory>

#include "runtime/graph/module.hpp"
#include "runtime/graph/rule.hpp"

namespace rhizome::graph {

class Plans {
 public:
  Plans(const Module& module, const format::Program* program);

  [[nodiscard]] const Module& module() const { return module_; }
  /// The kernel whose view of the types this is, if any.
  [[nodiscard]] const format::Program* program() const { return program_; }
  [[nodiscard]] const Plan& of(format::TypeId type) const { return plans_[type]; }
  /// The plan of one plain byte.
  [[nodiscard]] const Plan& byte() const { return *byte_; }

 private:
  friend class PlanBuilder;

  Plan& add(const format::Type& type);

  const Module& module_;
  const format::Program* program_;
  std::deque<Plan> plans_;  ///< First one for each type, then variants and the like.
  std::vector<bool> isStarted_;
  std::vector<std::unique_ptr<Rule>> rules_;
  const Plan* byte_ = nullptr;
};

}  // namespace rhizome::graph
