// Spreads a loop over the host's cores, unless it is too short to be worth waking them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <new>

namespace rhizome::runtime {

/// Copying less than this takes no longer than handing it to another thread.
inline constexpr std::uint64_t bytesPerTask = 256 * 1024;

/// Calls `work` with each index below `count`, in any order. A single call is made on the caller's thread.
void inParallel(std::uint64_t count, const std::function<void(std::uint64_t)>& work);

/// The same, but runs on this thread if memory has run out. `work` must allocate nothing, and be safe to repeat.
template <class Work>
void inParallelOrAlone(std::uint64_t count, const Work& work) {
  try {
    inParallel(count, std::ref(work));
  } catch (const std::bad_alloc&) {
    for (std::uint64_t index = 0; index < count; ++index) work(index);
  }
}

/// As `inParallel`, for the runs of `length` indices that make up `count`; the last may be shorter.
template <class Work>
void inParallelRuns(std::uint64_t count, std::uint64_t length, Work&& work) {
  if (count <= length) return work(std::uint64_t{0}, count);
  inParallel((count + length - 1) / length,
             [&](std::uint64_t run) { work(run * length, std::min(count, (run + 1) * length)); });
}

inline void copyInParallel(std::byte* to, const std::byte* from, std::uint64_t size) {
  inParallelRuns(size, bytesPerTask,
                 [&](std::uint64_t first, std::uint64_t end) { std::memcpy(to + first, from + first, end - first); });
}

}  // namespace rhizome::runtime
