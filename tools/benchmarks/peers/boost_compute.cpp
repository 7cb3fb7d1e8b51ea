#include "tools/benchmarks/peers/boost_compute.hpp"

// It sets the version of OpenCL's headers, and so comes first.
#include "runtime/backends/opencl/api.hpp"

#include <boost/compute/algorithm/copy.hpp>
#include <boost/compute/container/vector.hpp>
#include <map>

#include "tools/benchmarks/peers/opencl.hpp"

namespace rhizome::benchmark {
namespace {

namespace compute = boost::compute;

struct ComputeSession {
  ComputeSession(const Device& chosen, const char* source)
      : device(openclDeviceOf(chosen)),
        context(device),
        queue(context, device),
        kernel(compute::program::build_with_source(source, context), "run") {}

  compute::device device;
  compute::context context;
  compute::command_queue queue;
  compute::kernel kernel;
  std::map<std::size_t, compute::vector<unsigned char>> vectors;  ///< By the argument's place.
};

}  // namespace

Contestant boostCompute(const Device& device, const Job& job) {
  const auto session = std::make_shared<ComputeSession>(device, job.byHand);
  for (std::size_t place = 0; place < job.arguments.size(); ++place) {
    const Argument& argument = job.arguments[place];
    if (argument.isScalar())
      session->kernel.set_arg(place, argument.bytes, &argument.value);
    else
      session->kernel.set_arg(place,
                              session->vectors.try_emplace(place, argument.bytes, session->context).first->second);
  }
  return timed([session, &job] {
    for (auto& [place, vector] : session->vectors)
      if (const auto* source = static_cast<const unsigned char*>(job.arguments[place].source))
        compute::copy(source, source + vector.size(), vector.begin(), session->queue);
    session->queue.enqueue_nd_range_kernel(session->kernel, 3, nullptr, job.range.size().data(),
                                           job.range.group().value().data());
    for (auto& [place, vector] : session->vectors)
      if (auto* destination = static_cast<unsigned char*>(job.arguments[place].destination))
        compute::copy(vector.begin(), vector.end(), destination, session->queue);
  });
}

}  // namespace rhizome::benchmark
