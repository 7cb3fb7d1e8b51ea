// Overloads of the standard's parallel algorithms that have no device version. They stay on the host, which must first
// get what a mirror holds. Those that libstdc++ builds on an algorithm with a device version are left out.
//
// "overloads.hpp" includes this to declare them, and "dispatch.hpp" to define them. Each supplies
// `RHIZOME_DETAIL_OVERLOAD(policy, name, (parameters), arguments...)`.

#define RHIZOME_DETAIL_LIST(...) __VA_ARGS__
#define RHIZOME_DETAIL_OTHER(name, Types, ...)                \
  template <RHIZOME_DETAIL_LIST Types>                        \
  RHIZOME_DETAIL_OVERLOAD(parallel_policy, name, __VA_ARGS__) \
  template <RHIZOME_DETAIL_LIST Types>                        \
  RHIZOME_DETAIL_OVERLOAD(parallel_unsequenced_policy, name, __VA_ARGS__)

// To be more specialized than libstdc++'s, an overload must repeat a type wherever that does.
// clang-format off
#define RHIZOME_DETAIL_RANGE(name) \
  RHIZOME_DETAIL_OTHER(name, (class In), (In first, In last), first, last)
#define RHIZOME_DETAIL_RANGE_AND_1(name) \
  RHIZOME_DETAIL_OTHER(name, (class In, class A), (In first, In last, A a), first, last, std::move(a))
#define RHIZOME_DETAIL_RANGE_AND_2(name) \
  RHIZOME_DETAIL_OTHER(name, (class In, class A, class B), (In first, In last, A a, B b), first, last, a, std::move(b))
#define RHIZOME_DETAIL_SPLIT_RANGE(name) \
  RHIZOME_DETAIL_OTHER(name, (class In), (In first, In middle, In last), first, middle, last)
#define RHIZOME_DETAIL_SPLIT_RANGE_AND_1(name) \
  RHIZOME_DETAIL_OTHER(name, (class In, class A), (In first, In middle, In last, A a), first, middle, last, std::move(a))
#define RHIZOME_DETAIL_RANGES(name) \
  RHIZOME_DETAIL_OTHER(name, (class In, class Other), (In first, In last, Other start, Other end), \
                       first, last, start, end)
#define RHIZOME_DETAIL_RANGES_AND_1(name) \
  RHIZOME_DETAIL_OTHER(name, (class In, class Other, class A), (In first, In last, Other start, Other end, A a), \
                       first, last, start, end, std::move(a))
#define RHIZOME_DETAIL_RANGES_AND_2(name) \
  RHIZOME_DETAIL_OTHER(name, (class In, class Other, class A, class B), \
                       (In first, In last, Other start, Other end, A a, B b), first, last, start, end, a, std::move(b))
#define RHIZOME_DETAIL_COUNTED(name) \
  RHIZOME_DETAIL_OTHER(name, (class In, class Size), (In first, Size size), first, size)
#define RHIZOME_DETAIL_COUNTED_AND_1(name) \
  RHIZOME_DETAIL_OTHER(name, (class In, class Size, class A), (In first, Size size, A a), first, size, std::move(a))
#define RHIZOME_DETAIL_COUNTED_AND_VALUE(name) \
  RHIZOME_DETAIL_OTHER(name, (class In, class Size, class Type), (In first, Size size, const Type& value), \
                       first, size, value)

namespace std {

RHIZOME_DETAIL_RANGE(adjacent_find)                 RHIZOME_DETAIL_RANGE_AND_1(adjacent_find)
RHIZOME_DETAIL_RANGE(is_heap)                       RHIZOME_DETAIL_RANGE_AND_1(is_heap)
RHIZOME_DETAIL_RANGE(is_heap_until)                 RHIZOME_DETAIL_RANGE_AND_1(is_heap_until)
RHIZOME_DETAIL_RANGE(is_sorted_until)               RHIZOME_DETAIL_RANGE_AND_1(is_sorted_until)
RHIZOME_DETAIL_RANGE_AND_1(mismatch)                RHIZOME_DETAIL_RANGE_AND_2(mismatch)
RHIZOME_DETAIL_RANGE_AND_1(unique_copy)             RHIZOME_DETAIL_RANGE_AND_2(unique_copy)
RHIZOME_DETAIL_RANGE_AND_1(generate)
RHIZOME_DETAIL_RANGE_AND_1(is_partitioned)
RHIZOME_DETAIL_RANGE_AND_1(move)
RHIZOME_DETAIL_RANGE_AND_1(reverse_copy)
RHIZOME_DETAIL_RANGE_AND_1(swap_ranges)

RHIZOME_DETAIL_SPLIT_RANGE(inplace_merge)           RHIZOME_DETAIL_SPLIT_RANGE_AND_1(inplace_merge)
RHIZOME_DETAIL_SPLIT_RANGE(nth_element)             RHIZOME_DETAIL_SPLIT_RANGE_AND_1(nth_element)
RHIZOME_DETAIL_SPLIT_RANGE(partial_sort)            RHIZOME_DETAIL_SPLIT_RANGE_AND_1(partial_sort)
RHIZOME_DETAIL_SPLIT_RANGE(rotate)                  RHIZOME_DETAIL_SPLIT_RANGE_AND_1(rotate_copy)

RHIZOME_DETAIL_RANGES(find_end)                     RHIZOME_DETAIL_RANGES_AND_1(find_end)
RHIZOME_DETAIL_RANGES(find_first_of)                RHIZOME_DETAIL_RANGES_AND_1(find_first_of)
RHIZOME_DETAIL_RANGES(includes)                     RHIZOME_DETAIL_RANGES_AND_1(includes)
RHIZOME_DETAIL_RANGES(lexicographical_compare)      RHIZOME_DETAIL_RANGES_AND_1(lexicographical_compare)
RHIZOME_DETAIL_RANGES(mismatch)                     RHIZOME_DETAIL_RANGES_AND_1(mismatch)
RHIZOME_DETAIL_RANGES(partial_sort_copy)            RHIZOME_DETAIL_RANGES_AND_1(partial_sort_copy)
RHIZOME_DETAIL_RANGES(search)                       RHIZOME_DETAIL_RANGES_AND_1(search)
RHIZOME_DETAIL_RANGES_AND_1(set_difference)         RHIZOME_DETAIL_RANGES_AND_2(set_difference)
RHIZOME_DETAIL_RANGES_AND_1(set_intersection)       RHIZOME_DETAIL_RANGES_AND_2(set_intersection)
RHIZOME_DETAIL_RANGES_AND_1(set_union)              RHIZOME_DETAIL_RANGES_AND_2(set_union)
RHIZOME_DETAIL_RANGES_AND_1(set_symmetric_difference)
RHIZOME_DETAIL_RANGES_AND_2(set_symmetric_difference)

RHIZOME_DETAIL_COUNTED_AND_1(copy_n)
RHIZOME_DETAIL_COUNTED_AND_1(generate_n)
RHIZOME_DETAIL_COUNTED_AND_VALUE(fill_n)

RHIZOME_DETAIL_RANGE(destroy)                       RHIZOME_DETAIL_COUNTED(destroy_n)
RHIZOME_DETAIL_RANGE_AND_1(uninitialized_copy)      RHIZOME_DETAIL_COUNTED_AND_1(uninitialized_copy_n)
RHIZOME_DETAIL_RANGE_AND_1(uninitialized_move)      RHIZOME_DETAIL_COUNTED_AND_1(uninitialized_move_n)
RHIZOME_DETAIL_RANGE(uninitialized_default_construct)
RHIZOME_DETAIL_COUNTED(uninitialized_default_construct_n)
RHIZOME_DETAIL_RANGE(uninitialized_value_construct)
RHIZOME_DETAIL_COUNTED(uninitialized_value_construct_n)
RHIZOME_DETAIL_COUNTED_AND_VALUE(uninitialized_fill_n)
RHIZOME_DETAIL_OTHER(uninitialized_fill, (class In, class Type), (In first, In last, const Type& value),
                     first, last, value)

RHIZOME_DETAIL_OTHER(partition_copy, (class In, class Yes, class No, class Test),
                     (In first, In last, Yes yes, No no, Test test), first, last, yes, no, std::move(test))
RHIZOME_DETAIL_OTHER(replace_copy, (class In, class Out, class Type),
                     (In first, In last, Out out, const Type& old, const Type& value), first, last, out, old, value)
RHIZOME_DETAIL_OTHER(replace_copy_if, (class In, class Out, class Test, class Type),
                     (In first, In last, Out out, Test test, const Type& value),
                     first, last, out, std::move(test), value)
RHIZOME_DETAIL_OTHER(search_n, (class In, class Size, class Type),
                     (In first, In last, Size size, const Type& value), first, last, size, value)
RHIZOME_DETAIL_OTHER(search_n, (class In, class Size, class Type, class Test),
                     (In first, In last, Size size, const Type& value, Test test),
                     first, last, size, value, std::move(test))

}  // namespace std
// clang-format on

#undef RHIZOME_DETAIL_COUNTED_AND_VALUE
#undef RHIZOME_DETAIL_COUNTED_AND_1
#undef RHIZOME_DETAIL_COUNTED
#undef RHIZOME_DETAIL_RANGES_AND_2
#undef RHIZOME_DETAIL_RANGES_AND_1
#undef RHIZOME_DETAIL_RANGES
#undef RHIZOME_DETAIL_SPLIT_RANGE_AND_1
#undef RHIZOME_DETAIL_SPLIT_RANGE
#undef RHIZOME_DETAIL_RANGE_AND_2
#undef RHIZOME_DETAIL_RANGE_AND_1
#undef RHIZOME_DETAIL_RANGE
#undef RHIZOME_DETAIL_OTHER
#undef RHIZOME_DETAIL_LIST
