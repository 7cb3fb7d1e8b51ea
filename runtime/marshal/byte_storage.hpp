// Refuses objects with pointers that live in arrays of bytes, where no plan says that the pointers must be translated.
//
// Only the storage that a kernel may use for such objects is searched (`format::StorageUse`). A word there counts as a
// pointer if its value could be one, unless a typed region of the graph covers it.
#pragma once

#include <functional>
#include <optional>

#include "runtime/traverse/layout.hpp"
#include "runtime/types/plans.hpp"

namespace rhizome::runtime {

inline constexpr const char* hostPointerInBytes =
    "these bytes hold a pointer, and the kernel may take them for an object; give that object a member of its own "
    "type, such as a std::optional or a std::variant";
inline constexpr const char* devicePointerInBytes =
    "the kernel left a pointer in these bytes, and nothing says what object it belongs to; give that object a member "
    "of its own type, such as a std::optional or a std::variant";

/// The host's address space, as it is when first asked. If that cannot be read, all of it counts as mapped.
class HostMappings {
 public:
  [[nodiscard]] bool contains(Address address);

 private:
  std::vector<std::pair<Address, Address>> ranges_;  ///< Ends and starts, rising.
};

struct StorageSearch {
  const Plans& plans;
  const Memory& memory;
  std::span<const Region> regions;
  /// Must give one answer for regions that overlap.
  std::function<bool(std::uint32_t region)> isSuspect;
  std::function<bool(std::uint32_t region, Address word, Address value)> isPointer;

  struct Finding {
    std::uint32_t region;
    Address word;
  };
  [[nodiscard]] std::optional<Finding> run() const;
};

/// Searches the host's objects before they are sent. Throws `GraphError`.
void refuseHostObjectsInBytes(const Plans& plans, const Layout& layout,
                              const std::function<bool(std::uint32_t segment)>& isSuspect);

/// Whether a device's word could lead to a static, to a function that `plans`' kernels store, or to the host.
bool isSymbolicPointer(const Plans& plans, Address value, HostMappings& mappings);

}  // namespace rhizome::runtime
