// Compiles a module's type tables into plans, all at once, so that traversals share them without locks.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "runtime/types/module.hpp"
#include "runtime/types/rule.hpp"

namespace rhizome::runtime {

/// A plan for every type, in one of three views:
/// - whole: every member counts, as `serialize` and `compare` need;
/// - a kernel's: unused members, which its code never names, are not followed;
/// - owned-only: only what objects own is followed, and what cannot be copied is opaque. It serves to look into
///   unused members, and to free a graph.
///
/// If a program has transient members, the first and the last also come in a form that skips those.
class Plans {
 public:
  /// The owned-only view.
  explicit Plans(const Module& module, bool skipsTransients = false)
      : Plans(module, nullptr, nullptr, skipsTransients) {}
  /// The view of `program`, or the whole view if that is null.
  Plans(const Plans& ownedOnly, const format::Program* program)
      : Plans(ownedOnly.module_, &ownedOnly, program, ownedOnly.skipsTransients_) {}

  [[nodiscard]] const Module& module() const { return module_; }
  [[nodiscard]] const format::Program* program() const { return program_; }
  [[nodiscard]] bool isOwnedOnly() const { return !ownedOnly_; }
  [[nodiscard]] bool isWhole() const { return ownedOnly_ && !program_; }
  [[nodiscard]] bool skipsTransients() const { return skipsTransients_; }
  [[nodiscard]] const Plans& ownedOnly() const { return ownedOnly_ ? *ownedOnly_ : *this; }

  [[nodiscard]] const Plan& of(format::TypeId type) const { return plans_[type]; }
  /// By `Plan::id`.
  [[nodiscard]] const Plan& withId(std::uint32_t id) const { return *byId_[id]; }
  /// Whether any rule has a `KeyOrder`.
  [[nodiscard]] bool hasKeyOrders() const { return hasKeyOrders_; }
  /// The plan of one plain byte.
  [[nodiscard]] const Plan& byte() const { return *byte_; }
  /// A region of another view, as this one sees it. What has no type of its own becomes bytes.
  [[nodiscard]] Region adopt(Region region) const;

 private:
  friend class PlanBuilder;

  Plans(const Module& module, const Plans* ownedOnly, const format::Program* program, bool skipsTransients);
  Plan& add(const format::Type& type, format::TypeId id);

  const Module& module_;
  const Plans* ownedOnly_;
  const format::Program* program_;
  bool skipsTransients_;
  format::Type byteType_;  ///< For the plans that no type of the program describes.
  format::Type blockType_;
  std::deque<Plan> plans_;  ///< First one for each type, then nodes and the like.
  std::vector<const Plan*> byId_;
  std::vector<bool> isStarted_;
  std::vector<std::unique_ptr<Rule>> rules_;
  std::deque<std::function<void()>> deferred_;
  const Plan* byte_ = nullptr;
  bool hasKeyOrders_ = false;
};

}  // namespace rhizome::runtime
