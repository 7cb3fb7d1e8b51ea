// Hands OpenCL C to the driver's compiler, or loads what an earlier process left in the disk cache.
#pragma once

#include <mutex>

#include "runtime/backends/opencl/api.hpp"
#include "runtime/backends/opencl/capabilities.hpp"
#include "runtime/backends/opencl/disk_cache.hpp"

namespace rhizome::runtime::opencl {

/// May be used from any thread.
class ProgramBuilder {
 public:
  ProgramBuilder(cl::Context context, cl::Device device, const DeviceInfo& info);

  /// Throws a `DeviceError` with the driver's log if the program does not build.
  cl::Kernel build(const format::Program& program, const format::Code& code, format::Switches switches);

 private:
  /// Null unless an earlier process left a binary that the driver accepts.
  cl::Kernel loadKernel(const std::string& key, const format::Code& code, const std::string& options) const;
  cl::Program compile(const format::Program& program, const std::string& source, const std::string& options) const;

  cl::Context context_;
  cl::Device device_;
  const DeviceInfo& info_;
  Arithmetic arithmetic_;
  DiskCache files_;
  std::once_flag warnedOfInexactness_;
};

}  // namespace rhizome::runtime::opencl
