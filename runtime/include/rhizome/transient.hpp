// Marks a member that is no part of its object's value, such as a cache or a log file.
#pragma once

#include <memory>
#include <new>

/// `serialize`, `compare` and `verify` skip a member with this mark, and in a deserialized copy it is
/// value-initialized. A launch treats it like any other.
///
///     RHIZOME_TRANSIENT std::unordered_map<const Node*, double> cache;
#ifdef __RHIZOME_TRANSLATOR__
#define RHIZOME_TRANSIENT __attribute__((annotate("rhizome.transient")))
#else
#define RHIZOME_TRANSIENT
#endif

namespace rhizome::detail {

/// A `format::ManageLifetime`. The translator instantiates it for the type of each transient member.
template <class T>
bool manageLifetime([[maybe_unused]] void* place, [[maybe_unused]] bool constructs) {
  constexpr bool isPossible = std::is_default_constructible_v<T>;
  if constexpr (isPossible) {
    if (constructs)
      ::new (place) T();
    else
      std::destroy_at(static_cast<T*>(place));
  }
  return isPossible;
}

}  // namespace rhizome::detail
