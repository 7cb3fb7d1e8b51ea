// Code that `deserialize` needs for the user's types, and that the program may never use by itself. The translator
// instantiates it for the types that a `Loaded` root leads to.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

#include "rhizome/transient.hpp"

namespace rhizome::detail {

/// A program that instantiates `typeRoot<Loaded<T>>` deserializes a `T`.
template <class T>
struct Loaded {};

/// A `format::Destroy`.
template <class T>
bool destroyObject([[maybe_unused]] void* object) {
  if constexpr (std::is_destructible_v<T>) std::destroy_at(static_cast<T*>(object));
  return std::is_destructible_v<T>;
}

/// A `format::KeyFunction`.
template <class Container>
std::size_t examineKeys(const void* place, const void* first, const void* second) {
  const auto& container = *static_cast<const Container*>(place);
  const auto* const left = static_cast<const typename Container::key_type*>(first);
  const auto* const right = static_cast<const typename Container::key_type*>(second);
  if constexpr (requires { container.key_comp(); })
    return container.key_comp()(*left, *right) ? 1 : 0;
  else if (right)
    return container.key_eq()(*left, *right) ? 1 : 0;
  else
    return container.hash_function()(*left);
}

/// A `format::KeyFunction` for a `std::priority_queue`, whose members only a derived class can name.
template <class Queue>
std::size_t restoreHeap(const void* place, const void* /*first*/, const void* /*second*/) {
  struct Opened : Queue {
    static void restore(Queue& queue) {
      auto& elements = queue.*&Opened::c;
      if (!std::is_heap(elements.begin(), elements.end(), queue.*&Opened::comp))
        std::make_heap(elements.begin(), elements.end(), queue.*&Opened::comp);
    }
  };
  Opened::restore(*static_cast<Queue*>(const_cast<void*>(place)));
  return 0;
}

/// Never called. It brings the class of a control block into the program.
template <class T>
void shareObject([[maybe_unused]] std::remove_extent_t<T>* object) {
  if constexpr (!std::is_abstract_v<T> || std::has_virtual_destructor_v<T>)
    if constexpr (requires { delete object; }) static_cast<void>(std::shared_ptr<T>(object));
}

}  // namespace rhizome::detail
