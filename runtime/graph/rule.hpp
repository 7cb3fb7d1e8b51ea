// A rule says what one kind of pointer or container reaches. Writing, reading back and comparing all ask the same
// rule, over whichever memory they walk.
#pragma once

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
  /// Reports, in order, what the object at `at` reaches. Throws `Obstacle`.
  virtual void trace(const Memory& memory, Address at, Tracer& tracer) const = 0;

 private:
  Shape shape_;
};

}  // namespace rhizome::graph
