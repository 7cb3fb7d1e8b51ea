// Translates addresses that have a fixed meaning in a module, such as vtables and functions, between host and device.
#pragma once

#include <optional>
#include <vector>

#include "runtime/graph/module.hpp"
#include "runtime/graph/plan.hpp"

namespace rhizome::graph {

class Symbols {
 public:
  explicit Symbols(const Module& module);

  /// An address with no counterpart on the device crosses it as a foreign value, which kernels only copy.
  [[nodiscard]] Address toDevice(Word::Kind kind, Address host) const;
  /// Empty unless `device` is foreign or has a fixed meaning.
  [[nodiscard]] std::optional<Address> toHost(Word::Kind kind, Address device) const;

 private:
  struct Range {
    Address host;
    Address device;
    std::uint64_t size;
  };

  /// The range that holds `address` on that side, or ends there.
  static const Range* find(const std::vector<Range>& ranges, Address Range::* side, Address address);

  std::vector<Range> byHost_;
  std::vector<Range> byDevice_;
};

}  // namespace rhizome::graph
