#include "runtime/support/parallel.hpp"

#include "runtime/support/thread_pool.hpp"

namespace rhizome::runtime {

void inParallel(std::uint64_t count, const std::function<void(std::uint64_t)>& work) {
  if (count == 1) return work(0);
  shareIndices(count, [&](SharedIndices& indices) {
    while (const std::optional<IndexRun> run = indices.take())
      for (std::uint64_t index = run->first; index < run->end; ++index) work(index);
  });
}

}  // namespace rhizome::runtime
