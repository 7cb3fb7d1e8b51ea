// Which shared objects a mirror drops with their owner.
#include <memory>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing::forgetting {

struct Link {
  int value = 1;
  std::vector<std::shared_ptr<Link>> next = {};
};

/// Reads the values along the first links.
struct RHIZOME_KERNEL Trail {
  std::vector<std::shared_ptr<Link>> starts;
  std::vector<int> seen = std::vector(2, 0);
  void gpuMethod() {
    seen[0] = starts[0]->value;
    seen[1] = starts[0]->next[0]->value;
  }
};

class Forgetting : public ::testing::Test {
 protected:
  Forgetting() : kernel{std::vector(3, std::make_shared<Link>(Link{1, std::vector(2, std::make_shared<Link>())}))} {}

  /// The host's changes show only in what the mirror has dropped.
  std::vector<int> seenAfterForgetting() {
    mirror.run(kernel);
    mirror.pull();
    mirror.forget(kernel);
    outer().value = inner().value = 2;
    mirror.run(kernel);
    mirror.pull();
    return kernel.seen;
  }
  Link& outer() const { return *kernel.starts[0]; }
  Link& inner() const { return *outer().next[0]; }

  Trail kernel;
  Mirror mirror{testDevice()};
};

TEST_F(Forgetting, DropsNestedObjectsWithSeveralOwners) {
  const std::weak_ptr<Link> observer = outer().next[0];
  EXPECT_THAT(seenAfterForgetting(), ElementsAre(2, 2));
  EXPECT_EQ(kernel.starts[0].use_count(), 3);
  EXPECT_EQ(observer.use_count(), 2);
}

TEST_F(Forgetting, DropsCycles) {
  inner().next = {kernel.starts[0], outer().next[0]};
  EXPECT_THAT(seenAfterForgetting(), ElementsAre(2, 2));
  inner().next.clear();
}

TEST_F(Forgetting, KeepsWhatAnOwnerOutsideShares) {
  const std::shared_ptr<Link> outside = outer().next[0];
  EXPECT_THAT(seenAfterForgetting(), ElementsAre(2, 1));
  EXPECT_EQ(outside.use_count(), 3);
}

TEST_F(Forgetting, KeepsACycleThatAnOwnerOutsideLeadsInto) {
  const std::shared_ptr<Link> outside = outer().next[0];
  inner().next = {kernel.starts[0]};
  EXPECT_THAT(seenAfterForgetting(), ElementsAre(1, 1));
  inner().next.clear();
}

}  // namespace rhizome::testing::forgetting
