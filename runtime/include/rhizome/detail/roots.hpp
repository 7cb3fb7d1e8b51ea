// A root is a variable whose instantiation asks for a type to be translated. The runtime finds the type's description
// by the root's address, since names would confuse classes in anonymous namespaces.
#pragma once

#include <span>
#include <type_traits>

#include "rhizome/work_item.hpp"

namespace rhizome::detail {

/// Mutable, so that no linker folds two roots into one.
struct Root {
  char unused = 0;
};

/// Brings `T` into the host's debug information, against which the translator checks its layout.
template <class T>
struct RootOf : Root {};

/// Asks for the tables of `T`.
template <class T>
inline RootOf<T> typeRoot;

/// One work-item of `Kernel`: the function that is translated.
template <class Kernel>
void enter(Kernel& kernel) {
  kernel.gpuMethod();
}

/// Asks for the tables of `Kernel`, and for `enter<Kernel>` as an OpenCL program.
template <class Kernel>
inline RootOf<Kernel> kernelRoot;

/// `runEach` is `run` on this kernel. `Element` is a kernel class or a pointer to one.
template <class Element>
struct Each {
  std::span<Element> kernels;
  std::size_t first = 0;  ///< In a piece of a batch: the id of the first kernel.

  void gpuMethod() {
    if constexpr (std::is_pointer_v<Element>)
      kernels.data()[globalId() - first]->gpuMethod();
    else
      kernels.data()[globalId() - first].gpuMethod();
  }
};

}  // namespace rhizome::detail
