// Lets the host's memory run out at each allocation of a launch in turn.
#include <cstdlib>
#include <new>
#include <optional>

#include "tests/failures/workloads.hpp"

namespace {

/// Only this thread's, since the driver has threads of its own.
thread_local std::optional<std::size_t> allocationsLeft;

}  // namespace

// A device has its own allocator, which these would replace.
#ifndef __RHIZOME_TRANSLATOR__
void* operator new(std::size_t size) {
  if (allocationsLeft == 0) throw std::bad_alloc();
  if (allocationsLeft) --*allocationsLeft;
  return std::malloc(size);
}
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t) noexcept { std::free(block); }
#endif

namespace rhizome::testing {
namespace {

/// Returns whether `action` ran out of memory.
template <class Action>
bool runsOutAfter(std::size_t allocations, Action action) {
  allocationsLeft = allocations;
  try {
    action();
  } catch (const std::bad_alloc&) {
    allocationsLeft.reset();
    return true;
  }
  allocationsLeft.reset();
  return false;
}

/// `attempt` takes a kernel and a number of allocations, and returns whether they were too few.
template <class Kernel, class Attempt>
void starveAtEachAllocation(Attempt attempt) {
  Kernel warmUp;
  attempt(warmUp, SIZE_MAX);
  const Kernel untouched;
  for (std::size_t allocations = 0;; ++allocations) {
    Kernel kernel;
    if (attempt(kernel, allocations)) {
      ASSERT_TRUE(kernel == untouched) << "after " << allocations << " allocations";
      continue;
    }
    EXPECT_TRUE(kernel == resultOnHost<Kernel>());
    EXPECT_GT(allocations, 10U);
    return;
  }
}

TEST(HostMemory, RunningOutInALaunchChangesNothing) {
  const Device device = testDevice();
  const auto launch = [&](auto& kernel, std::size_t allocations) {
    return runsOutAfter(allocations, [&] { device.run(kernel, kernel.items); });
  };
  starveAtEachAllocation<Rescale>(launch);
  starveAtEachAllocation<Reshape>(launch);
}

TEST(HostMemory, RunningOutInAPullChangesNothing) {
  starveAtEachAllocation<Reshape>([](Reshape& kernel, std::size_t allocations) {
    Mirror mirror(testDevice());
    mirror.run(kernel, Reshape::items);
    return runsOutAfter(allocations, [&] { mirror.pull(); });
  });
}

}  // namespace
}  // namespace rhizome::testing
