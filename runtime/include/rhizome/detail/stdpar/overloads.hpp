// Adds overloads for `par` and `par_unseq` to namespace std. They are more specialized than libstdc++'s, which take any
// policy. Like those, they are declared by <algorithm> and <numeric>, for templates that come before <execution>, so
// this header is small, and leaves the definition of `call` to <execution>.
#pragma once

#include <bits/c++config.h>

#if __cplusplus >= 202002L && __cpp_exceptions && !defined(_GLIBCXX_DEBUG) && _GLIBCXX_USE_CXX11_ABI
#define RHIZOME_DETAIL_STDPAR

#include <bits/stl_function.h>
#include <bits/stl_iterator_base_types.h>
#include <bits/stl_pair.h>
#include <pstl/execution_defs.h>

namespace rhizome::detail::stdpar {

/// The user's line.
struct CallSite {
  const char* file;
  unsigned line;

  static constexpr CallSite here(const char* file = __builtin_FILE(), unsigned line = __builtin_LINE()) {
    return {file, line};
  }
};

// These mark the arguments that are not iterators.

template <class Callable>
struct Function {
  Callable& argument;
};
template <class Callable>
Function(Callable&) -> Function<Callable>;

template <class Type>
struct Operand {
  Type& argument;
};
template <class Type>
Operand(Type&) -> Operand<Type>;

template <class Iterator>
using ValueOf = typename std::iterator_traits<Iterator>::value_type;
template <class Iterator>
using DistanceOf = typename std::iterator_traits<Iterator>::difference_type;

/// `Algorithm` is one of the following, and gets the standard's arguments with all defaults filled in.
template <class Algorithm, class Returns, class Policy, class... Arguments>
Returns call(Policy policy, CallSite site, Arguments... arguments);

struct AdjacentDifference;
struct AllOf;
struct AnyOf;
struct Copy;
struct CopyIf;
struct Count;
struct CountIf;
struct Equal;
struct ExclusiveScan;
struct Fill;
struct Find;
struct FindIf;
struct ForEach;
struct ForEachN;
struct InclusiveScan;
struct IsSorted;
struct MaxElement;
struct Merge;
struct MinElement;
struct MinmaxElement;
struct NoneOf;
struct Partition;
struct Reduce;
struct RemoveIf;
struct ReplaceIf;
struct Reverse;
struct Sort;
struct StablePartition;
struct StableSort;
struct Transform;
struct TransformExclusiveScan;
struct TransformInclusiveScan;
struct TransformReduce;
struct Unique;

}  // namespace rhizome::detail::stdpar

#define RHIZOME_DETAIL_POLICY parallel_policy
#include "rhizome/detail/stdpar/policy_overloads.hpp"
#undef RHIZOME_DETAIL_POLICY
#define RHIZOME_DETAIL_POLICY parallel_unsequenced_policy
#include "rhizome/detail/stdpar/policy_overloads.hpp"
#undef RHIZOME_DETAIL_POLICY

#define RHIZOME_DETAIL_OVERLOAD(Policy, name, parameters, ...) \
  auto name(__pstl::execution::Policy, RHIZOME_DETAIL_LIST parameters, __rz::CallSite = __rz::CallSite::here());
#include "rhizome/detail/stdpar/other_overloads.hpp"
#undef RHIZOME_DETAIL_OVERLOAD

#endif
