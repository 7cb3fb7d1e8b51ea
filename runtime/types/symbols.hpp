// Translates between host and device the addresses that are fixed in a module: those of vtables, functions and statics.
#pragma once

#include <optional>
#include <vector>

#include "runtime/types/module.hpp"
#include "runtime/types/plan.hpp"

namespace rhizome::runtime {

/// A pointer to a virtual member function is an odd offset into the vtable, which is the same everywhere.
inline bool isVirtualCall(Word::Kind kind, Address value) {
  return kind == Word::Kind::MemberFunction && value % 2 == 1;
}

class Symbols {
 public:
  /// How far before its address point a vtable has the offset of the complete object, in the Itanium ABI.
  static constexpr std::uint64_t offsetToTop = 2 * sizeof(Address);

  explicit Symbols(const Module& module);

  /// An address with no counterpart on the device becomes a "foreign" value, which kernels can only copy.
  [[nodiscard]] Address toDevice(Word::Kind kind, Address host) const;
  /// Empty unless `device` is foreign or has a fixed meaning.
  [[nodiscard]] std::optional<Address> toHost(Word::Kind kind, Address device) const;
  [[nodiscard]] static bool isForeign(Address device);

  /// The class of the objects that have this vtable pointer on the host, or `format::none`.
  [[nodiscard]] format::TypeId typeWithVtable(Address host) const;
  /// For reports: the name of the function that a word points to on the host.
  [[nodiscard]] std::string functionName(Word::Kind kind, Address host) const;

 private:
  /// Addresses from `from` to `from + size`, inclusive, and what they stand for.
  struct Range {
    Address from;
    std::uint64_t size;
    std::uint64_t meaning;
  };

  static const Range* find(const std::vector<Range>& ranges, Address address);

  const Module& module_;
  std::vector<Range> staticsByHost_;
  std::vector<Range> staticsByDevice_;
  std::vector<Range> vtables_;          ///< To types.
  std::vector<Range> functionsByHost_;  ///< To indices in `Catalog::functions`.
  std::vector<Range> functionsById_;    ///< To host addresses.
};

}  // namespace rhizome::runtime
