// Names a place in a graph as C++ would: `rows[2].weight`, `root->left->value`. A traversal keeps only a link from each
// region to its parent; the text is made when something is reported.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "runtime/types/plans.hpp"

namespace rhizome::runtime {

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

/// Throws the `GraphError` for the value at `path`.
[[noreturn]] void throwRefusal(const std::string& path, const CopyError& error);

/// The text of a string in quotes, shortened if it is long.
std::string quoted(const Memory& memory, const Contents& text);

/// The name of a root that was included by pointer: that pointer, which leads `offset` bytes into it. The root's
/// `Region::from` is the index of its name.
struct ArrayName {
  std::string pointer;
  std::uint64_t offset = 0;
};

/// The "first" or "second" of the pair in a map's node, with its offset in the node.
Subobject partOfNode(const Plan& node, std::string_view name);

/// Where a path to some address ends.
enum class PathEnd : std::uint8_t {
  Value,   ///< At the innermost value there.
  Holder,  ///< At the pointer, container or variable whose memory that is.
};

class Paths {
 public:
  Paths(const Plans& plans, const Memory& memory, std::span<const Region> regions,
        std::span<const ArrayName> arrayNames = {})
      : plans_(plans), memory_(memory), regions_(regions), arrayNames_(arrayNames) {}

  /// The innermost value at `address` in a region. `bit` tells bit-fields apart.
  [[nodiscard]] Expression to(std::uint32_t region, Address address, unsigned bit = 0) const;
  /// Searches all regions for `address`, which may be the end of one. Nothing if none has it.
  [[nodiscard]] std::optional<std::string> find(Address address, PathEnd wanted) const;
  /// Throws the `GraphError` for what lies at `address` in a region.
  [[noreturn]] void refuse(std::uint32_t region, Address address, const CopyError& error) const;
  /// The same for the pointer or container that reached `held`. `held` itself need not be among the regions.
  [[noreturn]] void refuseHolder(const Region& held, const CopyError& error) const;
  /// For an array that was included by pointer: the value of that pointer, or the start of that view.
  [[nodiscard]] Address pointerInto(const Region& array) const;

 private:
  struct Step {
    std::uint32_t region;
    Address address;
  };

  void enterRoot(Expression& path, const Step& step) const;
  /// Returns the part of the element that the path has come to.
  Subobject enterElement(Expression& path, const Rule& rule, const Step& step) const;
  [[nodiscard]] std::uint64_t positionOf(const Rule& rule, const Step& step) const;

  const Plans& plans_;
  const Memory& memory_;
  std::span<const Region> regions_;
  std::span<const ArrayName> arrayNames_;
};

}  // namespace rhizome::runtime
