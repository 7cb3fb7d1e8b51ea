// A path tracer written with no GPU in mind: shapes and materials behind shared_ptr, virtual calls and recursion.
// It uses only + - * / and sqrt, so a device's picture equals the CPU's exactly.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numbers>
#include <optional>
#include <random>
#include <rhizome/rhizome.hpp>
#include <utility>
#include <vector>

namespace tracing {

using Vector = rhizome::float3;
using Colour = rhizome::float3;

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(scrambled(seed)) {}

  float fraction() { return static_cast<float>(engine_() >> 40) / (1 << 24); }

  Vector insideSphere() {
    for (;;) {
      const Vector point = Vector{fraction(), fraction(), fraction()} * 2.0f - 1.0f;
      if (const float square = dot(point, point); square < 1 && square > 1e-6f) return point;
    }
  }

 private:
  /// Neighbouring seeds would give neighbouring pixels related numbers.
  static std::uint64_t scrambled(std::uint64_t seed) {
    seed *= 0x9e3779b97f4a7c15;
    return seed ^ seed >> 29;
  }

  std::linear_congruential_engine<std::uint64_t, 6364136223846793005, 1442695040888963407, 0> engine_;
};

struct Ray {
  Vector origin, direction;  ///< The direction has length 1.
};

/// Where a ray meets a surface. The normal points out of the shape.
struct Hit {
  Vector point, normal, incoming;

  Vector reflected() const { return incoming - normal * (2 * dot(incoming, normal)); }
};

struct Bounce {
  Vector direction;
  Colour tint;
};

struct Material {
  virtual ~Material() = default;
  /// Nothing if the ray is absorbed.
  virtual std::optional<Bounce> scatter(const Hit& hit, Dice& dice) const = 0;
};

class Matte : public Material {
 public:
  explicit Matte(Colour colour) : colour_(colour) {}

  std::optional<Bounce> scatter(const Hit& hit, Dice& dice) const override {
    return Bounce{hit.normal + normalize(dice.insideSphere()) * 0.999f, colour_};
  }

 private:
  Colour colour_;
};

class Metal : public Material {
 public:
  Metal(Colour colour, float roughness) : colour_(colour), roughness_(roughness) {}

  std::optional<Bounce> scatter(const Hit& hit, Dice& dice) const override {
    const Vector direction = hit.reflected() + dice.insideSphere() * roughness_;
    if (dot(direction, hit.normal) <= 0) return std::nullopt;
    return Bounce{direction, colour_};
  }

 private:
  Colour colour_;
  float roughness_;
};

class Glass : public Material {
 public:
  explicit Glass(float refractiveIndex) : index_(refractiveIndex) {}

  std::optional<Bounce> scatter(const Hit& hit, Dice& dice) const override {
    const bool enters = dot(hit.incoming, hit.normal) < 0;
    const Vector facing = enters ? hit.normal : -hit.normal;
    const float cosine = -dot(hit.incoming, facing);
    const Vector sideways = (hit.incoming + facing * cosine) * (enters ? 1 / index_ : index_);
    const float onwardSquared = 1 - dot(sideways, sideways);
    const bool reflects = onwardSquared < 0 || dice.fraction() < reflectance(cosine);
    return Bounce{reflects ? hit.reflected() : sideways - facing * std::sqrt(onwardSquared), {1, 1, 1}};
  }

 private:
  /// Schlick's approximation.
  float reflectance(float cosine) const {
    const float headOn = (1 - index_) * (1 - index_) / ((1 + index_) * (1 + index_));
    const float slant = 1 - cosine;
    return headOn + (1 - headOn) * slant * slant * slant * slant * slant;
  }

  float index_;
};

/// Squares of two other materials.
class Chequer : public Material {
 public:
  Chequer(std::shared_ptr<const Material> even, std::shared_ptr<const Material> odd)
      : even_(std::move(even)), odd_(std::move(odd)) {}

  std::optional<Bounce> scatter(const Hit& hit, Dice& dice) const override {
    const auto square = static_cast<long>(std::floor(hit.point.x) + std::floor(hit.point.z));
    return (square % 2 == 0 ? even_ : odd_)->scatter(hit, dice);
  }

 private:
  std::shared_ptr<const Material> even_, odd_;
};

struct Shape {
  /// Anything nearer is the surface that the ray has just left.
  static constexpr float leastDistance = 1e-3f;

  virtual ~Shape() = default;
  /// Below `leastDistance` if the ray misses.
  virtual float distanceAlong(const Ray& ray) const = 0;
  virtual Vector normalAt(Vector point) const = 0;
};

class Sphere : public Shape {
 public:
  Sphere(Vector centre, float radius) : centre_(centre), radius_(radius) {}

  float distanceAlong(const Ray& ray) const override {
    const Vector toCentre = centre_ - ray.origin;
    const float middle = dot(toCentre, ray.direction);
    const float halfChordSquared = radius_ * radius_ - dot(toCentre, toCentre) + middle * middle;
    if (halfChordSquared < 0) return 0;
    const float halfChord = std::sqrt(halfChordSquared);
    return middle - halfChord > leastDistance ? middle - halfChord : middle + halfChord;
  }

  Vector normalAt(Vector point) const override { return normalize(point - centre_); }

 private:
  Vector centre_;
  float radius_;
};

struct Floor : Shape {
  float distanceAlong(const Ray& ray) const override {
    return ray.direction.y < 0 ? -ray.origin.y / ray.direction.y : 0;
  }
  Vector normalAt(Vector) const override { return {0, 1, 0}; }
};

class Scene {
 public:
  void add(std::shared_ptr<const Shape> shape, std::shared_ptr<const Material> material) {
    bodies_.push_back({std::move(shape), std::move(material)});
  }

  /// The mean of `rays` paths through one pixel of a picture, with linear intensities from 0 to 1.
  Colour pixel(std::size_t column, std::size_t row, std::size_t width, std::size_t height, int rays) const {
    const Vector ahead = normalize(target_ - eye_);
    const Vector right = normalize(cross(ahead, Vector{0, 1, 0}));
    const Vector down = cross(ahead, right);
    const float pixelSize = viewWidth_ / width;

    Dice dice(row * width + column);
    Colour sum{};
    for (int ray = 0; ray < rays; ++ray) {
      const float x = (column + dice.fraction() - width / 2.0f) * pixelSize;
      const float y = (row + dice.fraction() - height / 2.0f) * pixelSize;
      sum += trace({eye_, normalize(ahead + right * x + down * y)}, mostBounces_, dice);
    }
    return sum / static_cast<float>(rays);
  }

 private:
  struct Body {
    std::shared_ptr<const Shape> shape;
    std::shared_ptr<const Material> material;
  };

  static Colour sky(Vector direction) { return Colour{1, 1, 1} - Colour{0.7f, 0.45f, 0} * std::max(direction.y, 0.0f); }

  Colour trace(const Ray& ray, int bouncesLeft, Dice& dice) const {
    const Body* nearest = nullptr;
    float reach = 1e4f;
    for (const Body& body : bodies_) {
      if (const float distance = body.shape->distanceAlong(ray); distance > Shape::leastDistance && distance < reach) {
        nearest = &body;
        reach = distance;
      }
    }
    if (!nearest) return sky(ray.direction);
    if (bouncesLeft == 0) return {};

    const Vector point = ray.origin + ray.direction * reach;
    const auto bounce = nearest->material->scatter({point, nearest->shape->normalAt(point), ray.direction}, dice);
    if (!bounce) return {};
    return bounce->tint * trace({point, normalize(bounce->direction)}, bouncesLeft - 1, dice);
  }

  std::vector<Body> bodies_;
  Vector eye_{0, 3.2f, 9}, target_{0, 0.6f, 0};
  float viewWidth_ = 0.95f;
  int mostBounces_ = 12;
};

/// Three large spheres and a ring of small ones, which share their materials, on a chequered floor.
inline Scene marbles() {
  using std::make_shared;
  const auto glass = make_shared<Glass>(1.5f);
  const auto gold = make_shared<Metal>(Colour{0.9f, 0.65f, 0.25f}, 0.15f);
  const auto green = make_shared<Matte>(Colour{0.1f, 0.45f, 0.15f});
  const std::vector<std::shared_ptr<const Material>> palette{make_shared<Matte>(Colour{0.75f, 0.1f, 0.08f}), glass,
                                                             gold, make_shared<Matte>(Colour{0.08f, 0.2f, 0.7f}),
                                                             green};

  Scene scene;
  scene.add(make_shared<Floor>(), make_shared<Chequer>(make_shared<Matte>(Colour{0.8f, 0.8f, 0.75f}),
                                                       make_shared<Matte>(Colour{0.25f, 0.25f, 0.3f})));
  scene.add(make_shared<Sphere>(Vector{-2.1f, 1, 0}, 1.0f), green);
  scene.add(make_shared<Sphere>(Vector{0, 1, 0.4f}, 1.0f), glass);
  scene.add(make_shared<Sphere>(Vector{2.1f, 1, 0}, 1.0f), make_shared<Metal>(Colour{0.85f, 0.85f, 0.9f}, 0.0f));
  constexpr int ringSize = 20;
  for (int index = 0; index < ringSize; ++index) {
    const float angle = 2 * std::numbers::pi_v<float> * index / ringSize;
    scene.add(make_shared<Sphere>(Vector{3.6f * std::cos(angle), 0.28f, 2.5f * std::sin(angle)}, 0.28f),
              palette[index % palette.size()]);
  }
  return scene;
}

}  // namespace tracing
