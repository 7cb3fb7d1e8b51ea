// A root is a variable whose instantiation asks for a type to be translated. The runtime finds the type's description
// by the root's address, since names would confuse classes in anonymous namespaces.
#pragma once

#include <span>
#include <type_traits>

#include "rhizome/detail/function_kernels.hpp"
#include "rhizome/work_item.hpp"

// The translator pairs its own roots with the host's, so the host must keep even those of dead code.
#ifdef __RHIZOME_TRANSLATOR__
#define RHIZOME_DETAIL_KEPT
#else
#define RHIZOME_DETAIL_KEPT [[gnu::used]]
#endif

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
RHIZOME_DETAIL_KEPT inline RootOf<T> typeRoot;

/// A program that instantiates `typeRoot<HeapNotes>` is linked with the interposer, which notes heap blocks and frees.
struct HeapNotes {};

/// One work-item of `Kernel`: the function that is translated.
template <class Kernel>
void enter(Kernel& kernel) {
  if constexpr (!FunctionKernel<Kernel>)
    kernel.gpuMethod();
  else if constexpr (countIds<Kernel>() == 0)
    static_cast<void>(kernel());
  else if constexpr (countIds<Kernel>() == 1)
    static_cast<void>(kernel(idFor<Kernel, 0>()));
  else if constexpr (countIds<Kernel>() == 2)
    static_cast<void>(kernel(idFor<Kernel, 0>(), idFor<Kernel, 1>()));
  else
    static_cast<void>(kernel(idFor<Kernel, 0>(), idFor<Kernel, 1>(), idFor<Kernel, 2>()));
}

/// Asks for the tables of `Kernel`, and for `enter<Kernel>` as an OpenCL program.
template <class Kernel>
RHIZOME_DETAIL_KEPT inline RootOf<Kernel> kernelRoot;

/// `runEach` is `run` on this kernel. `Element` is a kernel or a pointer to one.
template <class Element>
struct Each {
  std::span<Element> kernels;
  std::size_t first = 0;  ///< In a piece of a batch: the id of the first kernel.

  void gpuMethod() {
    if constexpr (FunctionKernel<std::remove_pointer_t<Element>> && std::is_pointer_v<Element>)
      enter(*kernels.data()[globalId() - first]);
    else if constexpr (FunctionKernel<Element>)
      enter(kernels.data()[globalId() - first]);
    else if constexpr (std::is_pointer_v<Element>)
      kernels.data()[globalId() - first]->gpuMethod();
    else
      kernels.data()[globalId() - first].gpuMethod();
  }
};

}  // namespace rhizome::detail
