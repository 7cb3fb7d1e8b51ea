// A virtual call on each of a `vector<unique_ptr<Shape>>`, whose three classes come in random order.
#include "tools/benchmarks/object_job.hpp"

namespace rhizome::benchmark {

struct FlatShape {
  std::uint8_t tag;
  float a, b;
};

struct Shape {
  virtual ~Shape() = default;
  [[nodiscard]] virtual float area() const = 0;
  [[nodiscard]] virtual FlatShape flattened() const = 0;  ///< Only for the hand-written form.
};

struct Circle : Shape {
  explicit Circle(float r) : radius(r) {}
  [[nodiscard]] float area() const override { return 3.14159F * radius * radius; }
  [[nodiscard]] FlatShape flattened() const override { return {0, radius, radius}; }
  float radius;
};

struct Rectangle : Shape {
  Rectangle(float w, float h) : width(w), height(h) {}
  [[nodiscard]] float area() const override { return width * height; }
  [[nodiscard]] FlatShape flattened() const override { return {1, width, height}; }
  float width, height;
};

struct Triangle : Shape {
  Triangle(float b, float h) : base(b), height(h) {}
  [[nodiscard]] float area() const override { return 0.5F * base * height; }
  [[nodiscard]] FlatShape flattened() const override { return {2, base, height}; }
  float base, height;
};

struct RHIZOME_KERNEL ShapeAreas {
  std::vector<std::unique_ptr<Shape>> shapes;
  std::vector<float> areas;

  void gpuMethod() {
    const std::size_t i = globalId();
    areas[i] = shapes[i]->area();
  }
};

namespace {

constexpr const char* shapeAreasSource = R"(
kernel void run(global const uchar4* restrict tags, global const float4* restrict a, global const float4* restrict b,
                global float4* restrict areas) {
  const size_t i = get_global_id(0);
  const uchar4 bytes = tags[i];
  const int4 tag = (int4)(bytes.x, bytes.y, bytes.z, bytes.w);
  areas[i] = (tag == 0 ? (float4)3.14159f : tag == 1 ? (float4)1 : (float4)0.5f) * a[i] * b[i];
})";

HandWritten shapeAreasByHand(ShapeAreas& kernel) {
  const std::size_t count = kernel.shapes.size();
  const auto tags = std::make_shared<std::vector<std::uint8_t>>(count);
  const auto a = std::make_shared<std::vector<float>>(count), b = std::make_shared<std::vector<float>>(count);
  const auto flatten = [&kernel, tags, a, b, count] {
    for (std::size_t i = 0; i < count; ++i) {
      const FlatShape shape = kernel.shapes[i]->flattened();
      (*tags)[i] = shape.tag;
      (*a)[i] = shape.a;
      (*b)[i] = shape.b;
    }
  };
  const std::vector arguments{input(*tags), input(*a), input(*b), output(kernel.areas)};
  return {shapeAreasSource, Range(count / 4).groupedBy(256), arguments, flatten};
}

std::unique_ptr<Shape> randomShape(Noise& noise) {
  const float a = noise.fraction(), b = noise.fraction();
  const std::uint32_t kind = noise.below(3);
  if (kind == 0) return std::make_unique<Circle>(a);
  if (kind == 1) return std::make_unique<Rectangle>(a, b);
  return std::make_unique<Triangle>(a, b);
}

}  // namespace

ObjectJob shapeAreas(std::size_t count) {
  const auto kernel = std::make_shared<ShapeAreas>();
  Noise noise;
  kernel->shapes.resize(count);
  for (std::unique_ptr<Shape>& shape : kernel->shapes) shape = randomShape(noise);
  kernel->areas.resize(count);

  ObjectJob job(kernel, kernel->areas, count);
  job.byHand = [kernel](DeviceType) { return shapeAreasByHand(*kernel); };
  return job;
}

}  // namespace rhizome::benchmark
