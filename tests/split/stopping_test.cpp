// A timeout or a stop token ends every part. Every rank gets the error, and nothing changes.
#include <thread>

#include "tests/split/team.hpp"

namespace rhizome::testing {
namespace {

using namespace std::chrono_literals;

struct RHIZOME_KERNEL StallFrom {
  std::size_t first;
  std::vector<int> marks = std::vector<int>(64);

  void gpuMethod() {
    marks[globalId()] = 1;
    while (globalId() >= first) {
    }
  }
};

TEST(Stops, ReachEveryPartAndEveryRank) {
  for (const std::size_t first : {0, 63}) {
    EXPECT_THAT(failureOf<Cancelled>(StallFrom{first}, 64, {.timeout = 50ms}), HasSubstr("timeout of 50 ms"));
    std::stop_source source;
    const std::jthread stopper([&] {
      std::this_thread::sleep_for(100ms);
      if (team.isLeader()) source.request_stop();
    });
    EXPECT_THAT(failureOf<Cancelled>(StallFrom{first}, 64, {.stop = source.get_token()}), HasSubstr("stop token"));
  }
  const std::stop_source unused;
  StallFrom kernel{64};
  team.run(kernel, 64, {.timeout = 1h, .stop = unused.get_token()});
  EXPECT_THAT(kernel.marks, ::testing::Each(team.isLeader() ? 1 : 0));
}

}  // namespace
}  // namespace rhizome::testing
