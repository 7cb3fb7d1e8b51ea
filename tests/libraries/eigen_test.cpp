// Eigen's types as fields and in code. Its SIMD paths are on, so equal bits show that a device follows them.
#include <Eigen/Dense>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

struct Body {
  char tag = 'b';
  Eigen::Vector3f position;
  Eigen::Vector4f colour;
  Eigen::Matrix4d frame;
  Eigen::Vector4i cell;
};

std::vector<Body> randomBodies() {
  std::vector<Body> bodies(16);
  for (Body& body : bodies)
    body = {'b', Eigen::Vector3f::Random(), Eigen::Vector4f::Random(), Eigen::Matrix4d::Random(), {1, -2, 3, 4}};
  return bodies;
}

struct RHIZOME_KERNEL MoveBodies {
  std::vector<Body> bodies = randomBodies();
  Eigen::Matrix4f mixing = Eigen::Matrix4f::Random();
  Eigen::Quaternionf turn = Eigen::Quaternionf::UnitRandom();
  Eigen::Affine3f pose = Eigen::Affine3f(Eigen::Translation3f(1, 2, 3));

  void gpuMethod() {
    Body& body = bodies[globalId()];
    body.position = pose * ((turn * turn) * body.position.cross(Eigen::Vector3f::UnitX()).normalized());
    body.colour = (mixing.inverse() * body.colour).cwiseMax(-0.5F).cwiseMin(0.5F) * body.colour.dot(mixing.col(1));
    body.frame = body.frame.transpose() * body.frame.inverse() + body.frame.cwiseAbs() * body.frame.norm();
    body.cell = body.cell * 3 + (body.colour * 100).array().floor().cast<int>().matrix().cwiseAbs();
    body.tag = static_cast<char>(body.cell.maxCoeff() + body.cell.sum());
  }
};

TEST(Eigen, GivesTheHostsBits) { EXPECT_TRUE(RunsLikeHost(MoveBodies(), 16)); }

struct RHIZOME_KERNEL SolveSystems {
  std::vector<Body> bodies = randomBodies();
  std::vector<Eigen::Vector4d> solutions{16, Eigen::Vector4d::Zero()};

  void gpuMethod() {
    Body& body = bodies[globalId()];
    solutions[globalId()] = body.frame.partialPivLu().solve(body.colour.cast<double>());
    body.colour = body.colour.array().abs().sqrt() + body.colour.array().exp() + body.colour.array().sin();
  }
};

TEST(Eigen, SolvesAndApproximates) { EXPECT_TRUE(RunsLikeHost(SolveSystems(), 16, {.absolute = 1e-5})); }

struct RHIZOME_KERNEL MultiplyRows {
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Random(30, 7);
  Eigen::VectorXd weights = Eigen::VectorXd::Random(7);
  Eigen::VectorXd product = Eigen::VectorXd::Zero(30);

  void gpuMethod() {
    const auto row = static_cast<Eigen::Index>(globalId());
    product[row] = matrix.row(row).dot(weights);
  }
};

TEST(Eigen, DynamicMatricesRunAndRoundTrip) {
  MultiplyRows kernel;
  EXPECT_TRUE(RunsLikeHost(kernel, 30));
  EXPECT_TRUE(kernel.product.isApprox(kernel.matrix * kernel.weights));

  const Graph<MultiplyRows> copy = deserialize<MultiplyRows>(serialize(kernel));
  EXPECT_TRUE(copy->matrix == kernel.matrix && compare(kernel, *copy).ok());
  copy->matrix(29, 6) = 2;
  EXPECT_EQ(compare(kernel, *copy).differenceCount(), 1U);
  copy->weights.resize(0);  // Frees what the graph would otherwise free again.
}

TEST(Eigen, MapsOfSlicesRoundTrip) {
  std::vector<double> values(50, 1);
  const Eigen::Map<Eigen::VectorXd> slice(values.data() + 5, 20);
  const auto copy = deserialize<Eigen::Map<Eigen::VectorXd>>(serialize(slice));
  EXPECT_EQ(copy->sum(), 20);
  values[24] = 9;
  EXPECT_EQ(compare(slice, *copy).differenceCount(), 1U);
}

TEST(Eigen, DynamicMatricesAreForgottenWithTheirOwner) {
  MultiplyRows kernel;
  Mirror mirror(testDevice());
  mirror.run(kernel, 30);
  mirror.forget(kernel);
  kernel.weights.setZero();
  mirror.run(kernel, 30);
  mirror.pull();
  EXPECT_TRUE(kernel.product.isZero());
}

}  // namespace
}  // namespace rhizome::testing
