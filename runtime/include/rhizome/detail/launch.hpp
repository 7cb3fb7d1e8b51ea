// Turns the user's kernel, or range of kernels, into the one form that the runtime library takes.
#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "rhizome/detail/roots.hpp"
#include "rhizome/work_item.hpp"

namespace rhizome::detail {

template <class T>
concept Runnable = requires(T& kernel) { kernel.gpuMethod(); };

/// Runs items `first` to `last`, exclusive, of the row that `currentItem` names.
using RowFunction = void(void* object, std::size_t first, std::size_t last);

/// The loop is here, not in the library, so that the host compiler can inline `gpuMethod` into it and vectorize.
template <class Kernel>
void runRow(void* object, std::size_t first, std::size_t last) {
  Kernel& kernel = *static_cast<Kernel*>(object);
  for (std::size_t x = first; x < last; ++x) {
    currentItem.id[0] = x;
    enter<Kernel>(kernel);
  }
}

/// A kernel object with its type erased.
struct AnyKernel {
  const Root* root;
  void* object;
  RowFunction* runRow;
};

template <class Kernel>
AnyKernel anyKernel(Kernel* kernel) {
  static_assert(Runnable<Kernel>, "a kernel needs a public gpuMethod(), and a const kernel needs a const one");
  return {&kernelRoot<Kernel>, const_cast<std::remove_const_t<Kernel>*>(kernel), &runRow<Kernel>};
}

/// An `Each` kernel, which can be cut into pieces.
struct AnyBatch {
  AnyKernel kernel;
  std::size_t size;
  std::shared_ptr<void> (*slice)(const void* each, std::size_t first, std::size_t count);
};

[[noreturn]] void rejectNullKernel(std::size_t index);

/// The kernel that an element of a range is, or points to.
template <class Element>
auto* addressOfKernel(Element&& element) {
  static_assert(std::is_lvalue_reference_v<Element> || std::is_pointer_v<Element>,
                "the elements of this range are temporaries, so what the launch writes would be lost");
  if constexpr (Runnable<std::remove_cvref_t<Element>>)
    return std::addressof(element);
  else
    return element ? std::addressof(*element) : nullptr;
}

/// The `Each` kernel for a range, with the list of pointers that it may need.
template <class Kernels>
class Batch {
  using Iterator = decltype(std::ranges::begin(std::declval<Kernels&>()));
  using Pointer = decltype(addressOfKernel(*std::declval<Iterator>()));
  static constexpr bool inPlace = std::contiguous_iterator<Iterator> && Runnable<std::iter_value_t<Iterator>>;
  using Element = std::conditional_t<inPlace, std::remove_pointer_t<Pointer>, Pointer>;

 public:
  explicit Batch(Kernels& kernels) {
    if constexpr (inPlace) {
      each_.kernels = {std::ranges::data(kernels), static_cast<std::size_t>(std::ranges::distance(kernels))};
    } else {
      for (auto&& element : kernels) {
        pointers_.push_back(addressOfKernel(std::forward<decltype(element)>(element)));
        if (!pointers_.back()) rejectNullKernel(pointers_.size() - 1);
      }
      each_.kernels = pointers_;
    }
  }
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;

  Each<Element>& kernel() noexcept { return each_; }
  std::size_t size() const noexcept { return each_.kernels.size(); }
  AnyBatch any() noexcept { return {anyKernel(&each_), size(), &slice}; }
  static const Root& root() noexcept { return kernelRoot<Each<Element>>; }

 private:
  static std::shared_ptr<void> slice(const void* each, std::size_t first, std::size_t count) {
    return std::make_shared<Each<Element>>(
        Each<Element>{static_cast<const Each<Element>*>(each)->kernels.subspan(first, count), first});
  }

  std::vector<Pointer> pointers_;
  Each<Element> each_;
};

}  // namespace rhizome::detail
