// What shares the launches of a test: all the OpenCL devices of this process, or with --cluster the ranks of mpirun.
#pragma once

#include <optional>
#include <rhizome/mpi.hpp>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {

struct Team {
  std::optional<DeviceGroup> group;
  std::optional<Cluster> cluster;

  template <class Kernel>
  Stats run(Kernel&& kernel, const Range& range, const Options& options = {}) {
    return group ? group->run(kernel, range, options) : cluster->run(kernel, range, options);
  }
  template <class Kernels>
  Stats runEach(Kernels& kernels) {
    return group ? group->runEach(kernels) : cluster->runEach(kernels);
  }

  std::vector<double> shares() const { return group ? group->shares() : cluster->shares(); }
  /// Whether this process holds the input and gets the result.
  bool isLeader() const { return group || cluster->rank() == 0; }
};

inline Team team;

template <class Kernel>
::testing::AssertionResult AreEqual(const Kernel& expected, const Kernel& actual) {
  return team.isLeader() ? IsClean(compare(expected, actual)) : ::testing::AssertionSuccess();
}

/// Runs one kernel from `make` on the team, all of which must take part, and another on one device.
template <class Make>
::testing::AssertionResult RunsLikeOneDevice(Make make, const Range& range) {
  auto split = make();
  team.run(split, range);
  EXPECT_THAT(team.shares(), AllOf(::testing::SizeIs(::testing::Gt(1)), ::testing::Each(::testing::Gt(0))));
  auto whole = make();
  if (team.isLeader()) testDevice().run(whole, range);
  return AreEqual(whole, split);
}

/// The message with which a launch fails. It must leave its kernel as it was.
template <class Exception, class Kernel>
std::string failureOf(const Kernel& kernel, const Range& range, const Options& options = {}) {
  const Graph<Kernel> copy = deserialize<Kernel>(serialize(kernel));
  std::string message = messageOf<Exception>([&] { team.run(*copy, range, options); });
  EXPECT_TRUE(IsClean(compare(kernel, *copy)));
  return message;
}

}  // namespace rhizome::testing
