// A rule says what one kind of pointer or container reaches. Writing, reading back and comparing all ask the same
// rule, over whichever memory they walk.
#pragma once

#include <span>
#include <stdexcept>

#include "runtime/graph/plan.hpp"

namespace rhizome::graph {

/// Why an object cannot be copied. The walk that catches it adds the path.
class Obstacle : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Receives what rules find.
class Tracer {
 public:
  virtual ~Tracer() = default;
  virtual void reach(const Region& region) = 0;
};

class Rule {
 public:
  /// How the contents are compared and named.
  enum class Shape : std::uint8_t {
    Sequence,   ///< `x[3]`
    Pointer,    ///< `*x`, `x->member`; one object or none.
    Reference,  ///< `x`, `x.member`
  };

  explicit Rule(Shape shape) : shape_(shape) {}
  virtual ~Rule() = default;

  [[nodiscard]] Shape shape() const { return shape_; }
  /// Unique among the rules of one `Plans`.
  [[nodiscard]] std::uint32_t id() const { return id_; }
  /// Reports, in order, what the object at `at` reaches. Throws `Obstacle`.
  virtual void trace(const Memory& memory, Address at, Tracer& tracer) const = 0;

 private:
  friend class PlanBuilder;

  Shape shape_;
  std::uint32_t id_ = 0;
};

/// What one slot holds, as its user sees it.
class Contents final : private Tracer {
 public:
  void read(const Rule& rule, const Memory& memory, Address at) {
    regions_.clear();
    count_ = 0;
    rule.trace(memory, at, *this);
  }

  [[nodiscard]] std::span<Region> regions() { return regions_; }
  [[nodiscard]] std::uint64_t count() const { return count_; }

 private:
  void reach(const Region& region) override {
    if (region.isBookkeeping) return;
    regions_.push_back(region);
    count_ += region.count;
  }

  std::vector<Region> regions_;
  std::uint64_t count_ = 0;
};

}  // namespace rhizome::graph
