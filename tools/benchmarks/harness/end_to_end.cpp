// Times from the host's objects to the host's objects.
#include <algorithm>

#include "tools/benchmarks/harness/parts.hpp"
#include "tools/benchmarks/jobs/jobs.hpp"
#include "tools/benchmarks/peers/boost_compute.hpp"
#include "tools/benchmarks/peers/cuda.hpp"
#include "tools/benchmarks/peers/opencl.hpp"

namespace rhizome::benchmark {
namespace {

struct Peer {
  const char* name;
  Contestant run;
  Target leastSpeedUp;
};

void compareWith(std::vector<Peer> peers, const char* what, const Job& job, const Setup& setup, Table& table) {
  peers.push_back({"all host cores", launching(job, Device::host(), hostRange(job)), {}});
  const Reference reference(job);
  std::vector contestants{reference.checking("Rhizome", job, launching(job, setup.device, job.range))};
  for (const Peer& peer : peers) contestants.push_back(reference.checking(peer.name, job, peer.run));
  const std::vector<Timing> times = race(setup.rounds, contestants);
  for (std::size_t index = 0; index < peers.size(); ++index)
    table.speedUp(what, times[0].total, peers[index].name, times[index + 1].total, peers[index].leastSpeedUp);
}

/// Each copies from and to the job's own vectors.
std::vector<Peer> copyingPeers(const char* kernel, const Job& job, const Setup& setup) {
  const Target target = Target::onGpu(3);
  std::vector<Peer> peers{{"plain OpenCL", plainOpencl(setup.device, job), target},
                          {"Boost.Compute", boostCompute(setup.device, job), target}};
  if (setup.cuda) peers.push_back({"CUDA", setup.cuda->running(kernel, job), target});
  return peers;
}

}  // namespace

void vectorAddEndToEnd(const Setup& setup, Table& table) {
  const Job job = vectorAdd(Sizes{1 << 17, 1 << 26, 1 << 26}.at(setup.scale));
  compareWith(copyingPeers("vector-add", job, setup), "vector add, 3 x 256 MiB", job, setup, table);
}

void sobelEndToEnd(const Setup& setup, Table& table) {
  const Job job = std::ranges::find(checkedKernels(), std::string_view("sobel"), &NamedJob::name)
                      ->prepare(setup.scale == Scale::Quick ? Scale::Quick : Scale::Gpu);
  compareWith(copyingPeers("sobel", job, setup), "Sobel, 2 x 256 MiB", job, setup, table);
}

void jaggedRowsEndToEnd(const Setup& setup, Table& table) {
  const Job job = jaggedRows(Sizes{2048, 1 << 20, 1 << 20}.at(setup.scale));
  compareWith({{"flattened by hand", plainOpencl(setup.device, job), Target::onGpu(2)}}, "a million jagged rows", job,
              setup, table);
}

void rayTracerEndToEnd(const Setup& setup, Table& table) {
  compareWith({}, "ray tracer", rayTracer(setup.scale), setup, table);
}

}  // namespace rhizome::benchmark
