// The arguments of a mirror's calls, with their types erased.
#pragma once

#include <cstdint>
#include <span>

#include "rhizome/detail/launch.hpp"

namespace rhizome::detail {

struct AnyObject {
  const Root* root;
  const void* address;
};

template <class T>
AnyObject anyObject(const T& object) {
  return {&typeRoot<T>, std::addressof(object)};
}

struct MirroredKernel {
  /// `kernel` is the user's, or an `Each` over the user's objects, or an `Each` over a list of pointers to them.
  enum class Form : std::uint8_t { One, Elements, List };

  AnyKernel kernel;
  Form form;
  bool isTemporary;  ///< The user's objects end with the call.
  std::span<const std::byte> list = {};
  bool isClosure = false;    ///< What it refers to may end right after the call.
  bool isAlgorithm = false;  ///< Its views were made from the host's iterators.
  AnyObject range = {};      ///< The container that those came from, if the algorithm was given one.
};

/// Has the program linked so that its mirrors learn of the blocks that it frees. Only an instantiation does that.
template <class Kernel>
const Root* askForHeapNotes() {
  return &typeRoot<std::conditional_t<std::is_void_v<Kernel>, Kernel, HeapNotes>>;
}

template <class Kernel>
MirroredKernel mirroredOne(std::remove_reference_t<Kernel>& kernel) {
  askForHeapNotes<Kernel>();
  return {.kernel = anyKernel(std::addressof(kernel)),
          .form = MirroredKernel::Form::One,
          .isTemporary = !std::is_lvalue_reference_v<Kernel>,
          .isClosure = FunctionKernel<Kernel>};
}

template <class Kernels, class Element>
MirroredKernel mirroredEach(Each<Element>& each) {
  using Value = std::iter_value_t<decltype(std::ranges::begin(std::declval<Kernels&>()))>;
  constexpr bool ownsKernels = Launchable<Value> || !std::is_copy_constructible_v<Value>;
  constexpr bool isTemporary =
      !std::is_lvalue_reference_v<Kernels> && !std::ranges::enable_view<std::remove_cvref_t<Kernels>> && ownsKernels;
  constexpr bool isClosure = FunctionKernel<std::remove_pointer_t<Element>>;
  askForHeapNotes<Element>();
  if constexpr (std::is_pointer_v<Element>)
    return {anyKernel(&each), MirroredKernel::Form::List, isTemporary, std::as_bytes(each.kernels), isClosure};
  else
    return {anyKernel(&each), MirroredKernel::Form::Elements, isTemporary, {}, isClosure};
}

}  // namespace rhizome::detail
