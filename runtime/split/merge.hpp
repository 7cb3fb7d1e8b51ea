// Joins what the parts of a launch did, or refuses to.
#pragma once

#include <memory>

#include "runtime/split/result.hpp"

namespace rhizome::runtime::split {

using ResultList = std::vector<std::unique_ptr<Result>>;

/// Updates the host's objects with all of the results, or throws and changes nothing. A `GraphError` names what two
/// parts shared in a way that cannot be merged.
void merge(const ResultList& results);

/// For the steps of a merge. `address` is in the graph of `result`.
[[noreturn]] void refuseSharing(const Result& result, Address address, std::string_view reason);

}  // namespace rhizome::runtime::split
