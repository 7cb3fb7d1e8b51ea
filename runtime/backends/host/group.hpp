// Runs whole work-groups on one thread. Items take turns from barrier to barrier, as fibers.
#pragma once

#include <boost/context/fiber.hpp>
#include <exception>
#include <optional>
#include <vector>

#include "rhizome/detail/launch.hpp"
#include "rhizome/group.hpp"
#include "rhizome/range.hpp"
#include "runtime/support/cancellation.hpp"

namespace rhizome::runtime::host {

/// A group's first item runs on the thread's own stack, and the others become fibers only if it comes to a barrier.
class GroupRunner {
 public:
  GroupRunner(const detail::AnyKernel& kernel, const Range& range, std::size_t stackBytes,
              const Cancellation& cancellation);

  /// Runs the group with this linear index. If an item fails, those that wait at a barrier are unwound.
  void run(std::size_t group);

  /// The current item has come to a barrier, which is also where a group can be stopped.
  void wait(detail::Site site);

 private:
  /// Where an item stopped: at a barrier, or else at its end.
  using Stop = std::optional<detail::Site>;

  /// Runs the items after the first as plain loops, in a group that has no barriers.
  void runPlainly();
  void runItem(std::size_t item) noexcept;
  void select(std::size_t item);
  /// Lets every other item run to its next stop, which must be the first item's.
  void bringOthersTo(const Stop& stop);
  void resume(std::size_t item);
  boost::context::fiber startFiber(std::size_t item);
  std::exception_ptr mismatch(detail::Site site, std::size_t absent) const;
  Extent idOf(std::size_t item) const;

  detail::AnyKernel kernel_;
  Extent size_;
  Extent shape_;
  std::size_t stackBytes_;
  const Cancellation& cancellation_;

  Extent origin_{};
  std::size_t current_ = 0;
  bool cooperates_ = false;  ///< The first item has come to a barrier.
  std::exception_ptr failure_;

  std::vector<boost::context::fiber> fibers_;  ///< By item. Each serves one group after another.
  std::vector<Stop> stops_;
  boost::context::fiber firstItem_;  ///< While another runs.
};

/// Where this thread's barriers go: nowhere outside a launch, and to an error in a launch without groups.
struct Cooperation {
  bool inLaunch = false;
  GroupRunner* runner = nullptr;
};

extern constinit thread_local Cooperation cooperation;

}  // namespace rhizome::runtime::host
