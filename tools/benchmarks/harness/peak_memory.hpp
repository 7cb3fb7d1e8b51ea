// The peak host memory of a job, in MiB. It includes the job's data, and a CPU device's buffer.
#pragma once

#include "tools/benchmarks/harness/table.hpp"
#include "tools/benchmarks/jobs/jobs.hpp"

namespace rhizome::benchmark {

/// What is done with a job's objects once they are built. The last two are for the graphs of the round trips.
enum class Use { None, Run, Mirror, Graph, RoundTrip };

/// `job` is one of `mirrorJobs` or `linkedJobs`.
double peakInChild(const NamedMirrorJob& job, std::size_t count, Use use);
/// Likewise by its index.
double peakInChild(std::size_t index, std::size_t count, Use use);
/// The child's side. Throws if a result is wrong.
double peakInThisProcess(std::size_t index, std::size_t count, Use use);

/// The peak of `Device::run` on maps and pointer graphs, over their own size.
void graphMemory(const Setup& setup, Table& table);

}  // namespace rhizome::benchmark
