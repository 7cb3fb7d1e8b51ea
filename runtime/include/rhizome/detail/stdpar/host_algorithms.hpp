// Prepares libstdc++'s parallel algorithms to be the host's side of a call. This and "guarded_tasks.hpp" are all that
// STDPAR knows of their insides, beyond the name of the policies' namespace.
//
// They end the program if an element access function throws, in two ways: their loops are `noexcept`, and their
// parallel parts run under `__except_handler`. Their headers are read here without either, so the exception reaches the
// caller from the very code that the program would run without STDPAR.
#pragma once

// All that those headers include, which must keep its `noexcept`.
#include <algorithm>
#include <atomic>
#include <functional>
#include <iterator>
#include <new>
#include <numeric>
#include <type_traits>
#include <utility>

#include <pstl/execution_impl.h>
#include <pstl/parallel_backend.h>
#include <pstl/parallel_backend_utils.h>
#include <pstl/utils.h>

namespace __pstl::__internal {

template <class Body>
decltype(auto) __call_unguarded(Body body) {
  return body();
}

}  // namespace __pstl::__internal

#ifdef _PSTL_PAR_BACKEND_TBB
#include "rhizome/detail/stdpar/guarded_tasks.hpp"
#define __parallel_stable_sort __guarded_sort
#define __parallel_merge __guarded_merge
#endif

#pragma push_macro("noexcept")
#define noexcept  // NOLINT(clang-diagnostic-keyword-macro)
#define __except_handler __call_unguarded
// clang-format off
#include <pstl/algorithm_fwd.h>
#include <pstl/numeric_fwd.h>
#include <pstl/algorithm_impl.h>
#include <pstl/numeric_impl.h>
// clang-format on
#undef __except_handler
#undef __parallel_merge
#undef __parallel_stable_sort
#pragma pop_macro("noexcept")

namespace rhizome::detail::stdpar {

/// Means the same as `Policy`, but selects libstdc++'s own overloads.
template <class Policy>
struct OnHost : Policy {};

/// libstdc++ 12 takes no temporary.
template <class Policy>
inline constexpr OnHost<Policy> onHost{};

}  // namespace rhizome::detail::stdpar

template <class Policy>
struct __pstl::execution::is_execution_policy<rhizome::detail::stdpar::OnHost<Policy>> : std::true_type {};
