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
      {"std::deque", describeDeque},
      {"std::list", describeList},
      {"std::forward_list", describeForwardList},
      {"std::_Rb_tree", describeTree},
      {"std::_Hashtable", describeHashTable},
      {"std::optional", describeOptional},
      {"std::variant", describeVariant},
      {"std::mutex", describeMutex},
      {"std::recursive_mutex", describeMutex},
      {"std::timed_mutex", describeMutex},
      {"std::recursive_timed_mutex", describeMutex},
      {"std::shared_mutex", describeSharedMutex},
      {"std::shared_timed_mutex", describeSharedMutex},
      {"std::condition_variable", describeConditionVariable},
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

bool isTransparent(std::string_view libraryName) {
  static const std::set<std::string_view> wrappers{
      "std::pair",          "std::_Head_base",     "std::_Tuple_impl",
      "std::tuple",         "std::__atomic_base",  "std::reference_wrapper",
      "std::map",           "std::multimap",       "std::set",
      "std::multiset",      "std::unordered_map",  "std::unordered_multimap",
      "std::unordered_set", "std::priority_queue", "std::unordered_multiset",
      "std::stack",         "std::queue",          "std::logic_error",
      "std::runtime_error"};
  return libraryName.empty() || libraryName.starts_with("rhizome::") || libraryName.starts_with("std::ranges::") ||
         wrappers.contains(libraryName);
}

bool isArrayIterator(std::string_view libraryName) {
  static const std::set<std::string_view> iterators{"__gnu_cxx::__normal_iterator", "std::reverse_iterator",
                                                    "std::_Deque_iterator", "std::_Bit_iterator_base"};
  return iterators.contains(libraryName);
}

}  // namespace rhizome::runtime
