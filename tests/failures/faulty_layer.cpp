#include "tests/failures/faulty_layer.hpp"

#include <CL/cl_layer.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <thread>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace rhizome::testing {
namespace {

cl_icd_dispatch driver;
cl_icd_dispatch layer;
std::vector<std::string_view> functions;
std::optional<DriverCall> doomed;
const char* failedFunction;
std::atomic<std::size_t> builds;

bool isTurnOf(const char* function, Failing way) {
  if (!doomed || doomed->way != way || (!doomed->function.empty() && doomed->function != function)) return false;
  if (doomed->ordinal-- != 0) return false;
  doomed.reset();
  failedFunction = function;
  return true;
}

cl_event failedEvent(cl_command_queue queue) {
  cl_context context = nullptr;
  driver.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(void*), &context, nullptr);
  cl_event event = driver.clCreateUserEvent(context, nullptr);
  driver.clSetUserEventStatus(event, CL_OUT_OF_RESOURCES);
  return event;
}

template <auto Function>
struct Hook;

template <class Result, class... Arguments, Result (*cl_icd_dispatch::*Function)(Arguments...)>
struct Hook<Function> {
  static inline const char* name;

  static Result call(Arguments... arguments) {
    const std::tuple all{arguments...};
    [[maybe_unused]] auto last = std::get<sizeof...(Arguments) - 1>(all);
    if (isTurnOf(name, Failing::AtOnce)) {
      if constexpr (std::is_pointer_v<Result>) {
        if (last) *last = CL_OUT_OF_RESOURCES;
        return nullptr;
      } else {
        return CL_OUT_OF_RESOURCES;
      }
    }
    if constexpr (std::is_same_v<decltype(last), cl_event*>) {
      if (isTurnOf(name, Failing::Later)) {
        if (last) *last = failedEvent(std::get<0>(all));
        return CL_SUCCESS;
      }
    }
    return (driver.*Function)(arguments...);
  }
};

cl_int describeDevice(cl_device_id device, cl_device_info what, std::size_t size, void* value, std::size_t* needed) {
  const cl_int status = Hook<&cl_icd_dispatch::clGetDeviceInfo>::call(device, what, size, value, needed);
  const char* const largest = std::getenv("FAULTY_LARGEST_BUFFER");
  if (largest && value && what == CL_DEVICE_MAX_MEM_ALLOC_SIZE)
    *static_cast<cl_ulong*>(value) = std::strtoull(largest, nullptr, 10);
  if (value && std::getenv("FAULTY_MODEST_GPU")) {
    if (what == CL_DEVICE_TYPE) *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
    if (what == CL_DEVICE_EXTENSIONS) std::memset(value, ' ', size - 1);
    if (what == CL_DEVICE_ATOMIC_FENCE_CAPABILITIES) std::memset(value, 0, size);
  }
  return status;
}

cl_int buildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                    void (*notify)(cl_program, void*), void* data) {
  if (const char* const delay = std::getenv("FAULTY_SLOW_BUILD"))
    std::this_thread::sleep_for(std::chrono::milliseconds(std::strtol(delay, nullptr, 10)));
  const cl_int status = Hook<&cl_icd_dispatch::clBuildProgram>::call(program, count, devices, options, notify, data);
  ++builds;
  return status;
}

/// All that the runtime calls on an open device, but for counting references, which it does in destructors.
void installHooks() {
#define INTERCEPT(function)                           \
  Hook<&cl_icd_dispatch::function>::name = #function; \
  functions.emplace_back(#function);                  \
  layer.function = Hook<&cl_icd_dispatch::function>::call
  INTERCEPT(clBuildProgram);
  INTERCEPT(clCreateBuffer);
  INTERCEPT(clCreateCommandQueue);
  INTERCEPT(clCreateContext);
  INTERCEPT(clCreateKernel);
  INTERCEPT(clCreateProgramWithBinary);
  INTERCEPT(clCreateProgramWithSource);
  INTERCEPT(clEnqueueCopyBuffer);
  INTERCEPT(clEnqueueFillBuffer);
  INTERCEPT(clEnqueueMapBuffer);
  INTERCEPT(clEnqueueNDRangeKernel);
  INTERCEPT(clEnqueueReadBuffer);
  INTERCEPT(clEnqueueUnmapMemObject);
  INTERCEPT(clEnqueueWriteBuffer);
  INTERCEPT(clFlush);
  INTERCEPT(clGetDeviceInfo);
  INTERCEPT(clGetEventInfo);
  INTERCEPT(clGetEventProfilingInfo);
  INTERCEPT(clGetKernelWorkGroupInfo);
  INTERCEPT(clGetProgramBuildInfo);
  INTERCEPT(clGetProgramInfo);
  INTERCEPT(clSetKernelArg);
  INTERCEPT(clWaitForEvents);
#undef INTERCEPT
  layer.clGetDeviceInfo = describeDevice;
  layer.clBuildProgram = buildProgram;
}

}  // namespace

std::span<const std::string_view> driverFunctions() { return functions; }

std::size_t finishedBuilds() { return builds; }

void failDriverCall(const DriverCall& call) { doomed = call; }

const char* stopFailing() {
  doomed.reset();
  return std::exchange(failedFunction, nullptr);
}

}  // namespace rhizome::testing

cl_int clGetLayerInfo(cl_layer_info what, std::size_t, void* value, std::size_t* needed) {
  if (what != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (value) *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
  if (needed) *needed = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* ownEntries, const cl_icd_dispatch** own) {
  using namespace rhizome::testing;
  *ownEntries = std::min<cl_uint>(entries, sizeof driver / sizeof(void*));
  std::memcpy(&driver, target, *ownEntries * sizeof(void*));
  layer = driver;
  installHooks();
  *own = &layer;
  return CL_SUCCESS;
}
