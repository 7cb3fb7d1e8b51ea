// ThreadSanitizer cannot see how oneTBB hands work to its own threads, so under it each thread works alone.
#include <oneapi/tbb/global_control.h>

namespace {

const tbb::global_control noWorkers(tbb::global_control::max_allowed_parallelism, 1);

}  // namespace
