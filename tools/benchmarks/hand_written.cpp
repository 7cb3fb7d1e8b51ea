// Ordinary OpenCL host code, sharing nothing with Rhizome's runtime but the choice of device.
#include "tools/benchmarks/hand_written.hpp"

#include <map>
#include <stdexcept>

#include "runtime/opencl/api.hpp"

namespace rhizome::benchmark {
namespace {

cl::Device openclDeviceOf(const DeviceInfo& info) {
  if (info.type == DeviceType::Host) throw std::runtime_error("the benchmark needs an OpenCL device");
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> devices;
  platforms.at(std::stoul(info.selector)).getDevices(CL_DEVICE_TYPE_ALL, &devices);
  return devices.at(std::stoul(info.selector.substr(info.selector.find(':') + 1)));
}

cl::Kernel buildKernel(const cl::Context& context, const cl::Device& device, const std::string& source) {
  const bool exact = (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  const cl::Program program(context, "#pragma OPENCL FP_CONTRACT OFF\n" + source);
  try {
    program.build(exact ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w");
  } catch (const cl::Error&) {
    throw std::runtime_error(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
  }
  return {program, "run"};
}

cl::NDRange asOpencl(const Extent& extent) { return {extent[0], extent[1], extent[2]}; }

}  // namespace

struct HandWritten::State {
  State(const cl::Device& device, const std::string& source)
      : context(device),
        queue(context, device, CL_QUEUE_PROFILING_ENABLE),
        kernel(buildKernel(context, device, source)) {}

  void pass(cl_uint place, const Argument& argument) {
    if (!argument.isBuffer) {
      kernel.setArg(place, argument.bytes, argument.source);
      return;
    }
    const cl::Buffer& buffer = buffers.try_emplace(place, context, CL_MEM_READ_WRITE, argument.bytes).first->second;
    if (argument.source) queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, argument.bytes, argument.source);
    kernel.setArg(place, buffer);
  }

  void fetch(cl_uint place, const Argument& argument) {
    if (argument.destination)
      queue.enqueueReadBuffer(buffers.at(place), CL_TRUE, 0, argument.bytes, argument.destination);
  }

  cl::Context context;
  cl::CommandQueue queue;
  cl::Kernel kernel;
  std::map<cl_uint, cl::Buffer> buffers;
};

HandWritten::HandWritten(const Device& device, const std::string& source)
    : state_(std::make_unique<State>(openclDeviceOf(device.info()), source)) {}

HandWritten::~HandWritten() = default;

Timing HandWritten::run(const Range& range, std::initializer_list<Argument> arguments) {
  const auto start = std::chrono::steady_clock::now();
  for (cl_uint place = 0; const Argument& argument : arguments) state_->pass(place++, argument);
  cl::Event done;
  state_->queue.enqueueNDRangeKernel(state_->kernel, cl::NullRange, asOpencl(range.size()),
                                     asOpencl(range.group().value()), nullptr, &done);
  done.wait();
  for (cl_uint place = 0; const Argument& argument : arguments) state_->fetch(place++, argument);
  return {.kernel = std::chrono::nanoseconds(done.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                             done.getProfilingInfo<CL_PROFILING_COMMAND_START>()),
          .total = std::chrono::steady_clock::now() - start};
}

}  // namespace rhizome::benchmark
