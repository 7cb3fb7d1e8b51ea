// libstdc++ sorts and merges with oneTBB tasks of its own, which crash if an exception cancels them. These versions of
// its two functions catch the exception inside the task, and throw it again at the end.
#pragma once

#include <atomic>
#include <cstddef>
#include <exception>

#include <pstl/parallel_backend.h>

namespace rhizome::detail::stdpar {

/// Keeps the first exception. From then on no more work is done and all elements count as equal, so the tasks end soon.
class TaskGuard {
 public:
  template <class Work>
  void run(Work work) {
    try {
      if (!hasFailed_.load(std::memory_order_relaxed)) work();
    } catch (...) {
      if (!hasFailed_.exchange(true)) exception_ = std::current_exception();
    }
  }

  template <class Less>
  auto comparison(Less less) {
    return [this, less](auto&& left, auto&& right) mutable {
      bool isLess = false;
      run([&] { isLess = static_cast<bool>(less(left, right)); });
      return isLess;
    };
  }

  void rethrow() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  std::atomic<bool> hasFailed_ = false;
  std::exception_ptr exception_;
};

}  // namespace rhizome::detail::stdpar

#if _GLIBCXX_RELEASE < 14
#define RHIZOME_DETAIL_TAG(...)
#else
#define RHIZOME_DETAIL_TAG(...) __VA_ARGS__,
#endif

namespace __pstl::__tbb_backend {

// A leaf is the sequential part of the work. It is guarded as a whole, so that its comparisons cost no more.

template <class Iterator, class Less, class Leaf>
void __guarded_sort(RHIZOME_DETAIL_TAG(auto tag) auto&& policy, Iterator first, Iterator last, Less less, Leaf leaf,
                    std::size_t count = 0) {
  rhizome::detail::stdpar::TaskGuard guard;
  const auto guardedLeaf = [&](Iterator start, Iterator end, const auto& /*guardedLess*/) {
    guard.run([&] { leaf(start, end, less); });
  };
  __tbb_backend::__parallel_stable_sort(RHIZOME_DETAIL_TAG(tag) policy, first, last, guard.comparison(less),
                                        guardedLeaf, count);
  guard.rethrow();
}

template <class Left, class Right, class Out, class Less, class Leaf>
void __guarded_merge(RHIZOME_DETAIL_TAG(auto tag) auto&& policy, Left leftFirst, Left leftLast, Right rightFirst,
                     Right rightLast, Out out, Less less, Leaf leaf) {
  rhizome::detail::stdpar::TaskGuard guard;
  const auto guardedLeaf = [&](Left left, Left leftEnd, Right right, Right rightEnd, Out place,
                               const auto& /*guardedLess*/) {
    guard.run([&] { leaf(left, leftEnd, right, rightEnd, place, less); });
  };
  __tbb_backend::__parallel_merge(RHIZOME_DETAIL_TAG(tag) policy, leftFirst, leftLast, rightFirst, rightLast, out,
                                  guard.comparison(less), guardedLeaf);
  guard.rethrow();
}

}  // namespace __pstl::__tbb_backend

#undef RHIZOME_DETAIL_TAG
