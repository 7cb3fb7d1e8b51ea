// How a mirror sees types: a member counts once any kernel that has run there names it.
#pragma once

#include <memory>
#include <set>

#include "runtime/graph/plans.hpp"
#include "runtime/mirror/intervals.hpp"

namespace rhizome::mirror {

class View {
 public:
  explicit View(std::shared_ptr<const graph::Module> module);

  [[nodiscard]] const graph::Module& module() const { return *module_; }
  [[nodiscard]] const graph::Plans& plans() const { return *plans_; }

  [[nodiscard]] bool hasPlans() const { return plans_ != nullptr; }

  /// Returns whether the view has become wider. Then its earlier plans are gone.
  bool include(const format::Program& program);
  /// A kernel's object and its statics.
  [[nodiscard]] std::vector<graph::Region> rootsOf(const graph::Subject& kernel, const void* object) const;

 private:
  std::shared_ptr<const graph::Module> module_;
  std::set<const format::Program*> included_;
  format::Program all_;  ///< Uses what any of them does.
  std::unique_ptr<graph::Plans> plans_;
};

/// The members of some objects that a view does not follow.
struct Omissions {
  Intervals all;
  Intervals opaque;  ///< Those that no kernel can change. A trivial one may be filled from a constant.

  /// Of an object on the host.
  void add(const graph::Plans& plans, const graph::Region& region);
};

/// Whether objects of a type may own memory, rather than only borrow it.
bool ownsMemory(const format::Catalog& catalog, format::TypeId type);

}  // namespace rhizome::mirror
