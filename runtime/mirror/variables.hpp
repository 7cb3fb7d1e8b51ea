// The held objects that kernels refer to directly, each with the bytes that the host was last seen to have there. Those
// show what either side has changed since, and stand in for a variable that may have gone out of scope.
#pragma once

#include <boost/container/small_vector.hpp>
#include <map>
#include <string>

#include "runtime/types/plans.hpp"

namespace rhizome::runtime::mirror {

/// Of a larger object, only the members of up to this size are variables. A larger array is elements.
inline constexpr std::uint64_t largestVariable = 4096;

struct Variable {
  AddressRange bytes;                  ///< On the host.
  format::TypeId type = format::none;  ///< Of it, or of its elements; `none` for plain bytes.
  std::string name;
  bool isLocal = true;  ///< It is neither static nor in a heap block, so nothing tells when it ends.
  std::vector<std::byte> seen;
  std::vector<Address> texts = {};  ///< Where its strings are.

  [[nodiscard]] Region region(const Plans& plans) const;
  [[nodiscard]] std::byte* seenAt(Address address) { return &seen[address - bytes.start]; }
  [[nodiscard]] const std::byte* seenAt(Address address) const { return &seen[address - bytes.start]; }
  /// Reads the host's `part`, which must be alive.
  [[nodiscard]] bool isAsSeen(AddressRange part) const {
    return std::memcmp(hostBytes(part.start), seenAt(part.start), part.size()) == 0;
  }
};

/// They do not overlap.
class Variables {
 public:
  using List = boost::container::small_vector<Variable*, 2>;

  [[nodiscard]] bool empty() const { return byStart_.empty(); }
  [[nodiscard]] Variable* holding(AddressRange host);
  [[nodiscard]] List overlapping(AddressRange host);

  /// It takes in those that it overlaps, with what was seen of them.
  void add(Variable added);
  /// Removes all that meet `host`.
  void remove(AddressRange host);
  /// Notes that both sides have what the host has now.
  void refresh(AddressRange host);

 private:
  std::map<Address, Variable> byStart_;
};

/// Continues a path with one that starts at its end.
std::string joinPaths(const std::string& first, const std::string& rest);

}  // namespace rhizome::runtime::mirror
