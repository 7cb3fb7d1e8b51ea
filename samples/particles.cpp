// Three kinds of particle start out mixed. Each attracts its own kind, so they separate into drops. Forces reach no
// further than the width of a cell, and so each step sorts the particles by cell and looks only in the nearest nine.
#include <algorithm>
#include <array>
#include <cstddef>
#include <random>
#include <rhizome/algorithm.hpp>
#include <utility>
#include <vector>

#include "picture.hpp"
#include "sample.hpp"

using rhizome::float2;

constexpr int columns = 48, rows = 24, cells = columns * rows;  // Each cell is 1 wide and 1 high.
constexpr float timeStep = 0.05F;

struct Particle {
  float2 position, velocity;
  int kind;

  int column() const { return static_cast<int>(position.x); }
  int row() const { return static_cast<int>(position.y); }
  int cell() const { return row() * columns + column(); }

  /// All repel at close range. Further out, like attracts like.
  float2 forceFrom(const Particle& other) const {
    const float2 away = position - other.position;
    const float distance = length(away);
    if (distance == 0 || distance >= 1) return {};
    const float repulsion = 40 * std::max(0.45F - distance, 0.0F);
    const float attraction = (kind == other.kind ? 1.5F : -1.0F) * (1 - distance);
    return away * ((repulsion - attraction) / distance);
  }

  /// One step later, with friction, and inside the walls.
  Particle movedBy(float2 force) const {
    const float2 speed = 0.95F * velocity + timeStep * force;
    const float2 to = position + timeStep * speed;
    return {{std::clamp(to.x, 0.1F, columns - 0.1F), std::clamp(to.y, 0.1F, rows - 0.1F)}, speed, kind};
  }
};

std::vector<Particle> simulate(const rhizome::Device& device, std::vector<Particle> now, int steps) {
  std::vector<Particle> next(now.size());
  std::vector<int> cellOf(now.size());
  std::vector<std::size_t> starts(cells + 1);  // Cell c has the particles from starts[c] up to starts[c + 1].

  const auto findStart = [&](std::size_t cell) {
    starts[cell] = std::ranges::lower_bound(cellOf, static_cast<int>(cell)) - cellOf.begin();
  };
  const auto move = [&](std::size_t i) {
    const Particle self = now[i];
    const int left = std::max(self.column() - 1, 0), right = std::min(self.column() + 1, columns - 1);
    float2 force{};
    for (int row = std::max(self.row() - 1, 0); row <= std::min(self.row() + 1, rows - 1); ++row)
      for (std::size_t j = starts[row * columns + left]; j < starts[row * columns + right + 1]; ++j)
        force += self.forceFrom(now[j]);
    next[i] = self.movedBy(force);
  };

  rhizome::Mirror mirror(device);
  for (int step = 0; step < steps; ++step) {
    rhizome::transform(mirror, now, cellOf.begin(), [](const Particle& particle) { return particle.cell(); });
    rhizome::sort_by_key(mirror, cellOf.begin(), cellOf.end(), now.begin());
    mirror.run(findStart, starts.size());
    mirror.run(move, now.size());
    std::swap(now, next);  // The mirror follows, and no particle is copied.
  }
  mirror.pull(now);
  return now;
}

std::vector<Particle> scattered(int count) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> x(0.1F, columns - 0.1F), y(0.1F, rows - 0.1F);
  std::vector<Particle> particles(count);
  for (int i = 0; i < count; ++i) particles[i] = {{x(random), y(random)}, {}, i % 3};
  return particles;
}

void draw(const std::vector<Particle>& particles) {
  constexpr std::array<Pixel, 3> colours{{{255, 183, 3}, {33, 158, 188}, {239, 71, 111}}};
  constexpr int pixelsPerCell = 16, margin = 2;
  Picture picture(columns * pixelsPerCell + 2 * margin, rows * pixelsPerCell + 2 * margin);
  for (const Particle& particle : particles) {
    const int x = margin + static_cast<int>(particle.position.x * pixelsPerCell);
    const int y = margin + static_cast<int>(particle.position.y * pixelsPerCell);
    for (int dy = -margin; dy <= margin; ++dy)
      for (int dx = -margin; dx <= margin; ++dx)
        if (dx * dx + dy * dy <= 5) picture.at(x + dx, y + dy) = colours[particle.kind];
  }
  picture.save("particles.png");
}

rhizome::Report separateKinds(const rhizome::Device& device) {
  const int steps = 300;
  const std::vector<Particle> start = scattered(8000);
  const std::vector<Particle> end = simulate(device, start, steps);
  draw(end);
  // The sort is stable, so forces are added in the same order on every device, and even chaos comes out the same.
  return rhizome::compare(simulate(rhizome::Device::host(), start, steps), end);
}

int main() { return runSample(separateKinds); }
