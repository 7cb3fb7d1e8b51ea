// The overloads for the policy `RHIZOME_DETAIL_POLICY`. "overloads.hpp" includes this once for each policy, because
// only a parameter that is no template parameter makes them more specialized. The defaults are libstdc++'s.

#define RHIZOME_DETAIL_PARAMETERS(...) \
  __pstl::execution::RHIZOME_DETAIL_POLICY policy, __VA_ARGS__, __rz::CallSite site = __rz::CallSite::here()

namespace std {

namespace __rz = ::rhizome::detail::stdpar;

// Each element.

template <class In, class Fn>
void for_each(RHIZOME_DETAIL_PARAMETERS(In first, In last, Fn fn)) {
  return __rz::call<__rz::ForEach, void>(policy, site, first, last, __rz::Function{fn});
}

template <class In, class Size, class Fn>
In for_each_n(RHIZOME_DETAIL_PARAMETERS(In first, Size size, Fn fn)) {
  return __rz::call<__rz::ForEachN, In>(policy, site, first, __rz::Operand{size}, __rz::Function{fn});
}

template <class In, class Out, class Fn>
Out transform(RHIZOME_DETAIL_PARAMETERS(In first, In last, Out out, Fn fn)) {
  return __rz::call<__rz::Transform, Out>(policy, site, first, last, out, __rz::Function{fn});
}

template <class In, class Other, class Out, class Fn>
Out transform(RHIZOME_DETAIL_PARAMETERS(In first, In last, Other other, Out out, Fn fn)) {
  return __rz::call<__rz::Transform, Out>(policy, site, first, last, other, out, __rz::Function{fn});
}

template <class In, class Type>
void fill(RHIZOME_DETAIL_PARAMETERS(In first, In last, const Type& value)) {
  return __rz::call<__rz::Fill, void>(policy, site, first, last, __rz::Operand{value});
}

template <class In, class Out>
Out copy(RHIZOME_DETAIL_PARAMETERS(In first, In last, Out out)) {
  return __rz::call<__rz::Copy, Out>(policy, site, first, last, out);
}

template <class In, class Test, class Type>
void replace_if(RHIZOME_DETAIL_PARAMETERS(In first, In last, Test test, const Type& value)) {
  return __rz::call<__rz::ReplaceIf, void>(policy, site, first, last, __rz::Function{test}, __rz::Operand{value});
}

template <class In>
void reverse(RHIZOME_DETAIL_PARAMETERS(In first, In last)) {
  return __rz::call<__rz::Reverse, void>(policy, site, first, last);
}

template <class In, class Out, class Op = minus<__rz::ValueOf<In>>>
Out adjacent_difference(RHIZOME_DETAIL_PARAMETERS(In first, In last, Out out, Op op = Op())) {
  return __rz::call<__rz::AdjacentDifference, Out>(policy, site, first, last, out, __rz::Function{op});
}

// To one value.

template <class In, class Type = __rz::ValueOf<In>, class Op = plus<Type>>
Type reduce(RHIZOME_DETAIL_PARAMETERS(In first, In last, Type init = Type(), Op op = Op())) {
  return __rz::call<__rz::Reduce, Type>(policy, site, first, last, __rz::Operand{init}, __rz::Function{op});
}

template <class In, class Type, class Op, class Fn>
Type transform_reduce(RHIZOME_DETAIL_PARAMETERS(In first, In last, Type init, Op op, Fn fn)) {
  return __rz::call<__rz::TransformReduce, Type>(policy, site, first, last, __rz::Operand{init}, __rz::Function{op},
                                                 __rz::Function{fn});
}

template <class In, class Other, class Type, class Op, class Fn>
Type transform_reduce(RHIZOME_DETAIL_PARAMETERS(In first, In last, Other other, Type init, Op op, Fn fn)) {
  return __rz::call<__rz::TransformReduce, Type>(policy, site, first, last, other, __rz::Operand{init},
                                                 __rz::Function{op}, __rz::Function{fn});
}

/// libstdc++ would multiply and add in the first range's type, which the standard does not allow.
template <class In, class Other, class Type>
Type transform_reduce(RHIZOME_DETAIL_PARAMETERS(In first, In last, Other other, Type init)) {
  return std::transform_reduce(policy, first, last, other, std::move(init), plus<>(), multiplies<>(), site);
}

template <class In, class Type>
__rz::DistanceOf<In> count(RHIZOME_DETAIL_PARAMETERS(In first, In last, const Type& value)) {
  return __rz::call<__rz::Count, __rz::DistanceOf<In>>(policy, site, first, last, __rz::Operand{value});
}

template <class In, class Test>
__rz::DistanceOf<In> count_if(RHIZOME_DETAIL_PARAMETERS(In first, In last, Test test)) {
  return __rz::call<__rz::CountIf, __rz::DistanceOf<In>>(policy, site, first, last, __rz::Function{test});
}

template <class In, class Less = less<__rz::ValueOf<In>>>
In min_element(RHIZOME_DETAIL_PARAMETERS(In first, In last, Less order = Less())) {
  return __rz::call<__rz::MinElement, In>(policy, site, first, last, __rz::Function{order});
}

template <class In, class Less = less<__rz::ValueOf<In>>>
In max_element(RHIZOME_DETAIL_PARAMETERS(In first, In last, Less order = Less())) {
  return __rz::call<__rz::MaxElement, In>(policy, site, first, last, __rz::Function{order});
}

template <class In, class Less = less<__rz::ValueOf<In>>>
pair<In, In> minmax_element(RHIZOME_DETAIL_PARAMETERS(In first, In last, Less order = Less())) {
  return __rz::call<__rz::MinmaxElement, pair<In, In>>(policy, site, first, last, __rz::Function{order});
}

template <class In, class Less = less<__rz::ValueOf<In>>>
bool is_sorted(RHIZOME_DETAIL_PARAMETERS(In first, In last, Less order = Less())) {
  return __rz::call<__rz::IsSorted, bool>(policy, site, first, last, __rz::Function{order});
}

template <class In, class Test>
bool all_of(RHIZOME_DETAIL_PARAMETERS(In first, In last, Test test)) {
  return __rz::call<__rz::AllOf, bool>(policy, site, first, last, __rz::Function{test});
}

template <class In, class Test>
bool any_of(RHIZOME_DETAIL_PARAMETERS(In first, In last, Test test)) {
  return __rz::call<__rz::AnyOf, bool>(policy, site, first, last, __rz::Function{test});
}

template <class In, class Test>
bool none_of(RHIZOME_DETAIL_PARAMETERS(In first, In last, Test test)) {
  return __rz::call<__rz::NoneOf, bool>(policy, site, first, last, __rz::Function{test});
}

template <class In, class Type>
In find(RHIZOME_DETAIL_PARAMETERS(In first, In last, const Type& value)) {
  return __rz::call<__rz::Find, In>(policy, site, first, last, __rz::Operand{value});
}

template <class In, class Test>
In find_if(RHIZOME_DETAIL_PARAMETERS(In first, In last, Test test)) {
  return __rz::call<__rz::FindIf, In>(policy, site, first, last, __rz::Function{test});
}

template <class In, class Other, class Test = equal_to<>>
bool equal(RHIZOME_DETAIL_PARAMETERS(In first, In last, Other other, Test test = Test())) {
  return __rz::call<__rz::Equal, bool>(policy, site, first, last, other, __rz::Function{test});
}

template <class In, class Other, class Test = equal_to<>>
bool equal(RHIZOME_DETAIL_PARAMETERS(In first, In last, Other other, Other otherLast, Test test = Test())) {
  return __rz::call<__rz::Equal, bool>(policy, site, first, last, other, otherLast, __rz::Function{test});
}

// Scans.

template <class In, class Out, class Op = plus<__rz::ValueOf<In>>>
Out inclusive_scan(RHIZOME_DETAIL_PARAMETERS(In first, In last, Out out, Op op = Op())) {
  return __rz::call<__rz::InclusiveScan, Out>(policy, site, first, last, out, __rz::Function{op});
}

template <class In, class Out, class Op, class Type>
Out inclusive_scan(RHIZOME_DETAIL_PARAMETERS(In first, In last, Out out, Op op, Type init)) {
  return __rz::call<__rz::InclusiveScan, Out>(policy, site, first, last, out, __rz::Function{op}, __rz::Operand{init});
}

template <class In, class Out, class Type, class Op = plus<Type>>
Out exclusive_scan(RHIZOME_DETAIL_PARAMETERS(In first, In last, Out out, Type init, Op op = Op())) {
  return __rz::call<__rz::ExclusiveScan, Out>(policy, site, first, last, out, __rz::Operand{init}, __rz::Function{op});
}

template <class In, class Out, class Op, class Fn>
Out transform_inclusive_scan(RHIZOME_DETAIL_PARAMETERS(In first, In last, Out out, Op op, Fn fn)) {
  return __rz::call<__rz::TransformInclusiveScan, Out>(policy, site, first, last, out, __rz::Function{op},
                                                       __rz::Function{fn});
}

template <class In, class Out, class Op, class Fn, class Type>
Out transform_inclusive_scan(RHIZOME_DETAIL_PARAMETERS(In first, In last, Out out, Op op, Fn fn, Type init)) {
  return __rz::call<__rz::TransformInclusiveScan, Out>(policy, site, first, last, out, __rz::Function{op},
                                                       __rz::Function{fn}, __rz::Operand{init});
}

template <class In, class Out, class Type, class Op, class Fn>
Out transform_exclusive_scan(RHIZOME_DETAIL_PARAMETERS(In first, In last, Out out, Type init, Op op, Fn fn)) {
  return __rz::call<__rz::TransformExclusiveScan, Out>(policy, site, first, last, out, __rz::Operand{init},
                                                       __rz::Function{op}, __rz::Function{fn});
}

// Selecting.

template <class In, class Out, class Test>
Out copy_if(RHIZOME_DETAIL_PARAMETERS(In first, In last, Out out, Test test)) {
  return __rz::call<__rz::CopyIf, Out>(policy, site, first, last, out, __rz::Function{test});
}

template <class In, class Test>
In remove_if(RHIZOME_DETAIL_PARAMETERS(In first, In last, Test test)) {
  return __rz::call<__rz::RemoveIf, In>(policy, site, first, last, __rz::Function{test});
}

template <class In, class Test = equal_to<>>
In unique(RHIZOME_DETAIL_PARAMETERS(In first, In last, Test test = Test())) {
  return __rz::call<__rz::Unique, In>(policy, site, first, last, __rz::Function{test});
}

template <class In, class Test>
In partition(RHIZOME_DETAIL_PARAMETERS(In first, In last, Test test)) {
  return __rz::call<__rz::Partition, In>(policy, site, first, last, __rz::Function{test});
}

template <class In, class Test>
In stable_partition(RHIZOME_DETAIL_PARAMETERS(In first, In last, Test test)) {
  return __rz::call<__rz::StablePartition, In>(policy, site, first, last, __rz::Function{test});
}

// Ordering.

template <class In, class Less = less<__rz::ValueOf<In>>>
void sort(RHIZOME_DETAIL_PARAMETERS(In first, In last, Less order = Less())) {
  return __rz::call<__rz::Sort, void>(policy, site, first, last, __rz::Function{order});
}

template <class In, class Less = less<__rz::ValueOf<In>>>
void stable_sort(RHIZOME_DETAIL_PARAMETERS(In first, In last, Less order = Less())) {
  return __rz::call<__rz::StableSort, void>(policy, site, first, last, __rz::Function{order});
}

template <class In, class Other, class Out, class Less = less<>>
Out merge(RHIZOME_DETAIL_PARAMETERS(In first, In last, Other other, Other otherLast, Out out, Less order = Less())) {
  return __rz::call<__rz::Merge, Out>(policy, site, first, last, other, otherLast, out, __rz::Function{order});
}

}  // namespace std

#undef RHIZOME_DETAIL_PARAMETERS
