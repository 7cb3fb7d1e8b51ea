// Ordinary OpenCL host code, sharing nothing with Rhizome's runtime but the choice of device.
#include "tools/benchmarks/peers/opencl.hpp"

#include "tools/benchmarks/peers/opencl_program.hpp"

namespace rhizome::benchmark {

struct OpenclSession {
  OpenclSession(const Device& chosen, const std::string& source, cl_command_queue_properties properties)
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

namespace {

cl::NDRange asOpencl(const Extent& extent) { return {extent[0], extent[1], extent[2]}; }

}  // namespace

_cl_device_id* openclDeviceOf(const Device& device) {
  const std::string& selector = device.info().selector;
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> devices;
  platforms.at(std::stoul(selector)).getDevices(CL_DEVICE_TYPE_ALL, &devices);
  return devices.at(std::stoul(selector.substr(selector.find(':') + 1))).get();
}

OpenclKernel::OpenclKernel(const Device& device, HandWritten code)
    : code_(std::move(code)),
      session_(std::make_shared<OpenclSession>(device, code_.source, CL_QUEUE_PROFILING_ENABLE)) {
  session_->buffers.resize(code_.arguments.size());
  for (cl_uint place = 0; place < code_.arguments.size(); ++place) {
    const Argument& argument = code_.arguments[place];
    if (argument.isScalar()) {
      session_->kernel.setArg(place, argument.bytes, &argument.value);
    } else {
      session_->buffers[place] = cl::Buffer(session_->context, CL_MEM_READ_WRITE, argument.bytes);
      session_->kernel.setArg(place, session_->buffers[place]);
    }
  }
}

void OpenclKernel::upload() const {
  if (code_.flatten) code_.flatten();
  for (std::size_t place = 0; place < code_.arguments.size(); ++place)
    if (const Argument& argument = code_.arguments[place]; argument.source)
      session_->queue.enqueueWriteBuffer(session_->buffers[place], CL_TRUE, 0, argument.bytes, argument.source);
}

Milliseconds OpenclKernel::launch() const {
  cl::Event done;
  session_->queue.enqueueNDRangeKernel(session_->kernel, cl::NullRange, asOpencl(code_.range.size()),
                                       asOpencl(code_.range.group().value()), nullptr, &done);
  done.wait();
  return std::chrono::nanoseconds(done.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                  done.getProfilingInfo<CL_PROFILING_COMMAND_START>());
}

void OpenclKernel::download() const {
  for (std::size_t place = 0; place < code_.arguments.size(); ++place)
    if (const Argument& argument = code_.arguments[place]; argument.destination)
      session_->queue.enqueueReadBuffer(session_->buffers[place], CL_TRUE, 0, argument.bytes, argument.destination);
  if (code_.unflatten) code_.unflatten();
}

Timing OpenclKernel::run() const {
  const auto start = std::chrono::steady_clock::now();
  upload();
  const Milliseconds kernel = launch();
  download();
  return {kernel, std::chrono::steady_clock::now() - start};
}

Contestant plainOpencl(const Device& device, const Job& job) {
  return [kernel = OpenclKernel(device, {job.byHand, job.range, job.arguments, job.flatten})] { return kernel.run(); };
}

std::function<void()> rawLaunch(const Device& device) {
  return [session = std::make_shared<OpenclSession>(device, "kernel void run() {}", 0)] {
    session->queue.enqueueNDRangeKernel(session->kernel, cl::NullRange, cl::NDRange(1));
    session->queue.finish();
  };
}

}  // namespace rhizome::benchmark
