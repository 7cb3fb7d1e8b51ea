// LLVM's own parallel loops cannot pass on exceptions, so this one starts its own threads.
#include "translator/support/parallel.hpp"

#include <llvm/Support/Threading.h>
#include <llvm/Support/thread.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <optional>
#include <vector>

namespace rhizome::translator {

void forEachInParallel(std::size_t count, llvm::function_ref<void(std::size_t)> body) {
  std::vector<std::exception_ptr> errors(count);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        body(index);
      } catch (...) {
        errors[index] = std::current_exception();
      }
    }
  };

  // LLVM and the emitter recurse deeply on large functions, and a thread's default stack may be only 2 MiB.
  constexpr std::optional<unsigned> stackBytes = 16 << 20;
  const std::size_t threadCount = std::min<std::size_t>(count, llvm::hardware_concurrency().compute_thread_count());
  std::vector<llvm::thread> helpers;
  while (helpers.size() + 1 < threadCount) helpers.emplace_back(stackBytes, work);
  work();
  for (llvm::thread& helper : helpers) helper.join();

  for (const std::exception_ptr& error : errors)
    if (error) std::rethrow_exception(error);
}

}  // namespace rhizome::translator
