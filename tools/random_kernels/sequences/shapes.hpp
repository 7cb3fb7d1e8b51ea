// The polymorphic objects of a sequence, with single, multiple and virtual inheritance.
#pragma once

#include "supply.hpp"

namespace random_kernels {

struct Shape {
  explicit Shape(Supply& supply) : tag(supply.number<std::uint32_t>()) {}
  virtual ~Shape() = default;
  /// Depends on every member.
  virtual std::uint64_t measure() const { return tag; }
  virtual int sides() const { return 0; }
  virtual void grow(std::uint64_t by) { tag += by; }

  std::uint32_t tag;
};

struct Box : Shape {
  explicit Box(Supply& supply) : Shape(supply), width(supply.number<float>()), depth(supply.number<std::uint16_t>()) {}
  std::uint64_t measure() const override { return tag + static_cast<std::uint64_t>(width) * 3 + depth * 5; }
  int sides() const override { return 4; }
  void grow(std::uint64_t by) override { depth += by; }

  float width;
  std::uint16_t depth;
};

struct Polygon : Shape {
  explicit Polygon(Supply& supply)
      : Shape(supply), corners(supply.row<std::vector<int>>([&] { return supply.number<int>(); })) {}
  std::uint64_t measure() const override {
    std::uint64_t hash = tag;
    for (const int corner : corners) fold(hash, corner);
    return hash;
  }
  int sides() const override { return static_cast<int>(corners.size()); }

  std::vector<int> corners;
};

struct Label {
  virtual ~Label() = default;
  std::uint64_t code = 9;
};

/// Its `Shape` is not at its start.
struct LabelledBox : Label, Box {
  using Box::Box;
  std::uint64_t measure() const override { return Box::measure() * 7 + code; }
  void grow(std::uint64_t by) override { code += by; }
};

struct Left : virtual Shape {
  explicit Left(Supply& supply) : Shape(supply), left(supply.number<std::uint8_t>()) {}
  std::uint64_t measure() const override { return tag * 11 + left; }

  std::uint8_t left;
};

struct Right : virtual Shape {
  explicit Right(Supply& supply) : Shape(supply), right(supply.number<std::uint64_t>()) {}
  int sides() const override { return static_cast<int>(right % 9); }
  void grow(std::uint64_t by) override { right += by; }

  std::uint64_t right;
};

struct Diamond : Right, Left {
  explicit Diamond(Supply& supply) : Shape(supply), Right(supply), Left(supply) {}
  std::uint64_t measure() const override { return Left::measure() * 13 + right; }
};

template <class Base>
std::unique_ptr<Base> anyShape(Supply& supply) {
  const std::size_t choice = supply.classOutOf(6);
  if constexpr (std::is_same_v<Base, Shape>) {
    if (choice == 0) return std::make_unique<Shape>(supply);
    if (choice == 1) return std::make_unique<Box>(supply);
    if (choice == 2) return std::make_unique<Polygon>(supply);
    if (choice == 3) return std::make_unique<LabelledBox>(supply);
  }
  if (choice % 2 == 0) return std::make_unique<Left>(supply);
  return std::make_unique<Diamond>(supply);
}

}  // namespace random_kernels
