// How far a kernel may take the pointers that it is given. A launch sends the whole allocation behind each pointer
// that is listed here, and one object behind any other.
#pragma once

#include <algorithm>
#include <vector>

#include "format/types.hpp"

namespace rhizome::format {

/// Each list is sorted.
struct PointerUses {
  /// Pointers to these may be indexed, unless they are members. For members the next list decides.
  std::vector<TypeId> indexedTypes;
  std::vector<FieldId> indexedFields;
  /// The kernel may take a raw pointer out of a view of these.
  std::vector<TypeId> exposedTypes;
  /// Classes without a vtable that it casts to a derived class, so that a pointer to one may mean a larger object.
  std::vector<TypeId> downcastTypes;
  bool writesConst = false;  ///< It casts `const` away, or uses a `mutable` member.

  [[nodiscard]] bool indexes(TypeId pointee) const { return std::ranges::binary_search(indexedTypes, pointee); }
  [[nodiscard]] bool indexes(FieldId pointer) const { return std::ranges::binary_search(indexedFields, pointer); }
  [[nodiscard]] bool castsDown(TypeId base) const { return std::ranges::binary_search(downcastTypes, base); }
  [[nodiscard]] bool exposes(TypeId element) const { return std::ranges::binary_search(exposedTypes, element); }
  /// Also for the kernel object itself, and for the object of a `shared_ptr`.
  [[nodiscard]] bool mayLeaveView(TypeId element) const {
    return (exposes(element) && indexes(element)) || castsDown(element);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(indexedTypes, indexedFields, exposedTypes, downcastTypes, writesConst);
  }
};

}  // namespace rhizome::format
