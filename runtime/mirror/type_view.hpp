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
  /// `kernel`, with only what it uses if it meets the targets that the mirror may hold.
  [[nodiscard]] TypeHandle narrowed(TypeHandle kernel) const;
  /// Returns whether any of them is new.
  bool addTargets(const TargetSet& targets);
  /// Whether any of the kernels frees memory, and whether any `mayStorePointers`.
  [[nodiscard]] bool mayFree() const { return mayFree_; }
  [[nodiscard]] bool needsHeaders() const { return needsHeaders_; }
  /// A kernel's object and its statics.
  [[nodiscard]] std::vector<Region> rootsOf(const TypeHandle& kernel, const void* object) const;

 private:
  std::shared_ptr<const Module> module_;
  std::set<const format::Program*> included_;
  TargetSet targets_;        ///< Those that have been sent, or that its kernels may have made.
  format::Program all_;      ///< Uses what any of them does.
  std::deque<Plans> plans_;  ///< Packed arrays still refer to the earlier ones.
  bool mayFree_ = false;
  bool needsHeaders_ = false;
};

/// Whether `plan` is that of a trivial member with pointers which the kernels of `plans` do not name.
bool isOwnedOnlyPart(const Plans& plans, const Plan& plan);

/// Whether a kernel may free memory, or write anything but numbers.
bool mayStorePointers(const format::Program& program);

/// The members of some objects that a view does not follow.
struct OmittedMembers {
  AddressRanges all;
  AddressRanges opaque;  ///< Those that no kernel can change. A trivial one may be filled from a constant.

  /// Of an object on the host.
  void add(const Plans& plans, const Region& region);
};

/// The same as offsets, for every object of a type.
struct OmittedOffsets {
  std::vector<AddressRange> all;
  std::vector<AddressRange> opaque;

  bool operator==(const OmittedOffsets&) const = default;
};

/// Nothing if they depend on the object's value.
std::optional<OmittedOffsets> omittedOffsetsOf(const Plans& plans, const Plan& plan);

/// Whether objects of a type may own memory, rather than only borrow it.
bool ownsMemory(const format::Catalog& catalog, format::TypeId type);
/// Whether they, or what they own, may have a pointer, a reference or a view.
bool mayBorrow(const format::Catalog& catalog, format::TypeId type);

}  // namespace rhizome::runtime::mirror
