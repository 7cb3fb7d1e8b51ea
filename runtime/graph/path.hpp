// Names a place in a graph as C++ would: `rows[2].weight`, `root->left->value`. Walks keep only a link from each
// region to its parent; the text is made when something is reported.
#pragma once

#include <span>
#include <string>

#include "runtime/graph/plans.hpp"

namespace rhizome::graph {

/// An expression, built from the root outwards.
class Expression {
 public:
  void member(std::string_view name);
  void index(std::string_view index);
  void get(std::uint64_t index);
  void dereference() { ++dereferences_; }
  /// Stands for steps that are left out.
  void skip(std::size_t steps);
  [[nodiscard]] std::string text() const;

 private:
  /// Puts the text in a form that `.` or `[]` may follow.
  void bracket();

  std::string text_;
  std::size_t dereferences_ = 0;
};

class Paths {
 public:
  Paths(const Plans& plans, const Memory& memory, std::span<const Region> regions)
      : plans_(plans), memory_(memory), regions_(regions) {}

  /// The innermost value at `address` in a region. `bit` tells bit-fields apart.
  [[nodiscard]] Expression to(std::uint32_t region, Address address, unsigned bit = 0) const;
  /// The pointer or container that reached a region.
  [[nodiscard]] Expression toHolderOf(std::uint32_t region) const;
  /// Throws the `GraphError` for what lies at `address` in a region.
  [[noreturn]] void refuse(std::uint32_t region, Address address, const Obstacle& obstacle) const;

 private:
  struct Step {
    std::uint32_t region;
    Address address;
  };

  void enterElement(Expression& path, const Rule& rule, const Step& step) const;

  const Plans& plans_;
  const Memory& memory_;
  std::span<const Region> regions_;
};

}  // namespace rhizome::graph
