// How the items of a work-group cooperate: shared variables, barriers, reductions and scans.
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>

#include "rhizome/work_item.hpp"

/// Declares a block-scope variable that a work-group shares. It takes no initializer, and starts out indeterminate.
/// On the host, one thread runs all the items of a group.
#ifdef __RHIZOME_TRANSLATOR__
#define RHIZOME_SHARED [[clang::annotate("rhizome.shared")]] static thread_local
#else
#define RHIZOME_SHARED static thread_local
#endif

namespace rhizome {

namespace detail {

/// Where a barrier was called.
struct Site {
  const char* file;
  unsigned line;

  static constexpr Site here(const char* file = __builtin_FILE(), unsigned line = __builtin_LINE()) {
    return {file, line};
  }
};

void waitForGroup(const char* file, unsigned line);

}  // namespace detail

/// Waits until every item of the group has come to this same call. Each then sees what the others wrote before it.
inline void barrier(detail::Site site = detail::Site::here()) { detail::waitForGroup(site.file, site.line); }

namespace detail {

inline std::size_t indexInGroup() noexcept {
  return localId(0) + groupSize(0) * (localId(1) + groupSize(1) * localId(2));
}

inline std::size_t itemsInGroup() noexcept { return groupSize(0) * groupSize(1) * groupSize(2); }

/// Shared memory through which a group passes values. A larger group goes through it in batches.
template <class T>
struct Slots {
  static_assert(std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>,
                "a value that passes between work-items must be plain data");
  static constexpr std::size_t count = sizeof(T) <= 16 ? 256 : (4096 + sizeof(T) - 1) / sizeof(T);

  /// How many items are in the batch that starts with item `first`.
  static std::size_t batchSize(std::size_t first) noexcept {
    return itemsInGroup() - first < count ? itemsInGroup() - first : count;
  }
  static T get(std::size_t slot) noexcept { return start()[slot]; }
  static void set(std::size_t slot, const T& value) noexcept { ::new (static_cast<void*>(start() + slot)) T(value); }

 private:
  struct alignas(T) Bytes {
    std::byte all[count * sizeof(T)];
  };

  static T* start() noexcept {
    RHIZOME_SHARED Bytes slots;
    return reinterpret_cast<T*>(&slots);
  }
};

}  // namespace detail

/// Combines the values of a group's items, and gives each the result. `combine` must be associative. Neighbours are
/// combined first, the earlier on the left, in an order that depends on the group's size alone.
template <class T, class Combine>
T groupReduce(T value, Combine combine, detail::Site site = detail::Site::here()) {
  using Slots = detail::Slots<T>;
  const std::size_t me = detail::indexInGroup();
  std::size_t first = 0;
  do {
    const std::size_t count = Slots::batchSize(first);
    if (first > 0 && me == first) value = combine(Slots::get(0), value);
    barrier(site);  // Others may still be reading an earlier result.
    if (me - first < count) Slots::set(me - first, value);
    barrier(site);
    for (std::size_t stride = 1; stride < count; stride *= 2) {
      if (const std::size_t left = 2 * stride * me; left + stride < count)
        Slots::set(left, combine(Slots::get(left), Slots::get(left + stride)));
      barrier(site);
    }
  } while ((first += Slots::count) < detail::itemsInGroup());
  return Slots::get(0);
}

/// Gives each item the combination of its own value and those of the items before it, as `groupReduce` does for all.
template <class T, class Combine>
T groupScan(T value, Combine combine, detail::Site site = detail::Site::here()) {
  using Slots = detail::Slots<T>;
  const std::size_t me = detail::indexInGroup();
  for (std::size_t first = 0; first < detail::itemsInGroup(); first += Slots::count) {
    const std::size_t count = Slots::batchSize(first);
    const std::size_t slot = me - first;
    if (first > 0 && slot == 0) value = combine(Slots::get(Slots::count - 1), value);
    for (std::size_t stride = 1;; stride *= 2) {
      barrier(site);
      if (slot < count) Slots::set(slot, value);
      barrier(site);
      if (stride >= count) break;
      if (slot < count && slot >= stride) value = combine(Slots::get(slot - stride), value);
    }
  }
  return value;
}

}  // namespace rhizome
