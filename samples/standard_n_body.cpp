// A star cluster under gravity, in standard C++ alone. The word STDPAR in CMakeLists.txt lets it use a device.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <execution>
#include <iostream>
#include <random>
#include <string>
#include <vector>

struct Star {
  float x, y, z;
};

constexpr float timeStep = 1e-3F;
constexpr float softening = 1e-2F;

/// All stars have the same mass, and 1 in total.
void advance(std::vector<Star>& places, std::vector<Star>& speeds) {
  const Star* const all = places.data();
  const std::size_t count = places.size();
  const auto accelerate = [all, count](const Star& star, const Star& speed) {
    Star pull{};
    for (std::size_t other = 0; other < count; ++other) {
      const Star way{all[other].x - star.x, all[other].y - star.y, all[other].z - star.z};
      const float squared = way.x * way.x + way.y * way.y + way.z * way.z + softening;
      const float strength = 1 / (squared * std::sqrt(squared));
      pull = {pull.x + strength * way.x, pull.y + strength * way.y, pull.z + strength * way.z};
    }
    const float scale = timeStep / count;
    return Star{speed.x + scale * pull.x, speed.y + scale * pull.y, speed.z + scale * pull.z};
  };
  const auto move = [](const Star& star, const Star& speed) {
    return Star{star.x + timeStep * speed.x, star.y + timeStep * speed.y, star.z + timeStep * speed.z};
  };
  // The first call is long, and soon moves to a GPU. The second is short, and stays on the host.
  std::transform(std::execution::par, places.begin(), places.end(), speeds.begin(), speeds.begin(), accelerate);
  std::transform(std::execution::par_unseq, places.begin(), places.end(), speeds.begin(), places.begin(), move);
}

int main(int argc, char** argv) {
  const std::size_t count = argc > 1 ? std::stoul(argv[1]) : 2048;
  std::mt19937 random(1);
  std::normal_distribution<float> coordinate;
  std::vector<Star> places(count);
  std::vector<Star> speeds(count);
  for (Star& star : places) star = {coordinate(random), coordinate(random), coordinate(random)};

  for (int step = 1; step <= 8; ++step) {
    const auto start = std::chrono::steady_clock::now();
    advance(places, speeds);
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    std::cout << "step " << step << " of " << count << " stars: " << time.count() << " ms\n";
  }

  // The cluster falls inward, and its centre stays at rest.
  double drift = 0;
  double fall = 0;
  for (std::size_t star = 0; star < count; ++star) {
    drift += speeds[star].x;
    fall -= speeds[star].x * places[star].x;
  }
  return std::abs(drift) < 1e-3 * fall ? 0 : 1;
}
