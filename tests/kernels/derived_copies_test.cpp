// When a mirror keeps derived copies, and that nothing ever sees them differ from their originals.
#include <memory>
#include <random>
#include <rhizome/device_group.hpp>
#include <vector>

#include "tests/kernels/optimized.hpp"
#include "tests/support/environment.hpp"

namespace rhizome::testing::derived_copies {

/// Enough for a launch to specialize its kernel unasked.
constexpr std::size_t count = 8192;

struct Particle {
  unsigned x = 0, speed = 0, charge = 0, others[9] = {};
};

struct World {
  std::vector<Particle> particles;
  std::vector<std::vector<unsigned>> rows;
  std::vector<std::unique_ptr<Particle>> boxes;
  std::vector<unsigned> sums;

  World() : particles(count), rows(count), sums(count) {
    for (unsigned i = 0; i < count; ++i) {
      particles[i] = {i, i % 5, i % 7};
      rows[i].assign(1 + i % 3, i);
      boxes.push_back(std::make_unique<Particle>(particles[i]));
    }
  }

  auto move() {
    return [this](std::size_t i) { particles[i].x += particles[i].speed; };
  }
  auto accelerate() {
    return [this](std::size_t i) { particles[i].speed += particles[i].x % 3 + particles[i].charge; };
  }
  /// Its items are not next to each other, so it uses the original.
  auto scramble() {
    return [this](std::size_t i) { particles[i * 3 % count].charge += particles[i * 3 % count].x++; };
  }
  auto changeOwned() {
    return [this](std::size_t i) { boxes[i]->x += ++rows[i][0]; };
  }
  auto add() {
    return [this](std::size_t i) {
      sums[i] += particles[i].x + boxes[i]->x;
      for (const unsigned term : rows[i]) sums[i] += term;
    };
  }
};

TEST(DerivedCopies, AreBuiltAtTheSecondLaunchAndSharedByKernels) {
  World world;
  Mirror mirror(testDevice());
  EXPECT_EQ(mirror.run(world.move(), count).derivedArrays, 0U);
  EXPECT_EQ(mirror.run(world.accelerate(), count).derivedArrays, 0U);
  for (int round = 0; round < 3; ++round) {
    EXPECT_THAT(mirror.run(world.move(), count).derivedArrays, IfOptimized(1U));
    EXPECT_THAT(mirror.run(world.accelerate(), count).derivedArrays, IfOptimized(1U));
  }
  EXPECT_EQ(mirror.run(world.move(), count - 1).derivedArrays, 0U);
  const ScopedVariable never("RHIZOME_SPECIALIZE", "never");
  EXPECT_EQ(mirror.run(world.move(), count).derivedArrays, 0U);
}

TEST(DerivedCopies, AreGivenUpWhileEachLaunchIsPulled) {
  World world;
  Mirror mirror(testDevice());
  mirror.run(world.move(), count);
  EXPECT_THAT(mirror.run(world.move(), count).derivedArrays, IfOptimized(1U));
  for (int round = 0; round < 8; ++round) {
    mirror.pull(world.particles);
    const Stats stats = mirror.run(world.move(), count);
    EXPECT_TRUE(round < 2 || stats.derivedArrays == 0) << round;
  }
  mirror.pull();
  EXPECT_EQ(world.particles[4].x, 4U + 10 * 4);
}

TEST(DerivedCopies, ServeEachPartOfASplitLaunch) {
  const ScopedVariable always("RHIZOME_SPECIALIZE", "always");
  World world, expected;
  const DeviceGroup group({testDevice(), testDevice()});
  EXPECT_THAT(group.run(world.move(), count).derivedArrays, IfOptimized(1U));
  Device::host().run(expected.move(), count);
  EXPECT_TRUE(compare(world, expected).ok());
}

TEST(DerivedCopies, NameTheChoicesOfTheirVariable) {
  const ScopedVariable wrong("RHIZOME_SPECIALIZE", "yes");
  World world;
  EXPECT_THAT([&] { testDevice().run(world.move(), 1); },
              ::testing::ThrowsMessage<DeviceError>(HasSubstr("never and always")));
}

void takeRandomSteps(unsigned seed) {
  std::mt19937 random(seed);
  World world, expected;
  Mirror mirror(testDevice());
  std::size_t derivedArrays = 0;
  const auto launch = [&](auto kernel) {
    for (unsigned repeats = 1 + random() % 4; repeats > 0; --repeats) {
      derivedArrays += mirror.run((world.*kernel)(), count).derivedArrays;
      for (std::size_t i = 0; i < count; ++i) (expected.*kernel)()(i);
    }
  };
  launch(&World::add);
  for (int step = 0; step < 150; ++step) {
    const std::size_t i = random() % count;
    switch (random() % 9) {
      case 0: launch(&World::move); break;
      case 1: launch(&World::accelerate); break;
      case 2: launch(&World::scramble); break;
      case 3: launch(&World::changeOwned); break;
      case 4:
        mirror.pull(world.particles[i]);
        ASSERT_EQ(world.particles[i].x, expected.particles[i].x) << step;
        break;
      case 5:
        world.particles[i].speed = expected.particles[i].speed = step;
        mirror.push(world.particles[i].speed);
        break;
      case 6:
        mirror.pull(world.rows[i]);
        for (World* one : {&world, &expected}) one->rows[i].push_back(step);
        mirror.push(world.rows[i]);
        break;
      default: launch(&World::add);
    }
  }
  mirror.pull();
  EXPECT_THAT(derivedArrays, IfOptimized(::testing::Gt(50U)));
  EXPECT_TRUE(compare(world, expected).ok());
}

TEST(DerivedCopies, AgreeWithTheHostThroughRandomLaunchesPushesAndPulls) {
  takeRandomSteps(1);
  const ScopedVariable always("RHIZOME_SPECIALIZE", "always");
  takeRandomSteps(2);
}

}  // namespace rhizome::testing::derived_copies
