#include "runtime/types/rules/rules.hpp"

#include <map>
#include <set>

namespace rhizome::runtime {

Describe ruleFor(std::string_view libraryName) {
  static const std::map<std::string_view, Describe> rules{
      {"std::span", describeSpan},
      {"std::basic_string_view", describeStringView},
      {"std::initializer_list", describeInitializerList},
      {"std::vector", describeVector},
      {"std::basic_string", describeString},
      {"std::valarray", describeValarray},
      {"std::filesystem::path::_List", describePathComponents},
      {"std::deque", describeDeque},
      {"std::list", describeList},
      {"std::forward_list", describeForwardList},
      {"std::_Rb_tree", describeTree},
      {"std::_Hashtable", describeHashTable},
      {"std::_List_node", describeLoneNode},
      {"std::_Fwd_list_node", describeLoneNode},
      {"std::_Rb_tree_node", describeLoneNode},
      {"std::__detail::_Hash_node", describeLoneNode},
      {"std::__detail::_List_node_base", describeLinks},
      {"std::_Fwd_list_node_base", describeLinks},
      {"std::_Rb_tree_node_base", describeLinks},
      {"std::__detail::_Hash_node_base", describeLinks},
      {"std::pmr::monotonic_buffer_resource", describeStandardResource},
      {"std::pmr::unsynchronized_pool_resource", describeStandardResource},
      {"std::pmr::synchronized_pool_resource", describeStandardResource},
      {"std::optional", describeOptional},
      {"std::variant", describeVariant},
      {"std::mutex", describeMutex},
      {"std::recursive_mutex", describeMutex},
      {"std::timed_mutex", describeMutex},
      {"std::recursive_timed_mutex", describeMutex},
      {"std::shared_mutex", describeSharedMutex},
      {"std::shared_timed_mutex", describeSharedMutex},
      {"std::condition_variable", describeConditionVariable},
      {"std::function", describeFunction},
      {"std::any", describeAny},
      {"std::unique_ptr", describeUniquePointer},
      {"std::shared_ptr", describeSharedPointer},
      {"std::weak_ptr", describeSharedPointer},
      {"std::_Sp_counted_ptr_inplace", describeInplaceControlBlock},
      {"std::_Sp_counted_array", describeArrayControlBlock},
      {"std::_Sp_counted_ptr", describePointingControlBlock},
      {"std::_Sp_counted_deleter", describePointingControlBlock},
  };
  const auto found = rules.find(libraryName);
  return found == rules.end() ? nullptr : found->second;
}

Describe ruleForPointer(std::span<const format::Type> types, const format::Type& pointer) {
  if (pointer.element == format::none) return nullptr;
  const std::string& pointee = types[pointer.element].libraryName;
  if (pointee == "std::error_category") return describeCategoryPointer;
  return pointee.starts_with("std::pmr::") && pointee.ends_with("_resource") ? describeResourcePointer : nullptr;
}

bool isTransparent(std::string_view libraryName) {
  static const std::set<std::string_view> wrappers{
      "std::pair",          "std::_Head_base",     "std::_Tuple_impl",
      "std::tuple",         "std::__atomic_base",  "std::reference_wrapper",
      "std::map",           "std::multimap",       "std::set",
      "std::multiset",      "std::unordered_map",  "std::unordered_multimap",
      "std::unordered_set", "std::priority_queue", "std::unordered_multiset",
      "std::stack",         "std::queue",          "std::logic_error",
      "std::runtime_error"};
  return libraryName.empty() || libraryName == "std::pmr::polymorphic_allocator" || libraryName == "std::error_code" ||
         libraryName == "std::error_condition" || libraryName.starts_with("rhizome::") ||
         libraryName.starts_with("std::ranges::") || wrappers.contains(libraryName);
}

bool isNodeIterator(std::string_view libraryName) {
  static const std::set<std::string_view> iterators{"std::_List_iterator",
                                                    "std::_List_const_iterator",
                                                    "std::_Fwd_list_iterator",
                                                    "std::_Fwd_list_const_iterator",
                                                    "std::_Rb_tree_iterator",
                                                    "std::_Rb_tree_const_iterator",
                                                    "std::__detail::_Node_iterator_base"};
  return iterators.contains(libraryName);
}

bool isArrayIterator(std::string_view libraryName) {
  static const std::set<std::string_view> iterators{"__gnu_cxx::__normal_iterator", "std::reverse_iterator",
                                                    "std::_Deque_iterator", "std::_Bit_iterator_base"};
  return iterators.contains(libraryName);
}

}  // namespace rhizome::runtime
