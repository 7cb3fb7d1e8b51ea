// How a mirror sees types: a member counts once any kernel that has run there names it.
#pragma once

#include <memory>
#include <set>

#include "runtime/support/address_ranges.hpp"
#include "runtime/types/plans.hpp"

namespace rhizome::runtime::mirror {

class TypeView {
 public:
  explicit TypeView(std::shared_ptr<const Module> module);

  [[nodiscard]] const Module& module() const { return *module_; }
  [[nodiscard]] const Plans& plans() const { return plans_.back(); }

  [[nodiscard]] bool hasPlans() const { return !plans_.empty(); }

  [[nodiscard]] bool includes(const format::Program& program) const { return included_.contains(&program); }
  /// Returns whether the view has become wider.
  bool include(const format::Program& program);
  /// A kernel's object and its statics.
  [[nodiscard]] std::vector<Region> rootsOf(const TypeHandle& kernel, const void* object) const;

 private:
  std::shared_ptr<const Module> module_;
  std::set<const format::Program*> included_;
  format::Program all_;      ///< Uses what any of them does.
  std::deque<Plans> plans_;  ///< Packed arrays still refer to the earlier ones.
};

/// The members of some objects that a view does not follow.
struct OmittedMembers {
  AddressRanges all;
  AddressRanges opaque;  ///< Those that no kernel can change. A trivial one may be filled from a constant.

  /// Of an object on the host.
  void add(const Plans& plans, const Region& region);
};

/// The offsets of the members that a view omits from every object of a type. Nothing if that depends on the object's
/// value, or if a kernel might change one of them.
std::optional<std::vector<AddressRange>> omittedOffsetsOf(const Plans& plans, const Plan& plan);

/// Whether objects of a type may own memory, rather than only borrow it.
bool ownsMemory(const format::Catalog& catalog, format::TypeId type);
/// Whether they, or what they own, may have a pointer, a reference or a view.
bool mayBorrow(const format::Catalog& catalog, format::TypeId type);

}  // namespace rhizome::runtime::mirror
