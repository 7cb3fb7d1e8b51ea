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

/// Leaves the whole of each sum in the flips of one part. Refuses any other use, but for reading alone.
void mergeSums(const ResultList& results);

/// Leaves no value in the flips of two parts. Refuses one that they changed differently, a container that two changed
/// at all, and a block that one freed and another changed.
void settleConflicts(const ResultList& results);

}  // namespace rhizome::runtime::split
