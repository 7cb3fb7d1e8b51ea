#include "tools/benchmarks/stdpar/programs.hpp"

#include <algorithm>
#include <cmath>
#include <execution>
#include <numeric>
#include <ranges>

namespace rhizome::benchmark {
namespace {

using std::execution::par_unseq;

std::shared_ptr<std::vector<float>> numbers(std::size_t count) {
  auto made = std::make_shared<std::vector<float>>(count);
  for (std::size_t index = 0; index < count; ++index) (*made)[index] = static_cast<float>(index * 7919 % 10007) / 10007;
  return made;
}

/// libstdc++ 12 runs the iterators of `views::iota` on one core, so this takes its indices from a vector.
StandardProgram nBody(std::size_t count) {
  const auto places = numbers(3 * count);
  const auto speeds = numbers(3 * count);
  std::vector<std::size_t> bodies(count);
  std::iota(bodies.begin(), bodies.end(), 0);
  const auto accelerate = [count, place = places->data(), speed = speeds->data()](std::size_t body) {
    float pull[3] = {};
    for (std::size_t other = 0; other < count; ++other) {
      const float x = place[3 * other] - place[3 * body];
      const float y = place[3 * other + 1] - place[3 * body + 1];
      const float z = place[3 * other + 2] - place[3 * body + 2];
      const float squared = x * x + y * y + z * z + 0.01F;
      const float strength = 1 / (squared * std::sqrt(squared));
      pull[0] += strength * x;
      pull[1] += strength * y;
      pull[2] += strength * z;
    }
    for (std::size_t axis = 0; axis < 3; ++axis) speed[3 * body + axis] += 1e-6F * pull[axis];
  };
  return {"an n-body step", true, speeds, [=] {
            std::for_each(par_unseq, bodies.begin(), bodies.end(), accelerate);
            for (std::size_t index = 0; index < places->size(); ++index) (*places)[index] += 1e-3F * (*speeds)[index];
          }};
}

StandardProgram blend(const char* name, std::size_t length, std::size_t calls) {
  const auto x = numbers(length);
  const auto y = numbers(length);
  return {name, false, y, [=] {
            for (std::size_t call = 0; call < calls; ++call)
              std::transform(par_unseq, x->begin(), x->end(), y->begin(), y->begin(),
                             [](float left, float right) { return left + 0.5F * right; });
          }};
}

StandardProgram overIndices(std::size_t calls) {
  const auto y = numbers(64);
  return {"calls on 64 indices", false, y, [=] {
            const auto indices = std::views::iota(std::size_t{0}, y->size());
            for (std::size_t call = 0; call < calls; ++call)
              std::for_each(par_unseq, indices.begin(), indices.end(),
                            [value = y->data()](std::size_t index) { value[index] = std::sqrt(value[index] + 1); });
          }};
}

}  // namespace

std::vector<StandardProgram> PROGRAM_LIST(const ProgramSizes& sizes) {
  return {nBody(sizes.bodies), overIndices(sizes.shortCalls),
          blend("calls on 1,000 floats", 1000, sizes.shortCalls / 10),
          blend("a call that is bound by memory", sizes.longArray, 1)};
}

}  // namespace rhizome::benchmark
