// An OpenCL driver that is of no use, in the way that FAULTY_PLATFORM names: "empty", "broken", "silent" (its device
// answers no question) or "old".
#include <CL/cl_icd.h>

#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

bool isFault(std::string_view fault) { return std::getenv("FAULTY_PLATFORM") == fault; }

cl_int answer(const char* text, void* value, std::size_t* needed) {
  if (value) std::memcpy(value, text, std::strlen(text) + 1);
  if (needed) *needed = std::strlen(text) + 1;
  return CL_SUCCESS;
}

cl_int describePlatform(cl_platform_id, cl_platform_info what, std::size_t, void* value, std::size_t* needed) {
  if (what == CL_PLATFORM_EXTENSIONS) return answer("cl_khr_icd", value, needed);
  if (what == CL_PLATFORM_VERSION) return answer(isFault("old") ? "OpenCL 1.1 " : "OpenCL 1.2 ", value, needed);
  return answer("Faulty", value, needed);
}

cl_int listDevices(cl_platform_id, cl_device_type, cl_uint, cl_device_id* devices, cl_uint* count);

const cl_icd_dispatch functions = [] {
  cl_icd_dispatch table{};
  table.clGetPlatformInfo = describePlatform;
  table.clGetDeviceIDs = listDevices;
  table.clGetDeviceInfo = [](auto...) { return CL_OUT_OF_RESOURCES; };
  if (!isFault("old")) table.clRetainDevice = table.clReleaseDevice = [](cl_device_id) { return CL_SUCCESS; };
  return table;
}();

/// Any OpenCL object starts with a pointer to its functions.
const cl_icd_dispatch* object = &functions;

cl_int listDevices(cl_platform_id, cl_device_type, cl_uint, cl_device_id* devices, cl_uint* count) {
  if (isFault("empty")) return CL_DEVICE_NOT_FOUND;
  if (isFault("broken")) return CL_OUT_OF_HOST_MEMORY;
  if (devices) *devices = reinterpret_cast<cl_device_id>(&object);
  if (count) *count = 1;
  return CL_SUCCESS;
}

cl_int listPlatforms(cl_uint, cl_platform_id* platforms, cl_uint* count) {
  if (platforms) *platforms = reinterpret_cast<cl_platform_id>(&object);
  if (count) *count = 1;
  return CL_SUCCESS;
}

}  // namespace

void* clGetExtensionFunctionAddress(const char* name) {
  if (name == std::string_view("clIcdGetPlatformIDsKHR")) return reinterpret_cast<void*>(listPlatforms);
  return name == std::string_view("clGetPlatformInfo") ? reinterpret_cast<void*>(describePlatform) : nullptr;
}
