// Pairs each standard algorithm with Rhizome's, and with the checks of its arguments.
#pragma once

#include <algorithm>
#include <numeric>

#include "rhizome/algorithm/elementwise.hpp"
#include "rhizome/algorithm/ordering.hpp"
#include "rhizome/algorithm/reductions.hpp"
#include "rhizome/algorithm/scans.hpp"
#include "rhizome/algorithm/selections.hpp"
#include "rhizome/detail/stdpar/checks.hpp"

/// With no policy among its arguments, `standard` is the sequential algorithm.
#define RHIZOME_DETAIL_ALGORITHM(Algorithm, function, Checks)                   \
  struct Algorithm : Checks {                                                   \
    static constexpr const char* name = "std::" #function;                      \
    template <class... Arguments>                                               \
    static auto standard(Arguments&&... arguments) {                            \
      return std::function(std::forward<Arguments>(arguments)...);              \
    }                                                                           \
    template <class... Arguments>                                               \
    static auto offloaded(const OneDevice& on, const Arguments&... arguments) { \
      return rhizome::function(on, arguments...);                               \
    }                                                                           \
  }

namespace rhizome::detail::stdpar {

RHIZOME_DETAIL_ALGORITHM(AdjacentDifference, adjacent_difference, checks::Differences);
RHIZOME_DETAIL_ALGORITHM(AllOf, all_of, checks::Search);
RHIZOME_DETAIL_ALGORITHM(AnyOf, any_of, checks::Search);
RHIZOME_DETAIL_ALGORITHM(Copy, copy, checks::Copying);
RHIZOME_DETAIL_ALGORITHM(CopyIf, copy_if, checks::Copying);
RHIZOME_DETAIL_ALGORITHM(Count, count, checks::SearchForValue);
RHIZOME_DETAIL_ALGORITHM(CountIf, count_if, checks::Search);
RHIZOME_DETAIL_ALGORITHM(Equal, equal, checks::Equality);
RHIZOME_DETAIL_ALGORITHM(ExclusiveScan, exclusive_scan, checks::InitFirstScan);
RHIZOME_DETAIL_ALGORITHM(Fill, fill, checks::Assignment);
RHIZOME_DETAIL_ALGORITHM(Find, find, checks::SearchForValue);
RHIZOME_DETAIL_ALGORITHM(FindIf, find_if, checks::Search);
RHIZOME_DETAIL_ALGORITHM(ForEach, for_each, checks::Visit);
RHIZOME_DETAIL_ALGORITHM(ForEachN, for_each_n, checks::Visit);
RHIZOME_DETAIL_ALGORITHM(InclusiveScan, inclusive_scan, checks::InitLastScan);
RHIZOME_DETAIL_ALGORITHM(IsSorted, is_sorted, checks::Comparison);
RHIZOME_DETAIL_ALGORITHM(MaxElement, max_element, checks::Comparison);
RHIZOME_DETAIL_ALGORITHM(Merge, merge, checks::Merging);
RHIZOME_DETAIL_ALGORITHM(MinElement, min_element, checks::Comparison);
RHIZOME_DETAIL_ALGORITHM(MinmaxElement, minmax_element, checks::Comparison);
RHIZOME_DETAIL_ALGORITHM(NoneOf, none_of, checks::Search);
RHIZOME_DETAIL_ALGORITHM(Partition, partition, checks::Selection);
RHIZOME_DETAIL_ALGORITHM(Reduce, reduce, checks::Reduction);
RHIZOME_DETAIL_ALGORITHM(RemoveIf, remove_if, checks::Selection);
RHIZOME_DETAIL_ALGORITHM(ReplaceIf, replace_if, checks::Assignment);
RHIZOME_DETAIL_ALGORITHM(Reverse, reverse, checks::Selection);
RHIZOME_DETAIL_ALGORITHM(Sort, sort, checks::Rearrangement);
RHIZOME_DETAIL_ALGORITHM(StablePartition, stable_partition, checks::Selection);
RHIZOME_DETAIL_ALGORITHM(StableSort, stable_sort, checks::Rearrangement);
RHIZOME_DETAIL_ALGORITHM(Transform, transform, checks::Mapping);
RHIZOME_DETAIL_ALGORITHM(TransformExclusiveScan, transform_exclusive_scan, checks::InitFirstScan);
RHIZOME_DETAIL_ALGORITHM(TransformInclusiveScan, transform_inclusive_scan, checks::MappedScan);
RHIZOME_DETAIL_ALGORITHM(TransformReduce, transform_reduce, checks::Reduction);
RHIZOME_DETAIL_ALGORITHM(Unique, unique, checks::Rearrangement);

}  // namespace rhizome::detail::stdpar

#undef RHIZOME_DETAIL_ALGORITHM
