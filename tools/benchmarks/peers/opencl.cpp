// Ordinary OpenCL host code, sharing nothing with Rhizome's runtime but the choice of device.
#include "tools/benchmarks/peers/opencl.hpp"

#include "tools/benchmarks/peers/opencl_program.hpp"

namespace rhizome::benchmark {
namespace {

struct Session {
  Session(const Device& chosen, const char* source, cl_command_queue_properties properties)
      : device(openclDeviceOf(chosen), true),
        context(device),
        queue(context, device, properties),
        kernel(buildProgram(context, device, source), "run") {}

  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
  cl::Kernel kernel;
  std::vector<cl::Buffer> buffers;  ///< One for each argument; a scalar's is null.
};

cl::NDRange asOpencl(const Extent& extent) { return {extent[0], extent[1], extent[2]}; }

Timing runByHand(const Session& session, const Job& job) {
  const auto start = std::chrono::steady_clock::now();
  if (job.flatten) job.flatten();
  for (std::size_t place = 0; place < job.arguments.size(); ++place)
    if (const Argument& argument = job.arguments[place]; argument.source)
      session.queue.enqueueWriteBuffer(session.buffers[place], CL_TRUE, 0, argument.bytes, argument.source);
  cl::Event done;
  session.queue.enqueueNDRangeKernel(session.kernel, cl::NullRange, asOpencl(job.range.size()),
                                     asOpencl(job.range.group().value()), nullptr, &done);
  done.wait();
  for (std::size_t place = 0; place < job.arguments.size(); ++place)
    if (const Argument& argument = job.arguments[place]; argument.destination)
      session.queue.enqueueReadBuffer(session.buffers[place], CL_TRUE, 0, argument.bytes, argument.destination);
  return {.kernel = std::chrono::nanoseconds(done.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                             done.getProfilingInfo<CL_PROFILING_COMMAND_START>()),
          .total = std::chrono::steady_clock::now() - start};
}

}  // namespace

_cl_device_id* openclDeviceOf(const Device& device) {
  const std::string& selector = device.info().selector;
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> devices;
  platforms.at(std::stoul(selector)).getDevices(CL_DEVICE_TYPE_ALL, &devices);
  return devices.at(std::stoul(selector.substr(selector.find(':') + 1))).get();
}

Contestant plainOpencl(const Device& device, const Job& job) {
  const auto session = std::make_shared<Session>(device, job.byHand, CL_QUEUE_PROFILING_ENABLE);
  session->buffers.resize(job.arguments.size());
  for (cl_uint place = 0; place < job.arguments.size(); ++place) {
    const Argument& argument = job.arguments[place];
    if (argument.isScalar()) {
      session->kernel.setArg(place, argument.bytes, &argument.value);
    } else {
      session->buffers[place] = cl::Buffer(session->context, CL_MEM_READ_WRITE, argument.bytes);
      session->kernel.setArg(place, session->buffers[place]);
    }
  }
  return [session, &job] { return runByHand(*session, job); };
}

std::function<void()> rawLaunch(const Device& device) {
  return [session = std::make_shared<Session>(device, "kernel void run() {}", 0)] {
    session->queue.enqueueNDRangeKernel(session->kernel, cl::NullRange, cl::NDRange(1));
    session->queue.finish();
  };
}

}  // namespace rhizome::benchmark
