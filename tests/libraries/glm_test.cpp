// GLM's types as fields and in code: the packed ones, which are plain C++, and the aligned ones, which use SIMD.
#define GLM_FORCE_INTRINSICS
#include <glm/glm.hpp>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_aligned.hpp>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

template <class Vector, class Matrix>
struct RHIZOME_KERNEL ShadeVertices {
  char tag = 's';
  Matrix view{glm::lookAt(glm::vec3(1, 2, 3), glm::vec3(0), glm::vec3(0, 1, 0))};
  glm::quat turn = glm::angleAxis(0.3F, glm::vec3(0, 0, 1));
  std::vector<Vector> points{{1, 2, 3, 1}, {-4.5F, 0.1F, 7, 1}, {0.3F, -0.7F, 0.9F, 1}};
  std::vector<glm::ivec2> pixels{3, glm::ivec2(0)};

  void gpuMethod() {
    Vector& point = points[globalId()];
    const glm::vec3 normal = glm::normalize(glm::cross(turn * glm::vec3(point), glm::vec3(1, 0, 0)));
    point = glm::inverse(view * glm::transpose(view)) * point + Vector(normal, glm::dot(point, point));
    point = glm::mix(glm::clamp(point, -9.0F, 9.0F), glm::floor(glm::abs(point)), 0.25F) * glm::length(point);
    pixels[globalId()] = glm::ivec2(glm::vec2(point.r, point.y) * 100.0F) >> 1;
  }
};

TEST(Glm, GivesTheHostsBits) {
  EXPECT_TRUE(RunsLikeHost(ShadeVertices<glm::vec4, glm::mat4>(), 3));
  EXPECT_TRUE(RunsLikeHost(ShadeVertices<glm::aligned_vec4, glm::aligned_mat4>(), 3));
}

}  // namespace
}  // namespace rhizome::testing
