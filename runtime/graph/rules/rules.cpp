#include "runtime/graph/rules/rules.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace rhizome::graph {

Describe ruleFor(std::string_view libraryName) {
  static const std::map<std::string_view, Describe> rules{
      {"std::span", describeSpan},
      {"std::vector", describeVector},
  };
  const auto found = rules.find(libraryName);
  return found == rules.end() ? nullptr : found->second;
}

bool pointsToOneObject(std::string_view libraryName) {
  static constexpr std::array<std::string_view, 4> holders{"std::pair", "std::_Head_base", "std::__atomic_base",
                                                           "std::reference_wrapper"};
  return libraryName.empty() || libraryName.starts_with("rhizome::") ||
         std::ranges::find(holders, libraryName) != holders.end();
}

}  // namespace rhizome::graph
