#include "runtime/support/parallel.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace rhizome::runtime {

void inParallel(std::uint64_t count, const std::function<void(std::uint64_t)>& work) {
  if (count == 0) return;
  if (count == 1) return work(0);
  // The caller may be a task of the user's. Cancelling that must not skip a copy, and while this thread holds a device
  // it must not take up another such task, which might want the same one.
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::uint64_t{0}, count, work, context); });
}

}  // namespace rhizome::runtime
