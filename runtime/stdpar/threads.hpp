// A launch works on a copy of its objects, and so could lose what another thread does to them meanwhile. These tell
// whether there may be such a thread.
#pragma once

#include <mutex>

namespace rhizome::runtime::stdpar {

/// The oneTBB task group that the calling thread is working for; null outside a task. A parallel algorithm's function
/// runs in a task.
const void* currentTask();

/// Counts the calling thread, until it ends, as one that calls parallel algorithms. The first time, that waits for any
/// holder of `lockIfOnlyCaller`.
void noteCaller();

/// Owns no lock if another such thread is alive.
std::unique_lock<std::mutex> lockIfOnlyCaller();

}  // namespace rhizome::runtime::stdpar
