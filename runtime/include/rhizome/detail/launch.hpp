// Turns the user's kernel, or range of kernels, into the one form that the runtime library takes.
#pragma once

#include <array>
#include <cstddef>
#include <iterator>
#include <limits>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "rhizome/detail/roots.hpp"
#include "rhizome/work_item.hpp"

namespace rhizome::detail {

template <class T>
concept Launchable = Runnable<T> || FunctionKernel<T>;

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
  std::span<const std::size_t> largestIds = {};  ///< What each parameter of a function object can hold.
};

template <class Function, std::size_t... Positions>
std::span<const std::size_t> largestIdsOf(std::index_sequence<Positions...> /*positions*/) {
  static_assert((std::is_integral_v<IdType<Function, Positions>> && ...),
                "the parameters of a kernel are global ids, so they must be integers or auto");
  static constexpr std::array<std::size_t, sizeof...(Positions)> largest = {
      (~std::size_t{0} >> (64 - std::numeric_limits<IdType<Function, Positions>>::digits))...};
  return largest;
}

template <class Kernel>
AnyKernel anyKernel(Kernel* kernel) {
  static_assert(Launchable<Kernel> || std::is_function_v<Kernel>,
                "a kernel needs a public gpuMethod(), or an operator() that takes no parameter or one to three global "
                "ids; a const kernel needs a const one");
  static_assert(!std::is_function_v<Kernel>, "a function is not an object: launch a lambda that calls it");
  AnyKernel erased{};
  if constexpr (Launchable<Kernel>)
    erased = {&kernelRoot<Kernel>, const_cast<std::remove_const_t<Kernel>*>(kernel), &runRow<Kernel>};
  if constexpr (FunctionKernel<Kernel>)
    erased.largestIds = largestIdsOf<Kernel>(std::make_index_sequence<countIds<Kernel>()>());
  return erased;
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
  if constexpr (Launchable<std::remove_cvref_t<Element>>)
    return std::addressof(element);
  else
    return element ? std::addressof(*element) : nullptr;
}

template <class T>
concept TakesIds = FunctionKernel<T> && (countIds<T>() != 0);

/// The `Each` kernel for a range, with the list of pointers that it may need.
template <class Kernels>
class Batch {
  using Iterator = decltype(std::ranges::begin(std::declval<Kernels&>()));
  using Pointer = decltype(addressOfKernel(*std::declval<Iterator>()));
  static constexpr bool inPlace = std::contiguous_iterator<Iterator> && Launchable<std::iter_value_t<Iterator>>;
  using Element = std::conditional_t<inPlace, std::remove_pointer_t<Pointer>, Pointer>;
  static_assert(!TakesIds<std::remove_pointer_t<Pointer>>,
                "the function objects of runEach take no parameter; globalId() gives the index of each");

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
