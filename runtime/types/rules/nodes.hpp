// What the containers made of nodes have in common. A node is its links and then one value.
#pragma once

#include "runtime/types/rules/rules.hpp"

namespace rhizome::runtime {

/// The plan of a node that starts with a `links` and holds a `value`, followed by its hash if `hasHash`.
const Plan& nodePlan(PlanBuilder& builder, format::TypeId links, format::TypeId value, bool hasHash = false);

/// Declares every pointer and number in `links`, which is part of the type being built.
void addLinks(PlanBuilder& builder, const Member& links);

/// A map or a set. Its key is the first template argument, and its element the second.
class AssociationRule : public Rule {
 public:
  [[nodiscard]] bool breaksInImage() const override { return breaksInImage_; }

 protected:
  AssociationRule(PlanBuilder& builder, Shape ofMap, Shape ofSet);

  /// Throws `CopyError` if a copy would have its elements in the wrong places.
  void requireMovableKeys() const;

 private:
  bool isKeyedByAddress_;
  bool breaksInImage_;
};

}  // namespace rhizome::runtime
