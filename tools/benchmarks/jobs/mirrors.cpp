// Object graphs that a kernel changes in place, to time a mirror beside `Device::run`.
#include <numeric>

#include "tools/benchmarks/jobs/jobs.hpp"

namespace rhizome::benchmark::mirrored {

std::string wordOf(Noise& noise) { return std::string(4 + noise.below(40), static_cast<char>('a' + noise.below(26))); }

struct Row {
  explicit Row(Noise& noise) : values(1 + noise.below(63), noise.below(100)) {}
  void step() {
    for (unsigned& value : values) value = value * 3 + 1;
  }
  [[nodiscard]] std::size_t digest() const { return std::accumulate(values.begin(), values.end(), std::size_t{0}); }

  std::vector<unsigned> values;
};

struct Word {
  explicit Word(Noise& noise) : text(wordOf(noise)) {}
  void step() {
    for (char& letter : text) letter = static_cast<char>('a' + (letter + 1) % 26);
  }
  [[nodiscard]] std::size_t digest() const { return std::hash<std::string>()(text); }

  std::string text;
};

/// A member that no kernel names stays on the host.
template <bool UsesName>
struct Body {
  explicit Body(Noise& noise) : velocity(noise.below(100)), name(wordOf(noise)) {}
  void step() {
    position += velocity;
    if constexpr (UsesName) position += name.back();
  }
  [[nodiscard]] std::size_t digest() const { return position + name.size(); }

  std::size_t position = 0;
  std::size_t velocity;
  std::string name;
};

struct Shape {
  virtual ~Shape() = default;
  virtual void grow() = 0;
  [[nodiscard]] virtual std::size_t area() const = 0;
};
struct Square final : Shape {
  void grow() override { side += 1; }
  [[nodiscard]] std::size_t area() const override { return side * side; }
  std::size_t side = 1;
};
struct Rectangle final : Shape {
  void grow() override { width += height; }
  [[nodiscard]] std::size_t area() const override { return width * height; }
  std::size_t width = 1, height = 2;
};
/// It owns memory of its own, so an array with one of these cannot be packed.
struct Polygon final : Shape {
  void grow() override { ++sides[0]; }
  [[nodiscard]] std::size_t area() const override { return sides[0]; }
  std::vector<std::size_t> sides{3, 4, 5};
};

template <class Other>
struct AnyShape {
  explicit AnyShape(Noise& noise)
      : shape(noise.below(2) == 0 ? std::unique_ptr<Shape>(new Square) : std::make_unique<Other>()) {}
  void step() { shape->grow(); }
  [[nodiscard]] std::size_t digest() const { return shape->area(); }

  std::unique_ptr<Shape> shape;
};

template <class Element>
struct RHIZOME_KERNEL StepEach {
  explicit StepEach(std::size_t count) {
    Noise noise;
    elements.reserve(count);
    while (elements.size() < count) elements.emplace_back(noise);
  }
  void gpuMethod() { elements[globalId()].step(); }
  [[nodiscard]] std::size_t digest() const {
    std::size_t all = 0;
    for (const Element& element : elements) all = all * 31 + element.digest();
    return all;
  }

  std::vector<Element> elements;
};

template <class Element>
constexpr auto jobOf = mirrorJobOf<StepEach<Element>>;

}  // namespace rhizome::benchmark::mirrored

std::vector<rhizome::benchmark::NamedMirrorJob> rhizome::benchmark::mirrorJobs() {
  using namespace mirrored;
  return {{"jagged rows", jobOf<Row>},
          {"strings", jobOf<Word>},
          {"structs with strings", jobOf<Body<true>>},
          {"structs with unused strings", jobOf<Body<false>>},
          {"polymorphic objects", jobOf<AnyShape<Rectangle>>},
          {"polymorphic objects with vectors", jobOf<AnyShape<Polygon>>}};
}
